import { type Cairn, createCairn } from '../../src/index.ts';
import type { EarlyPrompt } from '../tui/early-prompt.ts';
import { runTui } from '../tui/run.tsx';
import type { Start } from '../tui/state/startup.ts';
import type { Flags } from './flags.ts';
import { cairnOptions, leftDraft, namedSession, openSession } from './open.ts';

async function begin(cairn: Cairn, prompt: string, flags: Flags): Promise<Start> {
  const left = leftDraft(cairn, flags);
  const id = left ? undefined : namedSession(cairn, flags);
  // `/load` offers a fork of a session that another Cairn has.
  if (id && !flags.fork && flags.save && cairn.sessions.inUse(id))
    return { session: cairn.start(), prompt: `/load ${id}`, draft: prompt };
  const session = left ?? openSession(cairn, flags);
  await session.checkSandbox();
  if (flags.resume === true) return { session, prompt: '/sessions', draft: prompt };
  const task =
    flags.lesson && (await (await import('./lessons/flag.ts')).applyLessonFlag(cairn, session, flags.lesson));
  return { session, prompt: flags.race ? `/race ${flags.race} ${prompt || task || ''}` : prompt || task };
}

/** Opens the project, and the full-screen app on it. Resolves to the exit status. */
export async function runScreen(prompt: string, flags: Flags, early: EarlyPrompt | undefined): Promise<number> {
  await early?.echo();
  const cairn = await createCairn(cairnOptions(flags, { attended: true }));
  try {
    await early?.echo();
    const demo = async (): Promise<number> => (await import('./commands/demo.ts')).runDemo(flags);
    return await runTui({ cairn, early, begin: () => begin(cairn, prompt, flags), demo });
  } finally {
    await cairn.close();
  }
}
