import type { DocumentFormat } from '../../platform/document/render.ts';
import { UsageError } from '../../protocol/errors.ts';
import type { Outcome } from '../../store/session-info.ts';
import type { ProjectContext } from '../context.ts';
import { lessonIds } from '../lessons/index.ts';
import { boundLessons } from './session-walk.ts';

export const FORMATS = ['default', 'sft', 'trl', 'dpo', 'atif', 'md', 'html'] as const;
export type Format = (typeof FORMATS)[number];

/** The formats for people to read. The others are JSON Lines. */
export const isDocument = (format: Format): format is DocumentFormat => format === 'md' || format === 'html';

/** A session is exported when it meets every condition that is given. */
export interface ExportRequest {
  format: Format;
  /** A session's id, or a unique prefix of it, in any project. */
  id?: string;
  /** Every project's sessions, and not only this one's. */
  all?: boolean;
  outcomes?: Outcome[];
  lesson?: string;
}

/** What an export can be narrowed to: the lessons that exist, and those that sessions still name. */
export async function lessonNames(project: ProjectContext): Promise<string[]> {
  return [...new Set([...(await lessonIds(project)), ...boundLessons(project.db)])].sort();
}

export async function checkLesson(project: ProjectContext, lesson: string): Promise<void> {
  const names = await lessonNames(project);
  if (!names.includes(lesson))
    throw new UsageError(`There is no lesson "${lesson}". The lessons are: ${names.join(', ')}.`);
}
