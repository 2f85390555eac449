import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { someOf } from '../../protocol/wording.ts';
import type { FeatureContext } from '../context.ts';
import type { LessonParts } from './binding.ts';
import { type CopyResult, fillIn } from './copy-tree.ts';
import { isMined, type Lesson } from './lesson.ts';
import { runOwnCommand } from './lesson-shell.ts';
import { OWN_CACHES, registriesFor } from './registries.ts';

const SETUP_SECONDS = 900;
const SHOWN_LINES = 10;

export class SetupError extends CairnError {}

/** Throws, with the end of its output, when the lesson's `setup` fails. */
export async function runSetup(
  lesson: Lesson,
  root: string,
  context: FeatureContext,
  signal: AbortSignal,
): Promise<void> {
  const { setup, hosts = [] } = lesson;
  if (!setup) return;
  const { project } = context;
  const place = await context.workspaceAt(root);
  const registries = isMined(lesson) ? registriesFor(setup, project.env) : [];
  const how = { project, lesson, place, seconds: SETUP_SECONDS, signal, hosts: [...hosts, ...registries] };
  const { exitCode, ended, output } = await runOwnCommand(place.sandboxed() ? OWN_CACHES + setup : setup, how);
  if (exitCode === 0) return;
  const fate = ended === 'timeout' ? `took more than ${SETUP_SECONDS} s` : 'failed';
  const ending = output.split('\n').slice(-SHOWN_LINES).join('\n');
  throw new SetupError(`The setup command ${fate}: ${setup}\n${ending}`.trim());
}

/** Copies the starter files into a folder, and runs `setup` there. */
export async function prepareFolder(
  lesson: Lesson,
  root: string,
  context: FeatureContext,
  signal: AbortSignal,
): Promise<CopyResult> {
  const filling = await fillIn(followLinks(path.join(lesson.folder, 'starter')), root, signal);
  await runSetup(lesson, root, context, signal);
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
  const { added, kept, refused } = await prepareFolder(lesson, context.workspace.root, context, signal);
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
