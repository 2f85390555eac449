import { type Entry, textOf } from '../../protocol/messages.ts';

/** The second migration lays ids out so that a passage's session is known without a look-up. */
export const PLACES = 2 ** 20;

/** About 500 tokens of prose. Code and output take more, and can overflow a small embedding model's window. */
const PASSAGE_LENGTH = 2000;
const MAX_MESSAGE_LENGTH = 100_000;
const OUTPUT_LENGTH = 600;
/** What these look up is in other sessions, or in every one. */
const ECHOES = new Set(['recall', 'shell_history']);

function ends(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length / 2)}\n…\n${text.slice(-length / 2)}` : text;
}

/** What was said and done. Files that were read, reasoning and the harness's own notes are left out. */
function searchable(entry: Entry, mask: (text: string) => string): string {
  if (entry.role === 'user' || entry.role === 'assistant') return ends(mask(textOf(entry)), MAX_MESSAGE_LENGTH);
  if (entry.role !== 'tool' || ECHOES.has(entry.name)) return '';
  const output = entry.name === 'bash' && !entry.refused ? ends(mask(entry.text), OUTPUT_LENGTH) : '';
  return `${entry.name} ${ends(mask(entry.subject ?? ''), OUTPUT_LENGTH)}\n${output}`;
}

function cut(text: string): string[] {
  const pieces: string[] = [];
  for (let from = 0; from < text.length; ) {
    const piece = text.slice(from, from + PASSAGE_LENGTH);
    const last = from + PASSAGE_LENGTH >= text.length;
    const gap = Math.max(...[' ', '\n', '。'].map((mark) => piece.lastIndexOf(mark)));
    const length = last || gap < PASSAGE_LENGTH / 2 ? piece.length : gap + 1;
    pieces.push(piece.slice(0, length).toWellFormed());
    from += length;
  }
  return pieces;
}

/** A passage is a prompt with what followed it, or a part of that. */
export function passagesOf(entries: Entry[], mask: (text: string) => string): string[] {
  const exchanges: string[][] = [[]];
  for (const entry of entries) {
    if (entry.role === 'user') exchanges.push([]);
    const text = searchable(entry, mask).replace(/\x1b\[[0-?]*[ -/]*[@-~]|[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '');
    if (text.trim()) exchanges.at(-1)?.push(text.trim());
  }
  return exchanges.flatMap((texts) => cut(texts.join('\n')));
}
