import type { LessonParts } from './binding.ts';
import { findLesson } from './lesson.ts';
import { bindLesson, startLesson, taskPrompt } from './prepare.ts';

export interface LessonStartOptions {
  /** False only adds the lesson's prompt: no file is copied, and its `setup` does not run. */
  prepare?: boolean;
  signal?: AbortSignal;
}

/** Resolves to a line on what was done, and the task to send. There is neither if the session has the lesson already. */
export async function takeUpLesson(
  lessons: LessonParts,
  id: string,
  { prepare = true, signal = new AbortController().signal }: LessonStartOptions,
): Promise<{ notice?: string; task?: string }> {
  const lesson = findLesson(lessons.context.project, id);
  if (lessons.context.session.info.lessonId === lesson.name) return {};
  if (prepare) return { notice: await startLesson(lessons, lesson, signal), task: taskPrompt(lesson) };
  bindLesson(lessons, lesson);
  return { task: taskPrompt(lesson) };
}
