import type { Command } from 'commander';
import { userMessage } from '../../../src/protocol/messages.ts';
import { LiveCairn } from '../../../src/runtime/cairn.ts';
import { scriptedModel } from '../../../src/runtime/demo/model.ts';
import { createDemoProject } from '../../../src/runtime/demo/project.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import type { Flags } from '../flags.ts';
import { reportEvent, runTurn } from '../headless/turn.ts';
import { cairnOptions } from '../open.ts';
import { warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

const PROMPT = 'The cart total ignores quantity. Fix it.';
const LATER_PROMPTS = ['Make the mess.', 'Roll it back.'];
const BANNER = 'Demo: a scripted model, in a throw-away project';
const WORD_MS = 18;

/** With nobody to type, the later scenes are prompted here, as long as their calls can run. */
async function playThrough(session: LiveSession, flags: Flags): Promise<number> {
  const signal = stopOnSignal();
  session.subscribe((event) => reportEvent(event, flags));
  for (const prompt of flags.yes ? [PROMPT, ...LATER_PROMPTS] : [PROMPT]) {
    warn(`\n› ${prompt}`);
    const status = await runTurn(session, { type: 'prompt', message: userMessage(prompt) }, flags, signal);
    if (status !== 0) return status;
  }
  return 0;
}

/** Resolves to the exit status. */
export async function runDemo(flags: Flags): Promise<number> {
  const attended = Boolean(process.stdin.isTTY && process.stdout.isTTY && !flags.json);
  const { env, defaults } = cairnOptions(flags);
  const folders = createDemoProject();
  process.once('exit', folders.remove);
  const cairn = new LiveCairn({
    cwd: folders.project,
    env: { ...env, CAIRN_HOME: folders.home },
    standIn: scriptedModel(attended ? WORD_MS : 0),
    defaults: { mode: defaults?.mode, attended, save: false },
  });
  try {
    const session = cairn.start();
    if (attended) {
      const { runTui } = await import('../../tui/run.tsx');
      return await runTui({ cairn, begin: async () => ({ session, prompt: PROMPT }), banner: BANNER });
    }
    warn(flags.yes ? `${BANNER}.` : `${BANNER}. With no terminal there is nobody to ask; add --yes to see it through.`);
    return await playThrough(session, flags);
  } finally {
    await cairn.close();
  }
}

export function define(command: Command): void {
  command.action(async () => {
    process.exitCode = await runDemo(command.optsWithGlobals<Flags>());
  });
}
