import path from 'node:path';
import type { Command } from 'commander';
import type { ImportItem } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

const EMPTY = 'No other agent has instructions or settings here. /init writes a new AGENTS.md.';

function row({ path: file, status, what, reason }: ImportItem): string[] {
  return [file, [what ? `${status}: ${what.replace(/\s+/g, ' ')}` : status, reason].filter(Boolean).join('. ')];
}

function closingLines(items: ImportItem[], cwd: string): string[] {
  const added = items.filter(({ status }) => status === 'added' || status === 'updated');
  const written = new Set(
    added.map(({ scope, target = '' }) => (scope === 'user' ? target : path.relative(cwd, target))),
  );
  const needsTrust = added.some(({ scope, kind }) => scope === 'project' && kind !== 'instructions');
  return [
    written.size ? `Wrote ${[...written].join(', ')}.` : 'Nothing was added.',
    ...(needsTrust ? ['Its rules, hooks and servers apply once you trust this project: open cairn here.'] : []),
    ...(items.some(({ status }) => status === 'waiting')
      ? ['What is waiting is yours, and would apply in every project. Add --yes to take it too.']
      : []),
  ];
}

export function define(command: Command): void {
  command.addHelpText(
    'after',
    '\n--yes also takes what you have set up for every project. "cairn sessions import" takes sessions.',
  );
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const items = await cairn.start().importFiles({ user: flags.yes });
      await printListing({ items, row, empty: EMPTY }, flags.json);
      if (items.length && !flags.json) for (const line of closingLines(items, cairn.project.cwd)) warn(line);
      if (items.some(({ status }) => status === 'failed')) process.exitCode = 1;
    });
  });
}
