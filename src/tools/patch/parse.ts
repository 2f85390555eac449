import { toLf } from '../../platform/fs/encoding.ts';
import { CairnError } from '../../protocol/errors.ts';

/** One place in a file. Each line starts with a space, `-` or `+`. */
export interface Chunk {
  /** Lines to find first, each further down than the one before. */
  anchors: string[];
  lines: string[];
  atEnd?: boolean;
}

export type FilePatch =
  | { action: 'add'; path: string; content: string }
  | { action: 'delete'; path: string }
  | { action: 'update'; path: string; moveTo?: string; chunks: Chunk[] };

const MAX_FILES = 200;
const HEADER = /^\*\*\* (Add|Delete|Update) File: *(\S.*)$/;
const MOVE = '*** Move to:';
const LINE_NUMBERS = /^-\d+(,\d+)? \+\d+(,\d+)? @@/;

const malformed = (why: string): CairnError => new CairnError(`Nothing was changed. ${why}`);

/** The lines of a chunk as they are before the change, or after it. */
export function sideOf({ lines }: Chunk, side: 'before' | 'after'): string[] {
  return lines.filter((line) => line[0] !== (side === 'before' ? '+' : '-')).map((line) => line.slice(1));
}

/** The patch with the path of each file that it updates or deletes respelt. */
export function respellPaths(text: string, respell: (path: string) => string): string {
  return text.replace(/(?<=^\*\*\* (?:Delete|Update) File: *)\S(?:.*\S)?/gm, respell);
}

function chunksOf(path: string, body: string[]): Chunk[] {
  const chunks: Chunk[] = [];
  let chunk: Chunk | undefined;
  for (const line of body) {
    if (line === '' && (!chunk || chunk.atEnd)) continue;
    if (!chunk || (line.startsWith('@@') && chunk.lines.length)) {
      chunk = { anchors: [], lines: [] };
      chunks.push(chunk);
    }
    const anchor = line.slice(2).trim();
    if (line.startsWith('@@'))
      chunk.anchors.push(...(anchor && !LINE_NUMBERS.test(anchor) ? [anchor.replace(/ @@$/, '')] : []));
    else if (line.trim() === '*** End of File') chunk.atEnd = true;
    else if (/^([ +-]|$)/.test(line)) chunk.lines.push(line || ' ');
    else if (!line.startsWith('\\ No newline'))
      throw malformed(`In ${path}, this line starts with none of a space, - and +: ${line.slice(0, 200)}`);
  }
  return chunks.filter(({ lines }) => lines.length);
}

function filePatch(action: string, path: string, lines: string[]): FilePatch {
  const body = lines.slice(0, lines.findLastIndex((line) => line !== '') + 1);
  if (action === 'Delete') return { action: 'delete', path };
  if (action === 'Add') {
    const stray = body.find((line) => line && line[0] !== '+' && line.trim() !== '*** End of File');
    if (stray)
      throw malformed(`Each line of the new file ${path} must start with +. This one does not: ${stray.slice(0, 200)}`);
    const content = body.filter((line) => line[0] !== '*').map((line) => `${line.slice(1)}\n`);
    return { action: 'add', path, content: content.join('') };
  }
  const moveTo = body[0]?.startsWith(MOVE) ? body.shift()?.slice(MOVE.length).trim() : undefined;
  const chunks = chunksOf(path, body);
  if (!moveTo && !chunks.some((chunk) => chunk.lines.some((line) => line[0] !== ' ')))
    throw malformed(`The update of ${path} has no line that starts with - or +.`);
  return { action: 'update', path, moveTo, chunks };
}

/** Throws an error that tells the model what is wrong. What stands around the patch, such as a heredoc, is ignored. */
export function parsePatch(text: string): FilePatch[] {
  const all = toLf(text).split('\n');
  const begin = all.findIndex((line) => line.trim() === '*** Begin Patch');
  const end = all.findLastIndex((line) => line.trim() === '*** End Patch');
  if (begin < 0)
    throw malformed(
      'A patch starts with the line "*** Begin Patch", then "*** Update File: <path>". A unified diff is not taken.',
    );
  if (end < begin)
    throw malformed(
      'The patch has no line "*** End Patch", so it may have been cut off. Send it again, in smaller parts if it was long.',
    );
  const files: Array<[action: string, path: string, lines: string[]]> = [];
  for (const line of all.slice(begin + 1, end)) {
    const [, action, path] = HEADER.exec(line) ?? [];
    const current = files.at(-1);
    if (action && path) files.push([action, path.trim(), []]);
    else if (/^\*\*\* (Begin|End) Patch/.test(line)) continue;
    else if (current) current[2].push(line);
    else if (line.trim())
      throw malformed(
        `Expected "*** Add File:", "*** Update File:" or "*** Delete File:" and a path, not: ${line.slice(0, 200)}`,
      );
  }
  if (files.length === 0) throw malformed('The patch names no file.');
  if (files.length > MAX_FILES) throw malformed(`A patch takes at most ${MAX_FILES} files. Split it.`);
  return files.map((file) => filePatch(...file));
}
