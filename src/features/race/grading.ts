import { isTestFile, runnableTests } from '../test-results/index.ts';
import { loadWorktreeOperations, type Version, type Worktree } from '../worktrees/index.ts';
import type { Attempt } from './attempt.ts';
import { doubtfulTests, newlyPassing } from './doubts.ts';
import { type Evidence, eliminate, labelOf, type Results, withOutcome } from './ranking.ts';
import type { Overlay, Subject, TestBench } from './test-bench.ts';

/** An attempt that has finished, and has changed something. */
export interface Entrant extends Subject {
  attempt: Attempt;
}

interface Graded extends Entrant, Evidence {
  /** Its test files, as they were and as it left them. */
  oldTests: Overlay;
  newTests: Overlay;
  /** Its tests that pass on its own code, and not on the code as it was. */
  proving: string[];
  /** Old tests whose passing shows nothing. They give no label, and rank as failed if a rival has fixed them. */
  doubtful: Set<string>;
  passed: Set<string>;
  failed: Set<string>;
}

/** Says which attempt is being graded, and on what. */
export type Report = (attempt: Attempt, doing: string) => void;

const versions = (worktree: Worktree, names: string[], read: (worktree: Worktree, name: string) => Version): Overlay =>
  new Map(names.map((name) => [name, read(worktree, name)]));

const filesToRun = (tests: Overlay): string[] =>
  runnableTests([...tests].flatMap(([name, version]) => (version ? name : [])));

async function examine(entrant: Entrant, before: Results, bench: TestBench, report: Report): Promise<Graded> {
  const { startingVersion, presentVersion } = await loadWorktreeOperations();
  const { attempt, worktree, changes } = entrant;
  const testFiles = changes.files.filter(isTestFile);
  const [oldTests, newTests] = [
    versions(worktree, testFiles, startingVersion),
    versions(worktree, testFiles, presentVersion),
  ];
  report(attempt, 'its own tests');
  const own = await bench.run(entrant, new Map());
  report(attempt, 'the tests as they were');
  const original = testFiles.length > 0 ? await bench.run(entrant, oldTests) : own;
  const editedTests = testFiles.some((name) => oldTests.get(name) && newTests.get(name));
  const definition = await bench.definition();
  const redefined = attempt.diff.some(({ path }) => !isTestFile(path) && definition.includes(path));
  return {
    ...entrant,
    own,
    original,
    editedTests,
    oldTests,
    newTests,
    proving: [],
    doubtful: await doubtfulTests(entrant, { original, before, redefined }),
    passed: new Set(),
    failed: new Set(),
  };
}

async function findProving(graded: Graded, bench: TestBench, report: Report): Promise<string[]> {
  const { startingVersion } = await loadWorktreeOperations();
  const { attempt, worktree, changes, newTests } = graded;
  const files = filesToRun(newTests);
  if (files.length === 0) return [];
  report(attempt, 'its tests without its change');
  const code = changes.files.filter((name) => !newTests.has(name) && !/(^|\/)package\.json$/.test(name));
  const without = await bench.run(graded, versions(worktree, code, startingVersion), files);
  const withChange = await bench.run(graded, new Map(), files);
  // A run that found no test at all, or was cut short, says nothing against those that it does not name.
  if (withOutcome(without, 'failed', 'unloaded').length === 0) return [];
  return withOutcome(withChange, 'passed').filter(
    (id) => without.get(id) !== 'passed' && without.get(id) !== 'skipped' && !graded.doubtful.has(id),
  );
}

/** A test that is missing from a run counts as failed, unless something could not be loaded: an early exit is no pass. */
function score(graded: Graded, owner: string, ids: readonly string[], results: Results): void {
  const unloaded = withOutcome(results, 'unloaded').length > 0 || results.size === 0;
  for (const id of ids) {
    const outcome = results.get(id) ?? (unloaded ? 'unloaded' : 'failed');
    if (outcome !== 'unloaded') graded[outcome === 'passed' ? 'passed' : 'failed'].add(`${owner} ${id}`);
  }
}

/** Gives each attempt its evidence and its label, one at a time. Resolves to those with the fewest failures. */
export async function grade(entrants: readonly Entrant[], bench: TestBench, report: Report): Promise<Attempt[]> {
  const { startingVersion } = await loadWorktreeOperations();
  // One that has left the dependencies alone is nearest to the start.
  const start = entrants.find(({ changes }) => changes.folders.length === 0) ?? entrants[0];
  if (!start) return [];
  report(start.attempt, 'the tests before the race');
  const before = await bench.run(start, versions(start.worktree, start.changes.files, startingVersion));
  const all: Graded[] = [];
  for (const entrant of entrants) all.push(await examine(entrant, before, bench, report));
  const reasons = eliminate(all, before);
  for (const [index, { attempt }] of all.entries()) attempt.shown.out ??= reasons[index];
  const left = all.filter(({ attempt }) => !attempt.shown.out);

  const fixedBy = ({ original, doubtful }: Graded): string[] =>
    newlyPassing(original, before).filter((id) => !doubtful.has(id));
  const fixed = [...new Set(left.flatMap(fixedBy))];
  for (const graded of left) graded.proving = await findProving(graded, bench, report);
  for (const graded of left) {
    const { attempt, proving } = graded;
    score(
      graded,
      'old',
      fixed.filter((id) => !graded.doubtful.has(id)),
      graded.original,
    );
    for (const rival of left.filter((other) => other !== graded && other.proving.length > 0)) {
      report(attempt, `attempt ${rival.attempt.number}’s tests`);
      const results = await bench.run(
        graded,
        new Map([...graded.oldTests, ...rival.newTests]),
        filesToRun(rival.newTests),
      );
      score(graded, String(rival.attempt.number), rival.proving, results);
    }
    const own = [...new Set([...fixedBy(graded), ...proving])];
    const ofRivals = graded.passed.size - fixedBy(graded).length;
    attempt.shown.rivalTests = { passed: ofRivals, total: ofRivals + graded.failed.size };
    attempt.shown.newlyPassing = own.length;
    for (const id of proving) graded.passed.add(`${attempt.number} ${id}`);
  }
  for (const graded of left) graded.attempt.shown.outcome = labelOf(graded, left);
  const failures = ({ failed, doubtful }: Graded): number =>
    failed.size + fixed.filter((id) => doubtful.has(id)).length;
  const fewest = Math.min(...left.map(failures));
  return left.filter((graded) => failures(graded) === fewest).map(({ attempt }) => attempt);
}
