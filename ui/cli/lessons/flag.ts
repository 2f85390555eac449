import { findLesson } from '../../../src/features/lessons/lesson.ts';
import { bindLesson, startLesson, taskPrompt } from '../../../src/features/lessons/prepare.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import type { LiveSession } from '../../../src/runtime/session.ts';
import { warn } from '../output.ts';
import { untilSignal } from '../signals.ts';

/** `--lesson`: binds it, and resolves to its task when that should be the first message. */
export async function applyLessonFlag(cairn: LiveCairn, session: LiveSession, id: string): Promise<string | undefined> {
  const lesson = findLesson(cairn.project, id);
  if (session.stored.info.lessonId === lesson.name) return undefined;
  // Raw input means that the full-screen app is already drawing.
  if (lesson.setup && !process.stdin.isRaw) warn(`Setting up ${lesson.name}…`);
  const text = await untilSignal((signal) => startLesson(session.features.lessons.parts, lesson, signal));
  // The screen is not listening yet, and finds it in the history.
  const event = { type: 'notice', text } as const;
  session.agent.history.append({ role: 'event', event });
  session.agent.emit(event);
  return taskPrompt(lesson);
}

/** The same for `--show-context`, which copies no file and runs no setup. */
export function bindLessonOnly(cairn: LiveCairn, session: LiveSession, id: string): string | undefined {
  const lesson = findLesson(cairn.project, id);
  if (session.stored.info.lessonId === lesson.name) return undefined;
  bindLesson(session.features.lessons.parts, lesson);
  return taskPrompt(lesson);
}
