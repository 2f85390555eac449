import fs from 'node:fs';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { visibleNamesIn } from '../../platform/fs/entries.ts';
import { saveFile } from '../../platform/fs/save.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { shorten } from '../../protocol/wording.ts';
import { lineOf, type Memory, type MemoryScope, type NewFact } from './store.ts';

const INDEX_FILE = 'MEMORY.md';
/** Far more than memory holds, so that a file that is merely too long is still imported as far as it fits. */
const MAX_IMPORTED_FACTS = 2000;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])(?:\s+|$)/;
const STAMP = /^\[(\d{4}-\d\d-\d\d)(?:[\sT](\d\d:\d\d)[^\]]*)?\]\s*/;

export function indexFileText(memory: Memory, scope: MemoryScope): string {
  return `# ${scope === 'global' ? 'Global' : 'Project'} memory\n\n${memory
    .facts(scope)
    .map((fact) => `${lineOf(fact)}\n`)
    .join('')}`;
}

/** One fact a line, with or without a bullet and a time. An indented line with no bullet goes on from the last. */
export function parseIndexFile(text: string): NewFact[] {
  const lines = stripVTControlCharacters(text)
    .replace(/^[ \t]*<!--(?:(?!<!--).)*?-->/gms, '')
    .replace(/(?<=\S) *\n[ \t]+(?![-*+•\s]|\d+[.)])/g, ' ')
    .split('\n');
  return lines.flatMap((line) => {
    const bare = line.replace(BULLET, '').trim();
    const [stamp = '', day, time] = STAMP.exec(bare) ?? [];
    if (/^#+(\s|$)|^[-=*_]{3,}\s*$/.test(line) || bare === stamp) return [];
    return { text: bare.slice(stamp.length), noted: day && [day, time].join(' ').trim() };
  });
}

/** Applies what the user changed between two texts, so that a fact saved meanwhile stays. All or nothing. */
export function applyEdit(
  memory: Memory,
  scope: MemoryScope,
  before: string,
  after: string,
): { added: number; removed: number } {
  const [old, edited] = [parseIndexFile(before), parseIndexFile(after)];
  const has = (facts: NewFact[], { text }: NewFact): boolean => facts.some((fact) => fact.text === text);
  return memory.atOnce(() => {
    const gone = memory.facts(scope).filter((fact) => has(old, fact) && !has(edited, fact));
    for (const fact of gone) memory.remove(fact);
    const added = edited.filter((fact) => !has(old, fact) && memory.add(scope, { text: fact.text }));
    return { added: added.length, removed: gone.length };
  });
}

/** Returns the files' names. Unless `overwrite`, it writes nothing if a file holds a line that would be lost. */
export function exportMemory(memory: Memory, scope: MemoryScope, folder: string, overwrite: boolean): string[] {
  const files = [
    { name: INDEX_FILE, text: indexFileText(memory, scope) },
    ...memory.topics(scope).map((topic) => ({ name: `${topic}.md`, text: `${memory.notes(scope, topic)}\n` })),
  ].map((file) => ({ ...file, at: path.join(folder, file.name) }));
  for (const { at, text } of overwrite ? [] : files)
    if (
      readPlainText(at)
        ?.split('\n')
        .some((line) => !text.includes(line.trim()))
    )
      throw new CairnError(`${at} holds lines that are not in memory. Import it first, or add --yes to replace it.`);
  try {
    for (const { at, text } of files)
      saveFile(at, fs.existsSync(at) ? fs.readFileSync(at) : undefined, Buffer.from(text));
  } catch (error) {
    throw new CairnError(`Cannot write in ${folder} (${messageOf(error)}). Name a folder that you can write in.`);
  }
  return files.map(({ name }) => name);
}

export interface MemoryImport {
  facts: number;
  topics: number;
  /** Facts and topics that were there already. */
  known: number;
  /** Each one that was left out, with the reason. */
  problems: string[];
}

/** Takes a folder, whose other Markdown files are topics, or one file of facts. */
export function importMemory(memory: Memory, scope: MemoryScope, source: string): MemoryImport {
  const names = visibleNamesIn(source);
  const indexName = names.find((name) => name.toLowerCase() === INDEX_FILE.toLowerCase());
  const isFolder = fs.existsSync(source) && fs.statSync(source).isDirectory();
  const text = readPlainText(isFolder ? path.join(source, indexName ?? INDEX_FILE) : source);
  if (text === undefined)
    throw new CairnError(`There is no ${INDEX_FILE} at ${source}. Name the folder that holds it.`);
  const facts = parseIndexFile(parseFrontMatter(text).body);
  if (facts.length > MAX_IMPORTED_FACTS)
    throw new CairnError(
      `${source} has over ${MAX_IMPORTED_FACTS} facts, so none was imported. Keep those that matter.`,
    );
  const result: MemoryImport = { facts: 0, topics: 0, known: 0, problems: [] };

  function take(kind: 'facts' | 'topics', label: string, add: () => boolean): void {
    try {
      result[add() ? kind : 'known']++;
    } catch (error) {
      result.problems.push(`"${shorten(label, 40)}": ${messageOf(error)}`);
    }
  }

  for (const fact of facts) take('facts', fact.text, () => memory.add(scope, fact));
  for (const name of names.filter((other) => other !== indexName && /\.md$/i.test(other)))
    take('topics', name, () => {
      const file = path.join(source, name);
      if (fs.lstatSync(file).isSymbolicLink()) throw new CairnError('It is a link. Copy the file in.');
      return memory.addNotes(scope, name, readPlainText(file) ?? '');
    });
  return result;
}
