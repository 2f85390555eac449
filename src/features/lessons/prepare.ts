import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { someOf } from '../../protocol/wording.ts';
import type { LessonParts } from './binding.ts';
import { type CopyResult, fillIn } from './copy-tree.ts';
import type { Lesson } from './lesson.ts';
import { type LessonShell, lessonShell } from './lesson-shell.ts';

const SETUP_SECONDS = 900;
const SHOWN_LINES = 10;

/** Throws, with the end of its output, when the lesson's `setup` fails. */
export async function runSetup(lesson: Lesson, root: string, shell: LessonShell, signal: AbortSignal): Promise<void> {
  if (!lesson.setup) return;
  const { exitCode, ended, output } = await shell(lesson.setup, { lesson, root, seconds: SETUP_SECONDS, signal });
  if (exitCode === 0) return;
  const how = ended === 'timeout' ? `took more than ${SETUP_SECONDS} s` : 'failed';
  const ending = output.split('\n').slice(-SHOWN_LINES).join('\n');
  throw new CairnError(`The setup command ${how}: ${lesson.setup}\n${ending}`.trim());
}

/** Copies the starter files into a folder, and runs `setup` there. */
export async function prepareFolder(
  lesson: Lesson,
  root: string,
  shell: LessonShell,
  signal: AbortSignal,
): Promise<CopyResult> {
  const filling = await fillIn(followLinks(path.join(lesson.folder, 'starter')), root, signal);
  await runSetup(lesson, root, shell, signal);
  return filling;
}

/** Adds the lesson's prompt to the session, as the lesson stands now. */
export function bindLesson(lessons: LessonParts, { name, prompt, folder }: Lesson): void {
  lessons.bind({ name, prompt, folder });
}

function sentence(lead: string, names: string[]): string[] {
  return names.length ? [`${lead} ${someOf(names)}.`] : [];
}

/** Prepares the session's workspace and binds the lesson. Resolves to a line that says what was done. */
export async function startLesson(lessons: LessonParts, lesson: Lesson, signal: AbortSignal): Promise<string> {
  const { context } = lessons;
  const shell = lessonShell(context);
  const { added, kept, refused } = await prepareFolder(lesson, context.workspace.root, shell, signal);
  bindLesson(lessons, lesson);
  if (added.length) context.emit({ type: 'files_changed', paths: added });
  return [
    `Lesson ${lesson.name}: ${lesson.title.replace(/\.$/, '')}.`,
    ...sentence('Added', added),
    ...sentence('Kept your', kept),
    ...sentence('Could not place inside the workspace:', refused),
  ].join(' ');
}

/** The task as a prompt, which must not be taken for a slash command or a shell command. */
export function taskPrompt({ task }: Lesson): string | undefined {
  return task && /^[!/]/.test(task) ? `Task: ${task}` : task;
}
