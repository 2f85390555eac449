import type { Rubric } from '../grading/verdict.ts';

/** Lies beside the verifier. */
export const TASK_FILE = 'lesson.json';

/** All that the verifier knows of its lesson. Paths are relative to the verifier's folder. */
export interface HarborLesson {
  folder: string;
  rubric: Rubric;
  /** The attempt's own tests and runner settings are removed first. */
  strict: boolean;
  /** Installs the dependencies afresh, in place of the attempt's. */
  install?: string;
}
