import { CairnError, messageOf } from '../../../protocol/errors.ts';
import { testId } from '../../test-results/index.ts';
import type { FileSet } from '../file-set.ts';
import type { Expected } from '../grading/expected.ts';
import type { Grader, Trial } from '../grading/grader.ts';
import { rubricOf } from '../grading/rubric.ts';
import { canFailAtEnd, type Grade, judge, passedIn, reachesEnd, without } from '../grading/verdict.ts';
import type { Lesson } from '../lesson.ts';
import { SetupError } from '../prepare.ts';

/** Why a change makes no lesson, as a clause, and what its tests or its setup printed. */
export class Skip extends CairnError {
  readonly output?: string;

  constructor(reason: string, output?: string) {
    super(reason);
    this.output = output;
  }
}

export interface Proving {
  grader: Grader;
  signal: AbortSignal;
  report(doing: string): void;
}

type Evidence = Pick<Expected, 'passing' | 'scripts'>;

const printed = ({ feedback, summary }: Grade): string => `${feedback}\n${summary}`.trim();

/**
 * Finds what the answer passes, and sees that the start does not. Both go the way of any attempt, so a lesson that is
 * made can be passed. `tests` are the files that the change brought or changed.
 */
export async function prove(
  lesson: Lesson,
  { starter, answer, tests }: { starter: FileSet; answer: FileSet; tests: string[] },
  { grader, signal, report }: Proving,
): Promise<Evidence> {
  const failedSetup = (when: string) => (error: unknown) => {
    throw error instanceof SetupError ? new Skip(`setup fails ${when} it`, messageOf(error)) : error;
  };
  const onFiles = <Result>(files: FileSet, trial: Trial<Result>): Promise<Result> =>
    grader.withTests(lesson, files, signal, trial).catch(failedSetup('after'));
  const gradeBy =
    (evidence: Evidence): Trial<Grade> =>
    async (root, run) => {
      const grade = await judge({ ...rubricOf(lesson), ...evidence }, root, run);
      if (grade.outcome === 'error') throw new Skip('its tests cannot run', printed(grade));
      return grade;
    };

  report('testing after the change');
  const evidence = await onFiles(answer, async (root, run): Promise<Evidence> => {
    const after = await gradeBy({ passing: [], scripts: [] })(root, run);
    if (after.outcome === 'red') throw new Skip('its tests fail after it', printed(after));
    const passing = passedIn(after.tests);
    // A runner reports a plain script as passed whenever it exits 0.
    const nameless = tests.filter((file) => canFailAtEnd(file) && (passing.length === 0 || passing.includes(file)));
    const scripts: string[] = [];
    for (const file of nameless) if (await reachesEnd(file, lesson.evaluate ?? '', root, run)) scripts.push(file);
    return { passing, scripts };
  });

  report('testing before the change');
  const before = await onFiles(starter, gradeBy(evidence));
  if (before.outcome === 'green') throw new Skip('its tests pass before it');
  await grader.installs.check(lesson, starter, signal).catch(failedSetup('before'));
  if (without(evidence.passing, before.tests?.map(testId) ?? []).length === 0) return evidence;

  // A name that was seen only once may hold a time or a random number, and then no attempt could match it.
  report('testing after the change again');
  const again = await onFiles(answer, gradeBy({ passing: [], scripts: [] }));
  if (again.outcome === 'red') throw new Skip('its tests pass only sometimes after it', printed(again));
  const unstable = without(evidence.passing, passedIn(again.tests));
  if (unstable.length === 0) return evidence;
  const stable = { ...evidence, passing: without(evidence.passing, unstable) };
  if ((await onFiles(starter, gradeBy(stable))).outcome === 'green') throw new Skip('its tests pass before it');
  return stable;
}
