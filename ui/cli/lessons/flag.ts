import type { Cairn, Session } from '../../../src/index.ts';
import { warn } from '../output.ts';
import { untilSignal } from '../signals.ts';

/** `--lesson`: binds it, and resolves to its task when that should be the first message. */
export async function applyLessonFlag(cairn: Cairn, session: Session, id: string): Promise<string | undefined> {
  const { name, setup } = (await cairn.lessons()).find(id);
  // Raw input means that the full-screen app is already drawing.
  if (setup && session.stored.info.lessonId !== name && !process.stdin.isRaw) warn(`Setting up ${name}…`);
  return untilSignal((signal) => session.startLesson(id, { signal }));
}
