import { UsageError } from '../../src/protocol/errors.ts';
import { App } from '../../src/runtime/cairn.ts';
import { runTui } from '../tui/run.tsx';
import type { Start } from '../tui/state/startup.ts';
import type { Flags } from './flags.ts';
import { appOptions, leftDraft, namedSession, openConversation } from './open.ts';

async function begin(app: App, prompt: string, flags: Flags): Promise<Start> {
  const left = leftDraft(app, flags);
  const id = left ? undefined : namedSession(app, flags);
  // `/load` offers a fork of a session that another Cairn has.
  if (id && !flags.fork && flags.save && app.sessions.inUse(id))
    return { conversation: app.start(), prompt: `/load ${id}`, draft: prompt };
  const conversation = left ?? openConversation(app, flags);
  await conversation.confinement.ready();
  if (flags.resume === true) return { conversation, prompt: '/sessions', draft: prompt };
  const task =
    flags.lesson && (await (await import('./lessons/flag.ts')).applyLessonFlag(app, conversation, flags.lesson));
  return { conversation, prompt: prompt || task };
}

/** The full-screen app. Resolves to the exit status. */
export async function runInteractive(prompt: string, flags: Flags): Promise<number> {
  if (!process.stdin.isTTY) return (await import('./headless/headless.ts')).runHeadless(prompt, flags);
  if (process.env.TERM === 'dumb')
    throw new UsageError('This terminal cannot show the full-screen app. Use cairn -p "your prompt".');
  const app = new App(appOptions(flags, { attended: true }));
  try {
    const demo = async (): Promise<number> => (await import('./commands/demo.ts')).runDemo(flags);
    return await runTui({ app, begin: () => begin(app, prompt, flags), demo });
  } finally {
    await app.close();
  }
}
