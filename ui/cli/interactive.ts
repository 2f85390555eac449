import { type Cairn, createCairn, UsageError } from '../../src/index.ts';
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

/** The full-screen app. Resolves to the exit status. */
export async function runInteractive(prompt: string, flags: Flags): Promise<number> {
  if (!process.stdin.isTTY) return (await import('./headless/headless.ts')).runHeadless(prompt, flags);
  if (process.env.TERM === 'dumb')
    throw new UsageError('This terminal cannot show the full-screen app. Use cairn -p "your prompt".');
  const cairn = await createCairn(cairnOptions(flags, { attended: true }));
  try {
    const demo = async (): Promise<number> => (await import('./commands/demo.ts')).runDemo(flags);
    return await runTui({ cairn, begin: () => begin(cairn, prompt, flags), demo });
  } finally {
    await cairn.close();
  }
}
