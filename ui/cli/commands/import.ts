import path from 'node:path';
import type { Command } from 'commander';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const { files: items, target: file } = await cairn.start().importRules();
      const empty = 'There is no CLAUDE.md, .cursorrules or .cursor/rules to import. /init writes a new AGENTS.md.';
      await printListing({ items, row: (item) => [item.path, item.reason ?? item.status], empty }, flags.json);
      const changed = items.some(({ status }) => status === 'added' || status === 'updated');
      const target = path.relative(cairn.project.cwd, file);
      if (items.length && !flags.json) warn(changed ? `Wrote ${target}.` : `Nothing was added to ${target}.`);
      if (items.some(({ status }) => status === 'failed')) process.exitCode = 1;
    });
  });
}
