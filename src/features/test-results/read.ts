import { stripVTControlCharacters } from 'node:util';
import { readCargo, readGo } from './compiled.ts';
import { readJest, readNodeSpec, readTap, readVitest } from './javascript.ts';
import { readPytest, readUnittest } from './python.ts';
import type { TestResult } from './result.ts';

const MAX_LINE_LENGTH = 2000;
const READERS = [readTap, readNodeSpec, readVitest, readJest, readPytest, readUnittest, readCargo, readGo];

/** Shell text to put before a command, so that pytest and Go name each test however they are started. */
export const VERBOSE_TESTS =
  'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS -rA -vv --continue-on-collection-errors" GOFLAGS="$GOFLAGS -v"\n';

/**
 * Each test that a run's whole output names; none for an unknown runner. Files are made relative to `root`.
 * Most runners name the tests that pass only when asked: see `VERBOSE_TESTS`, and the checks' `testRuns`.
 */
export function readTestResults(output: string, root: string): TestResult[] {
  const lines = stripVTControlCharacters(output)
    .replaceAll(`${root}/`, '')
    .split(/\r?\n/)
    .map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
  return READERS.flatMap((read) => read(lines));
}
