import type { Command } from 'commander';
import { type Flags, wholeNumber } from '../flags.ts';
import { withStore } from '../open.ts';
import { printDisplay, printJson, warn } from '../output.ts';

export function define(command: Command): void {
  command
    .option('--days <n>', 'how far back to look (default: 30)', wholeNumber)
    .option('--all', "every project's, not only this one's")
    .action(() => {
      const flags = command.optsWithGlobals<Flags & { days?: number; all?: boolean }>();
      return withStore(flags, async (cairn) => {
        const { rows, table } = cairn.stats(flags);
        if (flags.json) printJson(rows);
        else if (rows.length) await printDisplay(table);
        else warn('No model has been used in that time. --days looks further back, and --all at every project.');
      });
    });
}
