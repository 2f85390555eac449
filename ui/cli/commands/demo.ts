import type { Command } from 'commander';
import {
  type Cairn,
  createCairn,
  createDemo,
  parseCommandLine,
  type Session,
  userMessage,
} from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { runHeadlessCommand } from '../headless/command.ts';
import { reportEvent, runTurn } from '../headless/turn.ts';
import { cairnOptions } from '../open.ts';
import { warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

const BANNER = 'Demo: a scripted model, in a throw-away project';

/** With nobody to type, the later scenes are prompted here, as long as their calls can run. */
async function playThrough(cairn: Cairn, session: Session, prompts: readonly string[], flags: Flags): Promise<number> {
  const signal = stopOnSignal();
  session.subscribe((event) => reportEvent(event, flags));
  for (const prompt of flags.yes ? prompts : prompts.slice(0, 1)) {
    warn(`\n› ${prompt}`);
    const status = parseCommandLine(prompt)
      ? await runHeadlessCommand({ typed: prompt, piped: '' }, cairn, session, flags, signal)
      : await runTurn(session, { type: 'prompt', message: userMessage(prompt) }, flags, signal);
    if (status !== 0) return status;
  }
  return 0;
}

/** Resolves to the exit status. */
export async function runDemo(flags: Flags): Promise<number> {
  const attended = Boolean(process.stdin.isTTY && process.stdout.isTTY && !flags.json);
  const { env, defaults } = cairnOptions(flags);
  const { options, prompts, remove } = await createDemo({ env, mode: defaults?.mode, attended });
  process.once('exit', remove);
  const cairn = await createCairn(options);
  try {
    const session = cairn.start();
    if (attended) {
      const { runTui } = await import('../../tui/run.tsx');
      return await runTui({
        cairn,
        begin: async () => ({ session, prompt: prompts[0] }),
        banner: BANNER,
        resumable: false,
      });
    }
    warn(flags.yes ? `${BANNER}.` : `${BANNER}. With no terminal there is nobody to ask; add --yes to see it through.`);
    return await playThrough(cairn, session, prompts, flags);
  } finally {
    await cairn.close();
  }
}

export function define(command: Command): void {
  command.action(async () => {
    process.exitCode = await runDemo(command.optsWithGlobals<Flags>());
  });
}
