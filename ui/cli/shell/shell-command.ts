import type { Command } from 'commander';
import { print } from '../output.ts';
import { installLines, type Shell, shellArgument } from './shells.ts';

export function define(command: Command): void {
  const install = `\nAdd the line for your shell to its start-up file:\n${installLines('shell init')}`;
  command
    .addHelpText('after', install)
    .command('init')
    .description('print the hooks for a shell')
    .addArgument(shellArgument())
    .addHelpText('after', install)
    .action(async (shell: Shell) => print((await import('./scripts.ts')).HOOKS[shell]));
}
