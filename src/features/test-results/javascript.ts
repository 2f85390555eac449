import { failure, Groups, type TestResult, textAfter } from './result.ts';

const SCRIPT = /^(\S+|.*[./_-](test|spec))\.[cm]?[jt]sx?$/;
const THROWN = /^(?:# )?(\w*Error\b.*)/;

/** Node reports a file itself when it has no tests, or crashes. Only a failed assertion shows that anything was tested. */
function wholeFile(file: string, ok: boolean, thrown: string): TestResult {
  if (ok) return { name: '', file, outcome: 'passed' };
  return { name: '', file, outcome: thrown.startsWith('AssertionError') ? 'failed' : 'unloaded', reason: thrown };
}

/** The YAML block, or the indented lines, under a result. */
function detailsAt(lines: readonly string[], index: number, indent: number): string[] {
  let end = index + 1;
  while (lines[end]?.startsWith(' '.repeat(indent + 2)) && lines[end]?.trim() !== '...') end += 1;
  return lines.slice(index + 1, end).map((line) => line.trim());
}

/** node:test, and Mocha, tape and bats when they print TAP. */
export function readTap(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  const groups = new Groups();
  let thrown = '';
  for (const [index, line] of lines.entries()) {
    thrown ||= THROWN.exec(line)?.[1] ?? '';
    const [, depth, group] = /^( *)# Subtest: (.*)/.exec(line) ?? [];
    if (group) groups.enter(depth?.length ?? 0, group.replace(/\\([#\\])/g, '$1'));
    const [, space = '', status, title = '', directive] =
      /^( *)(ok|not ok) \d+ (?:- )?(.*?)( # (?:SKIP|TODO)\b.*)?$/i.exec(line) ?? [];
    if (!status) continue;
    const details = detailsAt(lines, index, space.length);
    const leaf = title.replace(/\\([#\\])/g, '$1');
    const name = groups.nameOf(space.length, leaf);
    const at = details.findIndex((each) => each.startsWith('error: '));
    const message = at < 0 ? details[0] : details[at]?.startsWith('error: |') ? details[at + 1] : details[at]?.slice(7);
    if (details.includes("failureType: 'subtestsFailed'") || (status === 'ok' && details.includes("type: 'suite'")))
      continue;
    if (directive) results.push({ name, outcome: 'skipped' });
    else if (!space && SCRIPT.test(leaf)) results.push(wholeFile(leaf, status === 'ok', thrown));
    else results.push(status === 'ok' ? { name, outcome: 'passed' } : failure({ name }, message));
    thrown = '';
  }
  return results;
}

/** What node:test prints unasked from Node 23 on. */
export function readNodeSpec(lines: readonly string[]): TestResult[] {
  if (!lines.some((line) => /^ℹ tests \d+/.test(line))) return [];
  const results: TestResult[] = [];
  const groups = new Groups();
  /** Newer versions give a failure's message only in the list at the end. */
  const unexplained = new Map<string, number>();
  let [thrown, inSummary] = ['', false];
  for (const [index, line] of lines.entries()) {
    thrown ||= THROWN.exec(line)?.[1] ?? '';
    if (line === '✖ failing tests:' || line.startsWith('> ')) inSummary = !line.startsWith('> ');
    const [, space = '', mark, leaf = '', directive] =
      /^( *)([▶✔✖﹣⚠]) (.*?)(?: \([\d.]+ms\)( # .*)?)?$/.exec(line) ?? [];
    if (!mark) continue;
    if (inSummary) {
      const at = unexplained.get(leaf) ?? -1;
      if (results[at]) results[at] = failure(results[at], textAfter(lines, index));
      continue;
    }
    if (groups.leave(space.length, leaf)) continue;
    const name = groups.nameOf(space.length, leaf);
    if (mark === '▶') groups.enter(space.length, leaf);
    else if (directive || mark === '﹣') results.push({ name, outcome: 'skipped' });
    else if (!space && SCRIPT.test(leaf)) results.push(wholeFile(leaf, mark === '✔', thrown));
    else if (mark === '✔') results.push({ name, outcome: 'passed' });
    else unexplained.set(leaf, results.push(failure({ name })) - 1);
    thrown = '';
  }
  return results;
}

export function readVitest(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  const failures = new Map<string, TestResult>();
  for (const [index, line] of lines.entries()) {
    const [, mark, file, name = ''] =
      /^ ([✓×↓□]|FAIL ) (?:\|[^|]+\| )?(\S.*?\.[cm]?[jt]sx?)(?::\d+:\d+)?(?: > (.*)| \[ .* \])$/.exec(line) ?? [];
    if (!mark) continue;
    const test = { file, name: mark === 'FAIL ' ? name : name.replace(/( \d+ms)?( \(retry x\d+\))?$/, '') };
    const key = `${file} ${test.name}`;
    if (mark === '×') failures.set(key, failure(test));
    else if (mark !== 'FAIL ') results.push({ ...test, outcome: mark === '✓' ? 'passed' : 'skipped' });
    else {
      // Tests that fail with one message are listed together, above it.
      const reason = lines.slice(index, index + 500).find((each) => !each.startsWith(' FAIL '));
      failures.set(key, name ? failure(test, reason) : { ...test, outcome: 'unloaded', reason });
    }
  }
  return [...results, ...failures.values()];
}

export function readJest(lines: readonly string[]): TestResult[] {
  const results: TestResult[] = [];
  const failures = new Map<string, TestResult>();
  let groups = new Groups();
  let [file, listing] = ['', false];
  for (const [index, line] of lines.entries()) {
    const heading = /^(?:PASS|FAIL) (?:\S+ )??(?:\.\/)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$/.exec(line)?.[1];
    if (heading) [file, listing, groups] = [heading, true, new Groups()];
    if (!line.trim()) listing = false;
    const failed = /^ {2}● (?!Console$)(.*)/.exec(line)?.[1]?.replaceAll(' › ', ' > ');
    const [, space = '', mark, leaf = ''] =
      /^( +)(?:([✓✕]|○ skipped|✎ todo) )?(.*?)(?: \(\d+ m?s\))?$/.exec(line) ?? [];
    if (file && failed) {
      const reason = textAfter(lines, index).trim();
      const whole: TestResult = { file, name: '', outcome: 'unloaded', reason };
      failures.set(
        `${file} ${failed}`,
        failed === 'Test suite failed to run' ? whole : failure({ file, name: failed }, reason),
      );
    } else if (!listing || !space || mark === '✕') continue;
    else if (!mark) groups.enter(space.length, leaf);
    else results.push({ file, name: groups.nameOf(space.length, leaf), outcome: mark === '✓' ? 'passed' : 'skipped' });
  }
  return [...results, ...failures.values()];
}
