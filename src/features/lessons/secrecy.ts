import fs from 'node:fs';
import path from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { followLinks, isWithin } from '../../platform/fs/paths.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { SandboxView } from '../../protocol/workspace.ts';
import type { ProjectContext } from '../context.ts';
import { isMined, type Lesson, SCRIPT } from './lesson.ts';

/** The repository that a lesson came from, and the one that it is run in, which may be a clone of it. */
function repositoriesOf({ repository }: Lesson, { root, id, env }: ProjectContext): string[] {
  const found = [repository ?? [], root, id].flat().flatMap((folder) => findRepository(folder) ?? []);
  const folders = found.flatMap(({ root: top, commonDir }) => (isWithin(top, commonDir) ? top : [top, commonDir]));
  // Every program would go with a home folder that is a repository.
  return [...folders, ...(repository ? [repository] : [])].filter((top) => !isWithin(top, followLinks(homeOf(env))));
}

/** Environments inside a hidden folder that the user runs programs from, such as an active `.venv`. */
function toolsWithin(hidden: string[], { PATH = '' }: ProjectContext['env']): string[] {
  const environments = PATH.split(path.delimiter).flatMap((bin) => (path.isAbsolute(bin) ? path.dirname(bin) : []));
  return environments
    .filter((folder) => fs.existsSync(path.join(folder, 'pyvenv.cfg')) || path.basename(folder) === 'node_modules')
    .map(followLinks)
    .filter((folder) => hidden.some((place) => isWithin(place, folder)));
}

/** Where the answer or the grader could be read. A later commit's lesson starts from an earlier one's answer. */
export function answersOf(lesson: Lesson, project: ProjectContext): Required<Omit<SandboxView, 'hosts'>> {
  const { paths, folders, env } = project;
  if (!isMined(lesson)) {
    const own = ['grader', 'solution', 'lesson.md', SCRIPT].map((name) => path.join(lesson.folder, name));
    return { hidden: own.filter(fs.existsSync).map(followLinks), shown: [] };
  }
  const shelves = [paths.config, ...folders.map((folder) => path.join(folder, '.cairn'))];
  const lessons = shelves.map((folder) => followLinks(path.join(folder, 'lessons')));
  const places = new Set([...repositoriesOf(lesson, project), ...lessons, lesson.folder].filter(fs.existsSync));
  const hidden = [...places];
  return { hidden, shown: toolsWithin(hidden, env) };
}

/** For `setup` and `evaluate`. The tests run the attempt's code, which must not find the answer then either. */
export function ownCommandView(lesson: Lesson, command: string, project: ProjectContext): SandboxView {
  if (!isMined(lesson)) return {};
  const { hidden, shown } = answersOf(lesson, project);
  if (!command.includes('CAIRN_LESSON') && lesson.evaluate) return { hidden, shown };
  return { hidden: hidden.filter((place) => place !== lesson.folder), shown: [...shown, lesson.folder] };
}
