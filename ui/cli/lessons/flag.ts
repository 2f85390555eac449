import { findLesson } from '../../../src/features/lessons/lesson.ts';
import { bindLesson, startLesson, taskPrompt } from '../../../src/features/lessons/prepare.ts';
import type { App } from '../../../src/runtime/cairn.ts';
import type { Conversation } from '../../../src/runtime/session.ts';
import { warn } from '../output.ts';
import { untilSignal } from '../signals.ts';

/** `--lesson`: binds it, and resolves to its task when that should be the first message. */
export async function applyLessonFlag(app: App, conversation: Conversation, id: string): Promise<string | undefined> {
  const lesson = findLesson(app, id);
  if (conversation.session.info.lessonId === lesson.name) return undefined;
  // Raw input means that the full-screen app is already drawing.
  if (lesson.setup && !process.stdin.isRaw) warn(`Setting up ${lesson.name}…`);
  const text = await untilSignal((signal) => startLesson(app, conversation, lesson, signal));
  // The screen is not listening yet, and finds it in the history.
  const event = { type: 'notice', text } as const;
  conversation.agent.history.append({ role: 'event', event });
  conversation.agent.emit(event);
  return taskPrompt(lesson);
}

/** The same for `--show-context`, which copies no file and runs no setup. */
export function bindLessonOnly(app: App, conversation: Conversation, id: string): string | undefined {
  const lesson = findLesson(app, id);
  if (conversation.session.info.lessonId === lesson.name) return undefined;
  bindLesson(conversation, lesson);
  return taskPrompt(lesson);
}
