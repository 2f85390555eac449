import path from 'node:path';
import { hasFailedTest, readTestResults, type TestResult, testId } from '../../test-results/index.ts';
import { textAt } from '../detect/manifests.ts';

/** One thing that a failed check complains of. */
export interface Problem {
  /** The same wherever in its file the problem has moved to. */
  key: string;
  /** As printed. */
  text: string;
  file?: string;
  /** `line` is output in no known format. */
  kind: 'diagnostic' | 'test' | 'line';
}

interface Diagnostic {
  file: string;
  line: number;
  message: string;
  /** How many lines of the output it takes. */
  length: number;
}

const MAX_LINE_LENGTH = 2000;
const MAX_DETAIL_LINES = 30;

const ONE_LINE = [
  // tsc, plain and pretty
  /^(?:.*: )?(?<file>[^\s(].*?)\((?<line>\d+),\d+\): (?<message>error .*)/,
  // gcc, clang, mypy, pyright, and cargo's short form
  /^(?:.*: | *)(?<file>[^\s:][^:]*):(?<line>\d+)(?::\d+)*(?::| -) (?<message>(?:fatal )?error\b.*)/,
  // go, ruff, flake8
  /^(?:vet: )?(?<file>[^\s:]+\.(?:go|pyi?)):(?<line>\d+)(?::\d+)?: (?<message>(?!note: |in ).*)/,
];
const ESLINT = /^ +(\d+):\d+ +((?:error|warning) .*)/;
/** The place that rustc and ruff give under a message. */
const ARROW = /^ *--> (.+?):(\d+):\d+$/;
const DETAIL = /^(\s+\S|\d+ +[|\s]|.*: note: )/;
const ALARMING =
  /\b(errors?|err|fail(s|ed|ure)?|fatal|panic(ked)?|undefined reference|not found)\b|\w(Error|Exception)\b/i;
/** Totals, and what a launcher adds to any failure. */
const SUMMARY =
  /^(npm (error|ERR!)|g?make(\[\d+\])?: |> |\$ |Found \d+ errors?|Errors +Files|✖ \d+ problems?|\d+ (errors?|warnings?)\b|error: (could not compile|aborting)|error Command failed|error: script |info Visit|(For more information|Some errors have)|ELIFECYCLE)|: Failed$/;

function steady(text: string): string {
  return text
    .replace(
      /\d{4}-\d\d-\d\d[T ][\d:_.]+Z?|\b\d\d?:\d\d:\d\d(\.\d+)?( [AP]M)?|\b\d+(\.\d+)? ?(ms|s|seconds?)\b|\b0x[\da-f]+/g,
      '#',
    )
    .replace(/(?<=\.\w+)(:\d+)+|\(\d+,\d+\)|\bline \d+/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

function diagnosticAt(lines: readonly string[], index: number, heading: string): Diagnostic | undefined {
  const text = lines[index] ?? '';
  const lengthFrom = (start: number): number => {
    let length = start;
    const goesOn = (line = ''): boolean => DETAIL.test(line) && !ONE_LINE.some((format) => format.test(line));
    while (length < MAX_DETAIL_LINES && goesOn(lines[index + length])) length += 1;
    return length;
  };
  const [, listedLine, listed] = ESLINT.exec(text) ?? [];
  if (listed) return { file: heading, line: Number(listedLine), message: listed, length: 1 };
  const [, pointed, pointedLine] = ARROW.exec(lines[index + 1] ?? '') ?? [];
  if (pointed && /^(error|[A-Z]+\d+ |invalid-syntax)/.test(text))
    return { file: pointed, line: Number(pointedLine), message: text, length: lengthFrom(2) };
  for (const format of ONE_LINE) {
    const { file, line, message = '' } = format.exec(text)?.groups ?? {};
    if (file) return { file, line: Number(line), message, length: lengthFrom(1) };
  }
  return undefined;
}

/** `root` is the workspace, which the output names. `sources` holds the files that were checked. */
export function readProblems(output: string, root: string, sources: string): Problem[] {
  // Code that did not compile has its compiler's own messages.
  const isTest = (test: TestResult): boolean =>
    hasFailedTest(test) && Boolean(test.name || /\.(py|[cm]?[jt]sx?)$/.test(test.file ?? ''));
  const tests = readTestResults(output, root).filter(isTest);
  const problems = tests.map((test): Problem => {
    const text = `${testId(test)} failed${test.reason ? `: ${test.reason}` : ''}`;
    return { kind: 'test', key: steady(text), text };
  });
  const lines = output
    .replaceAll(`${root}/`, '')
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
  const files = new Map<string, string[]>();
  const others: string[] = [];
  let heading = '';
  for (let index = 0; index < lines.length; index += 1) {
    const found = diagnosticAt(lines, index, heading);
    const printed = lines[index] ?? '';
    if (!found) {
      if (/^\S/.test(printed)) heading = printed;
      if (printed) others.push(printed);
      continue;
    }
    const file = path.normalize(found.file);
    const text = lines.slice(index, index + found.length).join('\n');
    index += found.length - 1;
    if (tests.length && file.endsWith('.py')) continue;
    if (!files.has(file)) files.set(file, textAt(sources, file).split('\n'));
    // The line itself tells a new error from an old one with the same message.
    const source = files.get(file)?.[found.line - 1]?.replace(/\s+/g, '') ?? '';
    const key = `${file} ${steady(found.message)} ${source}`;
    problems.push({ kind: 'diagnostic', key, file, text: ESLINT.test(text) ? `${file}:${text.trim()}` : text });
  }
  if (tests.length) return problems;
  const isQuote = (line: string): boolean => /^ *\d+ |^ *[|=] |: (warning|note): |^warning/.test(line);
  const counts = (line: string): boolean =>
    !SUMMARY.test(line.trim()) && (!problems.length || (ALARMING.test(line) && !isQuote(line)));
  return [...problems, ...others.filter(counts).map((text): Problem => ({ kind: 'line', key: steady(text), text }))];
}
