import fs from 'node:fs';
import path from 'node:path';
import { isTestFile } from '../../test-results/index.ts';
import { builtInFolder, type Lesson, SCRIPT } from '../lesson.ts';
import { canFailAtEnd, type Rubric } from './verdict.ts';

/** A test that ends the process itself never reaches its last line. */
const ENDS_ITSELF = /\bexit|\bexec\b|\b(unittest|pytest)\.main\b/i;

/** An older lesson from a commit recorded nothing, but the tests that its command names must be run. */
function namedScripts({ evaluate = '', folder }: Lesson): string[] {
  return [...new Set(evaluate.split(/[\s;']+/))].filter((word) => {
    const file = path.join(folder, 'grader', word);
    if (!isTestFile(word) || !canFailAtEnd(word) || !fs.statSync(file, { throwIfNoEntry: false })?.isFile())
      return false;
    return !ENDS_ITSELF.test(fs.readFileSync(file, 'utf8'));
  });
}

export function rubricOf(lesson: Lesson): Rubric {
  const { evaluate, timeout, folder, expected, commit } = lesson;
  return {
    ...{ evaluate, timeout, passing: expected?.passing ?? (commit ? [] : undefined) },
    scripts: expected?.scripts ?? (commit ? namedScripts(lesson) : []),
    script: path.join(folder, SCRIPT),
    scriptRunner: path.join(builtInFolder(), 'run-script.mjs'),
  };
}
