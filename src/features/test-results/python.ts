import { failure, type TestResult } from './result.ts';

/** Reads the summary that `-rA` asks for. It does not name a skipped test. */
export function readPytest(lines: readonly string[]): TestResult[] {
  return lines.flatMap((line): TestResult[] => {
    const [, status, file, id = '', reason] =
      /^(PASSED|FAILED|ERROR|XFAIL|XPASS) (.+?\.py)(?:::([^[ ]+(?:\[.*?\])?))?(?: - (.*))?$/.exec(line) ?? [];
    if (!status) return [];
    const test = { file, name: id.replaceAll('::', ' > ') };
    if (status === 'PASSED') return [{ ...test, outcome: 'passed' }];
    if (status.startsWith('X')) return [{ ...test, outcome: 'skipped' }];
    // An error comes from collecting a file, or from a fixture.
    return [status === 'ERROR' ? { ...test, outcome: 'unloaded', reason } : failure(test, reason)];
  });
}

export function readUnittest(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  const nameOf = (test: string, place: string): string => `${place.replace(`.${test}`, '')} > ${test}`;
  for (const [index, line] of lines.entries()) {
    const [, failed, test, place = ''] = /^(FAIL: |ERROR: )?(\S+) \(([\w.]+)\)/.exec(line) ?? [];
    if (!test) continue;
    const name = nameOf(test, place);
    if (failed) {
      const reason = lines.slice(index, index + 200).find((each) => /^[\w.]*(Error|Exception)\b/.test(each));
      results.push(failure({ name }, reason));
      continue;
    }
    // A test with a docstring has its result on the next line.
    const status = / \.\.\. (ok|skipped|expected failure)/.exec(
      line.endsWith(')') ? (lines[index + 1] ?? '') : line,
    )?.[1];
    if (status) results.push({ name, outcome: status === 'ok' ? 'passed' : 'skipped' });
  }
  return results;
}
