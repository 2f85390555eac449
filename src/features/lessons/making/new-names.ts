import path from 'node:path';
import { isCodeFile, isTestFile } from '../../test-results/index.ts';
import { type FileSet, stampOf, textOf } from '../file-set.ts';

const WORD = /[A-Za-z_$][\w$]*/g;
const COMMENT = /\/\*[\s\S]*?\*\/|(^|\s)(\/\/|# ).*/g;
/** Declarations, members, options and flags. */
const DEFINED =
  /\b(?:function\*?|class|def|fn|func(?: \(.*?\))?|const|let|var|type|struct|enum|interface) +([\w$]+)|\.([\w$]+) *=[^=>]|([\w$]+)\??: |^\s*(?:(?:static|async|get|set) +)*([\w$]+)(?:\([^()]*\)(?::.*)? *\{$| = )|\b(?:options?|opts)\??\.([\w$]+)|--([a-z]\w+)/gm;
const USED = /\.([\w$]+)|([\w$]+)(?=\(|: |=[^=>])|--([a-z]\w+)/g;
const IMPORT = /^.*\b(import|require|use)\b.*$/gm;
const DECLARED = /\b(?:function|class|def|fn|func|const|let|var) +([\w$]+)(?! *= *(?:require|await import))/g;
const KEYWORDS = new Set(['for', 'while', 'switch', 'catch', 'function', 'constructor', 'else', 'exports', 'default']);

const wordsIn = (text: string): string[] => text.match(WORD) ?? [];
const found = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].flatMap((match) => match.slice(1).filter(Boolean));

/** What the changed tests take from the changed code, by a name that appears nowhere at the start. A guess from the text. */
export function newNamesIn(starter: FileSet, answer: FileSet): string[] {
  const changed = [...answer].filter(
    ([name, entry]) => entry.kind === 'file' && stampOf(entry) !== stampOf(starter.get(name)),
  );
  const textsOf = (kind: (file: string) => boolean): string =>
    changed.flatMap(([name, entry]) => (kind(name) ? textOf(entry).replace(COMMENT, '') : [])).join('\n');
  const tests = textsOf(isTestFile);
  const files = changed
    .filter(([name]) => isCodeFile(name) && !starter.has(name))
    .map(([name]) => path.parse(name).name);
  const imports = tests.match(IMPORT)?.join('\n') ?? '';
  const [used, own] = [new Set([...found(tests, USED), ...wordsIn(imports)]), new Set(found(tests, DECLARED))];
  const names = new Set([
    ...found(textsOf(isCodeFile), DEFINED).filter((name) => used.has(name) && !own.has(name)),
    ...files.filter((stem) => imports.split(/[^\w$-]+/).includes(stem)),
  ]);
  for (const [name, entry] of starter)
    if (names.size > 0) for (const word of wordsIn(`${name} ${textOf(entry)}`)) names.delete(word);
  return [...names].filter((name) => name.length > 2 && !KEYWORDS.has(name)).sort();
}
