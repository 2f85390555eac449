import type { Command } from 'commander';
import type { WorktreeInfo } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import type { Flags } from '../flags.ts';
import { withStore } from '../open.ts';
import { print, printDisplay, printJson, warn } from '../output.ts';

function rowOf({ name, path, sessionId, unapplied, missing }: WorktreeInfo): string[] {
  const changes = unapplied.length > 0 ? `${plural(unapplied.length, 'file')} unapplied` : 'nothing to apply';
  return [name, missing ? 'files missing' : changes, sessionId ?? '', path];
}

export function define(command: Command): void {
  command
    .command('list', { isDefault: true })
    .description("list this project's worktrees")
    .action(() => {
      const flags = command.optsWithGlobals<Flags>();
      return withStore(flags, async (cairn) => {
        const found = await (await cairn.worktrees()).list();
        if (flags.json) printJson(found);
        else if (found.length === 0) warn('This project has no worktrees. cairn -w starts a session in one.');
        else
          await printDisplay({ kind: 'table', header: ['name', 'changes', 'session', 'path'], rows: found.map(rowOf) });
      });
    });
  command
    .command('remove <name>')
    .description('remove a worktree and its branch')
    .option('--force', 'throw away changes that were never applied or merged')
    .action((name: string, options: { force?: boolean }) =>
      withStore(command.optsWithGlobals<Flags>(), async (cairn) =>
        print(await (await cairn.worktrees()).remove(name, options)),
      ),
    );
}
