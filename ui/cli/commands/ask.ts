import type { Command } from 'commander';
import { UsageError } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { copyCommand, putQuestion } from '../quick/question.ts';
import { readStdin } from '../stdin.ts';

async function ask(typed: string, flags: Flags): Promise<number> {
  const onlyShows = Boolean(flags.showContext || flags.showPrefs);
  const piped = await readStdin({ optional: Boolean(typed) || onlyShows });
  const text = [typed, piped.trimEnd()].filter(Boolean).join('\n\n');
  if (!text && !onlyShows) {
    if (!process.stdin.isTTY || !process.stdout.isTTY || flags.json || flags.trace)
      throw new UsageError('There is no question. Give one, as in: cairn ask "how do I find large files?"');
    return (await import('../interactive.ts')).runInteractive('', { ...flags, agent: flags.agent ?? 'ask' });
  }
  const { status, command } = await putQuestion({ text, typed }, flags);
  if (command) await copyCommand(command);
  return status;
}

export function define(command: Command): void {
  command
    .argument('[question...]', 'added to what is piped in; with neither, the app opens')
    .addHelpText('after', '\nIt never runs or changes anything. Add -c to follow up the last question.')
    .action(async (words: string[]) => {
      process.exitCode = await ask(words.join(' ').trim(), command.optsWithGlobals<Flags>());
    });
}
