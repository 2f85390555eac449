import type { Command } from 'commander';
import { print } from '../output.ts';
import { completionTable } from './completion-table.ts';
import { installLines, type Shell, shellArgument } from './shells.ts';

export function define(command: Command, wholeProgram: () => Promise<Command>): void {
  command
    .addArgument(shellArgument())
    .addHelpText('after', `\nAdd the line for your shell to its start-up file:\n${installLines('completion')}`)
    .action(async (shell: Shell) => {
      const { COMPLETERS } = await import('./scripts.ts');
      const table = completionTable(await wholeProgram(), shell);
      print(COMPLETERS[shell].replace(/^ *# TABLE$/m, () => table));
    });
}
