import type { FileDiff } from '../../protocol/display.ts';
import type { Remark } from './api.ts';
import { quoteOf, sideOf } from './pins.ts';

const BLOCK_START = /\n\s*\n|\n(?=(?:[-*+]|\d+[.)]|#+) )/;
const LINE_AFTER_PATH = /[`*]*(?::|#L|,? \(?lines? )L?(\d+)(?:[-–]L?\d+)?/y;

/** Every name by which a review may mean a file: its path, and its last part if no other file has that. */
function namesOf(files: readonly FileDiff[]): Array<[string, FileDiff]> {
  const byName = new Map<string, FileDiff | undefined>();
  for (const file of files) {
    const name = file.path.slice(file.path.lastIndexOf('/') + 1);
    byName.set(name, byName.has(name) ? undefined : file);
  }
  for (const file of files) byName.set(file.path, file);
  return [...byName].flatMap(([name, file]) => (name && file ? [[name, file]] : []));
}

interface Mention {
  file: FileDiff;
  line: number;
  start: number;
  end: number;
}

function firstMention(text: string, names: Array<[string, FileDiff]>): Mention | undefined {
  const mentions: Mention[] = [];
  for (const [name, file] of names)
    for (let start = text.indexOf(name); start >= 0; start = text.indexOf(name, start + 1)) {
      LINE_AFTER_PATH.lastIndex = start + name.length;
      const line = LINE_AFTER_PATH.exec(text)?.[1];
      const partOfAnother = /[\w./-]$/.test(text.slice(0, start).replace(/(^|\W)\.\/$/, '$1'));
      if (line && !partOfAnother) mentions.push({ file, line: Number(line), start, end: LINE_AFTER_PATH.lastIndex });
    }
  return mentions.sort((a, b) => a.start - b.start)[0];
}

/** The points of a review that name a line of a changed file, each at the first such line. */
export function findingsIn(review: string, files: readonly FileDiff[]): Array<Omit<Remark, 'id'>> {
  const names = namesOf(files);
  const summary = /^#+ What changed\b.*?(?=^#+ |$(?!\n))/ims;
  return review
    .replace(summary, '')
    .split(BLOCK_START)
    .flatMap((block) => {
      const point = block
        .replace(/^#+ .*/, '')
        .trim()
        .replace(/^(?:[-*+]|\d+[.)]) /, '')
        .replace(/\s+/g, ' ');
      const mention = firstMention(point, names);
      if (!mention) return [];
      const { file, line, start, end } = mention;
      const leads = /^[`*[(./]*$/.test(point.slice(0, start));
      const text = ((leads && point.slice(end).replace(/^[`*\])]*[\s:,—–-]*(?:\*\* )?/, '')) || point).replaceAll(
        '**',
        '',
      );
      const removed = file.status === 'deleted';
      return { kind: 'finding', path: file.path, line, removed, text, quote: quoteOf(sideOf(file, removed), { line }) };
    });
}
