import { plural, someOf } from '../../protocol/wording.ts';

/** Each test's outcome in one run, by its id. A test that did not run is absent. */
export type Results = ReadonlyMap<string, 'passed' | 'failed' | 'skipped' | 'unloaded'>;

/** What was seen of one attempt's code. */
export interface Evidence {
  /** The whole suite, as the attempt left it. */
  own: Results;
  /** The suite as it was before the race. */
  original: Results;
  /** Whether it has changed a test file that was there, and kept it. */
  editedTests: boolean;
}

export function withOutcome(results: Results, ...wanted: string[]): string[] {
  return [...results].filter(([, outcome]) => wanted.includes(outcome)).map(([id]) => id);
}

/** A test's own name: it stays the same when its file moves. */
const nameOf = (id: string): string => id.slice(id.indexOf('\t') + 1);

/** An id as people read it. */
const shownTest = (id: string): string => `“${nameOf(id) || id.trim()}”`;

/** The tests that passed before, and that the attempt fails as they were written or no longer passes. */
function lostBy({ own, original }: Evidence, before: Results): string[] {
  const moved = withOutcome(own, 'passed')
    .filter((id) => !before.has(id))
    .map(nameOf);
  const stillPasses = (id: string): boolean => own.get(id) === 'passed' || (!own.has(id) && moved.includes(nameOf(id)));
  return withOutcome(before, 'passed').filter((id) => original.get(id) !== 'passed' || !stillPasses(id));
}

/** Whether a new version of the test passes, under its old name or another. To skip or delete a test is no rewrite. */
function rewrote({ own, editedTests }: Evidence, id: string, before: Results): boolean {
  if (!editedTests) return false;
  return own.has(id) ? own.get(id) === 'passed' : withOutcome(own, 'passed').some((other) => !before.has(other));
}

/** For each attempt, why its tests put it out of the race, if they do. */
export function eliminate(all: readonly Evidence[], before: Results): Array<string | undefined> {
  const lost = all.map((evidence) => lostBy(evidence, before));
  const isPartOfChange = (id: string): boolean =>
    all.filter((evidence, index) => lost[index]?.includes(id) && rewrote(evidence, id, before)).length > all.length / 2;
  return all.map(({ own, original }, index) => {
    const broken = lost[index]?.filter((id) => !isPartOfChange(id)) ?? [];
    const fresh = withOutcome(own, 'failed', 'unloaded').filter((id) => !before.has(id));
    const names = (ids: string[]): string => someOf(ids.map(shownTest), { most: 2 });
    const verb = broken.some((id) => original.get(id) !== 'passed') ? 'breaks' : 'drops';
    if (broken.length > 0) return `${verb} ${plural(broken.length, 'test')} that passed before: ${names(broken)}`;
    return fresh.length > 0 ? `its own tests fail: ${names(fresh)}` : undefined;
  });
}

/** An attempt that is still in, and the tests that count for it. A test is named by whose it is and its id. */
export interface Score {
  passed: ReadonlySet<string>;
  failed: ReadonlySet<string>;
}

/** Labels become training data, so whatever the tests leave in doubt gets none. */
export function labelOf(score: Score, all: readonly Score[]): 'green' | 'red' | 'unlabeled' {
  const isGreen = ({ passed, failed }: Score): boolean => failed.size === 0 && passed.size > 0;
  if (isGreen(score)) return 'green';
  const greens = all.filter(isGreen);
  return [...score.failed].some((test) => greens.some(({ passed }) => passed.has(test))) ? 'red' : 'unlabeled';
}
