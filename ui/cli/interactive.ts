import { UsageError } from '../../src/index.ts';
import { EarlyPrompt } from '../tui/early-prompt.ts';
import type { Flags } from './flags.ts';

/** Draws a prompt, and only then loads the full-screen app. Resolves to the exit status. */
export async function runInteractive(prompt: string, flags: Flags): Promise<number> {
  if (!process.stdin.isTTY) return (await import('./headless/headless.ts')).runHeadless(prompt, flags);
  if (process.env.TERM === 'dumb')
    throw new UsageError('This terminal cannot show the full-screen app. Use cairn -p "your prompt".');
  // A lesson's set-up can take minutes, and says so on the plain terminal.
  const early = flags.lesson ? undefined : new EarlyPrompt();
  try {
    await early?.echo();
    return await (await import('./screen.ts')).runScreen(prompt, flags, early);
  } finally {
    early?.close();
  }
}
