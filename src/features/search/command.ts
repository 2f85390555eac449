import type { Choice, CommandContext, SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { localTime, sessionTable } from '../../store/session-tables.ts';
import { takeFirstFlag } from '../command-flags.ts';
import { type SearchProject, searchSessions } from './search.ts';
import type { Found } from './search-index.ts';

const MAX_RESULTS = 50;

function choiceOf({ info, passage }: Found): Choice {
  return {
    label: info.title,
    hint: info.snippet,
    preview: () => ({ kind: 'output', text: `${info.id} · ${localTime(info.updatedAt)} · ${info.cwd}\n\n${passage}` }),
    command: `/load ${info.id}`,
  };
}

export const searchCommand: SlashCommand<CommandContext & { project: SearchProject }> = {
  name: 'search',
  group: 'Sessions',
  args: '<query>',
  description: 'Search past sessions; --all looks in every project',
  async run(args, { project, interactive, signal }) {
    const { flag: all, text } = takeFirstFlag(args, ['all']);
    if (!text) throw new CairnError('/search needs more: /search [--all] <query>');
    const filter = { project: all ? undefined : project.id, limit: MAX_RESULTS };
    const { found, caveat } = await searchSessions(project, text, filter, signal);
    if (found.length === 0)
      return { notice: `No session matches. ${caveat ?? (all ? '' : '/search --all looks in every project.')}`.trim() };
    if (!interactive) return { display: sessionTable(found.map(({ info }) => info)), notice: caveat };
    const items = found.map(choiceOf);
    return { choices: { title: `Sessions that match "${text}"`, items }, notice: caveat };
  },
};
