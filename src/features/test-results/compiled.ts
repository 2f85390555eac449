import type { TestResult } from './result.ts';

const OUTCOMES: Record<string, TestResult['outcome']> = {
  ok: 'passed',
  PASS: 'passed',
  FAILED: 'failed',
  FAIL: 'failed',
  ignored: 'skipped',
  SKIP: 'skipped',
};

export function readCargo(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  let file: string | undefined;
  for (const line of lines) {
    if (/^ +(Running|Doc-tests) /.test(line)) file = /(\S+\.rs) \(/.exec(line)?.[1];
    const [, name = '', status = ''] = /^test (.+?)(?: \(line \d+\))? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    if (OUTCOMES[status]) results.push({ file, name: name.replaceAll('::', ' > '), outcome: OUTCOMES[status] });
    if (line.startsWith('error: could not compile `')) {
      const target = /\(test "(.+)"\)/.exec(line)?.[1];
      results.push({ name: '', file: target ? `tests/${target}.rs` : line.split('`')[1], outcome: 'unloaded' });
    }
  }
  return results;
}

export function readGo(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  let ofPackage: TestResult[] = [];
  for (const line of lines) {
    const [, status = '', name = ''] = /^ *--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
    if (OUTCOMES[status]) ofPackage.push({ name: name.replaceAll('/', ' > '), outcome: OUTCOMES[status] });
    const [, file, unbuilt] = /^(?:ok +|FAIL)\t(\S+)( \[(?:build|setup) failed\])?/.exec(line) ?? [];
    if (!file) continue;
    if (unbuilt) ofPackage.push({ name: '', outcome: 'unloaded' });
    for (const test of ofPackage) results.push({ ...test, file });
    ofPackage = [];
  }
  return [...results, ...ofPackage];
}
