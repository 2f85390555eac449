import type { SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { addUsage, statsOf } from './usage.ts';

export { type Stats, type StatsOptions, type StatsRow, statsOf } from './usage.ts';

/** Adds up every request's tokens and cost: a sub-agent's and a summary's too, which no session's history holds. */
export function openStats({ project, options }: FeatureContext): Extension {
  const stats: SlashCommand = {
    name: 'stats',
    group: 'Other',
    args: '[days] [--all]',
    description: 'Show tokens and cost by day and model',
    run(args) {
      const days = args.replace(/--all|--days=?/g, '').trim();
      if (!/^\d*$/.test(days)) throw new CairnError('Write it as /stats [days] [--all].');
      const { rows, table } = statsOf(project, { days: days ? Number(days) : undefined, all: args.includes('--all') });
      return rows.length ? { display: table } : { notice: 'No model has been used in that time.' };
    },
  };
  return {
    commands: [stats],
    onEvent(event) {
      if (event.type !== 'usage' || !event.model || options.save === false || event.input + event.output === 0) return;
      if (options.temporary) return;
      try {
        addUsage(project, event.model, event);
      } catch {
        // The session itself says when the database cannot be written.
      }
    },
  };
}
