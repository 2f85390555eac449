import path from 'node:path';
import type { Command } from 'commander';
import { Bounds } from '../../../src/config/catalogue/bounds.ts';
import { folderToImport, importRules } from '../../../src/features/instructions/import-rules.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const bounds = new Bounds(cairn.start());
      const folder = folderToImport(bounds) ?? cairn.project.cwd;
      const items = importRules(folder, bounds);
      const empty = 'There is no CLAUDE.md, .cursorrules or .cursor/rules to import. /init writes a new AGENTS.md.';
      await printListing({ items, row: (item) => [item.path, item.reason ?? item.status], empty }, flags.json);
      const changed = items.some(({ status }) => status === 'added' || status === 'updated');
      const target = path.relative(cairn.project.cwd, path.join(folder, 'AGENTS.md'));
      if (items.length && !flags.json) warn(changed ? `Wrote ${target}.` : `Nothing was added to ${target}.`);
      if (items.some(({ status }) => status === 'failed')) process.exitCode = 1;
    });
  });
}
