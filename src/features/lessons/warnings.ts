import { someOf } from '../../protocol/wording.ts';
import type { Lesson } from './lesson.ts';

/** What makes a lesson unfair or easy to fool, each as a sentence. */
export function warningsOf({ task = '', prompt, expected, commit }: Lesson): string[] {
  if (!expected)
    return commit ? ['It has no record of which tests must pass. Make it again with from-commit --force.'] : [];
  const given = new Set(`${task} ${prompt}`.split(/[^\w$-]+/).flatMap((word) => [word, ...word.split('-')]));
  const unfair = expected.newNames.filter((name) => !given.has(name));
  return [
    unfair.length > 0 && `Its tests rely on names that its task does not give: ${someOf(unfair)}.`,
    expected.passing.length + expected.scripts.length === 0 &&
      'Its runner names no test, so an attempt that only exits early can pass.',
  ].filter((warning) => warning !== false);
}
