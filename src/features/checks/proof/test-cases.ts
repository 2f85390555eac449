import type { EditedTest } from '../../../protocol/events.ts';
import type { PastEntry } from '../../copies/index.ts';
import { isTestFile } from '../../test-results/index.ts';
import type { PastChange } from '../../undo/index.ts';

const MAX_BYTES = 2 * 1024 * 1024;
const MAX_DECLARATION_LENGTH = 500;

const SCRIPT_TEST =
  /^\s*(?:await )?x?(?<kind>test|it|describe|suite)(?:\.\w+)*(?:\(.*\))?\(\s*(?<quote>['"`])(?<name>.+?)\k<quote>/;
const NAMED_TEST = /^\s*(?:(?:async )?def (?<python>test\w*)|class (?<group>Test\w*|\w*Tests?)\b|func (?<go>Test\w*))/;
const RUST_FUNCTION = /^\s*(?:pub )?(?:async )?fn (\w+)/;
const ATTRIBUTE = /^\s*(@|#\[)/;
const SKIPPED =
  /^\s*x(it|test|describe)\(|\.(skip|todo|skipIf|skipif|xfail|fails|failing|Skip|Skipf|SkipNow|skipTest)\b|\b(skip|todo): *(?!false)\S|@skip|#\[ignore/m;
/** What a formatter changes, or else a string, in which spaces and commas matter. */
const LAYOUT = /("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|[\s;,]+/g;

interface TestCase {
  /** Without its layout. */
  text: string;
  skipped: boolean;
  isGroup: boolean;
}

function textOf(entry: PastEntry | undefined): string {
  const bytes = entry?.kind === 'file' ? entry.read() : undefined;
  return bytes && bytes.length <= MAX_BYTES ? String(bytes).replace(/^\ufeff/, '') : '';
}

const indentOf = (line: string): number => line.search(/\S/);

/** The tests that a file declares, by name. A test ends where the indentation comes back. */
function testCases(source: string): Map<string, TestCase> {
  const lines = source.split('\n').filter((line) => line.trim());
  const cases = new Map<string, TestCase>();
  for (const [index, whole] of lines.entries()) {
    const line = whole.slice(0, MAX_DECLARATION_LENGTH);
    const {
      kind,
      name: title,
      python,
      group,
      go,
    } = { ...SCRIPT_TEST.exec(line)?.groups, ...NAMED_TEST.exec(line)?.groups };
    const found = title ?? python ?? group ?? go;
    const name = found ?? RUST_FUNCTION.exec(line)?.[1];
    if (!name) continue;
    let [start, end] = [index, index + 1];
    while (ATTRIBUTE.test(lines[start - 1] ?? '')) start -= 1;
    if (!found && !/#\[(\w+::)?test\b/.test(lines.slice(start, index).join())) continue;
    const isGroup = Boolean(group) || kind === 'describe' || kind === 'suite';
    while (!isGroup && indentOf(lines[end] ?? '') > indentOf(line)) end += 1;
    const text = lines.slice(start, end).join('\n');
    const same = cases.get(name);
    const skipped = SKIPPED.test(text) || Boolean(same?.skipped);
    cases.set(name, { text: (same?.text ?? '') + text.replace(LAYOUT, '$1').replaceAll('"', "'"), skipped, isGroup });
  }
  return cases;
}

function casesOf(path: string, entry: PastEntry | undefined): Map<string, TestCase> {
  const text = /\.(rs|[cm]?[jt]sx?)$/.test(path) || isTestFile(path) ? textOf(entry) : '';
  return testCases(isTestFile(path) || path.endsWith('.rs') || text.includes('import.meta.vitest') ? text : '');
}

/** Whether a change leaves a test file with tests in it, as a helper has none. */
export function declaresTests({ path, after }: PastChange): boolean {
  return isTestFile(path) && (casesOf(path, after).size > 0 || /['"]node:test['"]/.test(textOf(after)));
}

/** Whether a change adds or edits tests that live among the code. */
export function changesInlineTests({ path, before, after }: PastChange): boolean {
  if (isTestFile(path)) return false;
  const old = casesOf(path, before);
  return [...casesOf(path, after)].some(([name, { text }]) => old.get(name)?.text !== text);
}

/** The tests that were there before the changes, and no longer ask the same. One that has only moved is not among them. */
export function editedTests(changes: readonly PastChange[]): EditedTest[] {
  const files = changes.map((change) => ({
    ...change,
    old: casesOf(change.path, change.before),
    now: casesOf(change.path, change.after),
  }));
  const arrived = new Set(
    files.flatMap(({ old, now }) => [...now].flatMap(([name, { text }]) => (old.has(name) ? [] : text))),
  );
  const added = new Set(files.flatMap(({ before, after }) => (!before && after?.kind === 'file' ? after.hash : [])));
  return files.flatMap(({ path, before, after, old, now }): EditedTest[] => {
    if (before?.kind !== 'file' || (!after && added.has(before.hash))) return [];
    if (old.size === 0) {
      // A program that was compiled beside its source is no test of its own.
      if (!isTestFile(path) || (before.mode & 0o100 && before.read().includes(0))) return [];
      const kept = new Set(
        textOf(after)
          .split('\n')
          .map((line) => line.trim()),
      );
      const lostLine = textOf(before)
        .split('\n')
        .some((line) => line.trim() && !kept.has(line.trim()));
      return !after || lostLine ? [{ path, change: after ? 'edited' : 'removed' }] : [];
    }
    const edits = [...old].flatMap(([name, was]): EditedTest[] => {
      const is = now.get(name);
      if (is?.skipped && !was.skipped) return [{ path, name, change: 'skipped' }];
      if (was.isGroup || is?.text === was.text || arrived.has(was.text)) return [];
      return [{ path, name, change: is ? 'edited' : 'removed' }];
    });
    // These silence tests without touching them.
    const silences = (entry: PastEntry | undefined): boolean =>
      /\b(test|it|describe)\.only\(|^pytestmark.*\bskip/m.test(textOf(entry));
    return silences(after) && !silences(before) ? [...edits, { path, change: 'skipped' }] : edits;
  });
}
