import { loadTestCases } from '../checks/index.ts';
import { isTestFile } from '../test-results/index.ts';
import { loadWorktreeOperations } from '../worktrees/index.ts';
import { type Results, withOutcome } from './ranking.ts';
import { entryOf, type Subject, WHOLE_RUN } from './test-bench.ts';

/** The file that a test is in: the runner's, or for a Rust doc test the start of its name. */
const SOURCE_OF = /^\t?([^\t]+?\.(?:rs|py|[cm]?[jt]sx?))(?:\t| - )/;

/**
 * Of the tests that pass with the old test files put back, those that did not pass before. One that is new to the run
 * counts only if a failure could have kept it from running, and it does not live in a source file, which is not put back.
 */
export function newlyPassing(original: Results, before: Results): string[] {
  const wasCutShort = withOutcome(before, 'failed', 'unloaded').length > 0;
  const isInSource = (id: string): boolean => {
    const file = SOURCE_OF.exec(id)?.[1];
    return file !== undefined && !isTestFile(file);
  };
  return withOutcome(original, 'passed').filter((id) =>
    before.has(id) ? before.get(id) !== 'passed' : wasCutShort && !isInSource(id),
  );
}

/**
 * The tests that may have come to pass because the attempt changed what they ask: those that it edited inside source
 * files and, if it has `redefined` the test command, a failing suite whose runner names no tests.
 */
export async function doubtfulTests(
  { worktree, changes }: Subject,
  { original, before, redefined }: { original: Results; before: Results; redefined: boolean },
): Promise<Set<string>> {
  const { startingVersion, presentVersion } = await loadWorktreeOperations();
  const { editedTests } = await loadTestCases();
  const edited = new Set<string | undefined>(redefined ? [WHOLE_RUN] : []);
  for (const path of changes.files.filter((name) => !isTestFile(name))) {
    const [was, is] = [await entryOf(startingVersion(worktree, path)), await entryOf(presentVersion(worktree, path))];
    for (const { name } of editedTests([{ path, before: was, after: is }])) edited.add(name);
  }
  return new Set(newlyPassing(original, before).filter((id) => edited.has(id.split(/\t| > /).at(-1))));
}
