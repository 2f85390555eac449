import { readTestResults } from '../../test-results/index.ts';

const NONE =
  /^(#|ℹ) (tests|pass) 0$|^(Error: )?[Nn]o tests?\b|^g?make: (.* is up to date|Nothing to be done)|\b0 pass(ed|ing)\b|^(=+ |\d|Tests:| +Tests ).*\b(skipped|deselected)\b|^Ran 0 tests|\[no test(s to run| files)\]$/m;
const SOME = /\b[1-9]\d* pass(ed|ing)\b|^(#|ℹ) pass [1-9]|^Ran [1-9]|^ok\s(?!.*\[no tests to run\])/m;

/** Whether a run that exited 0 did so because it found no test, or skipped every one. */
export function ranNone(output: string, root: string): boolean {
  const results = readTestResults(output, root);
  if (results.some(({ outcome }) => outcome !== 'skipped')) return false;
  // TAP says `ok` of a test that it skips.
  return NONE.test(output) && !SOME.test(output.replace(/^ok .* # (SKIP|TODO)\b.*/gim, ''));
}
