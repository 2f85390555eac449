/** The one place that knows how a user's text is stored: its encoding, byte-order mark and line endings. */

import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';
import { decodeWithStrays, encodeWithStrays, keepStrays } from './stray-bytes.ts';

/** UTF-16 always has a byte-order mark. `utf-8-strays` is UTF-8 but for a few bytes. */
export type Encoding = 'utf-8' | 'utf-8-strays' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'latin-1';

export interface DecodedText {
  /** Without its byte-order mark; line endings are as they were. */
  text: string;
  encoding: Encoding;
}

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const BOM = '\ufeff';
/** As in git, a NUL this near the start marks a file as binary. */
const SNIFF_LENGTH = 8000;
const MAX_PLAIN_TEXT_BYTES = 4 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
export const MAX_SCANNED_BYTES = 256 * 1024 * 1024;

/** Undefined for binary data. `encodeText` gives back the very same bytes. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const decoded = decode(bytes);
  return decoded.text.slice(0, SNIFF_LENGTH).includes('\0') ? undefined : decoded;
}

function decode(bytes: Buffer): DecodedText {
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE() : undefined;
  if (mark === 0xfffe) return { text: bytes.toString('utf16le', 2), encoding: 'utf-16le' };
  if (mark === 0xfeff) return { text: Buffer.from(bytes).swap16().toString('utf16le', 2), encoding: 'utf-16be' };
  if (!isUtf8(bytes)) {
    const text = decodeWithStrays(bytes);
    return text ? { text, encoding: 'utf-8-strays' } : { text: bytes.toString('latin1'), encoding: 'latin-1' };
  }
  const text = bytes.toString('utf8');
  return text.startsWith(BOM) ? { text: text.slice(1), encoding: 'utf-8-bom' } : { text, encoding: 'utf-8' };
}

/** Throws when the encoding cannot hold the text. */
export function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === 'utf-16le') return Buffer.from(BOM + text, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(BOM + text, 'utf16le').swap16();
  if (encoding === 'latin-1') {
    const misfit = /[^\0-\xff]/u.exec(text)?.[0];
    if (misfit === undefined) return Buffer.from(text, 'latin1');
    throw new CairnError(
      `The file is not valid UTF-8 and is taken as Latin-1, which cannot hold ${JSON.stringify(misfit)}. Use another character, or convert the file to UTF-8 first.`,
    );
  }
  if (!text.isWellFormed()) throw new CairnError('The text holds half of a surrogate pair. Send the whole character.');
  if (encoding === 'utf-8-strays') return encodeWithStrays(text);
  return Buffer.from(encoding === 'utf-8-bom' ? BOM + text : text);
}

/** What a model must know about a file whose text is not what it seems. */
export function encodingNote(encoding: Encoding): string | undefined {
  if (encoding === 'utf-8-strays')
    return 'The file is not valid UTF-8: \ufffd stands for each byte that does not fit. An edit keeps those bytes.';
  if (encoding !== 'latin-1') return undefined;
  return 'The file is not valid UTF-8. It is taken as Latin-1, so other scripts look wrong. An edit keeps its other bytes.';
}

/** Keeps a file's encoding, and CRLF if most of its lines end so. */
export function encodeLike(before: Buffer, content: string): Buffer {
  const { text, encoding } = decodeText(before) ?? { text: '', encoding: 'utf-8' };
  const endings = text.match(/\r?\n/g) ?? [];
  const mostlyCrlf = endings.filter((ending) => ending === '\r\n').length > endings.length / 2;
  const plain = encoding === 'utf-8' ? content : content.replace(/^\ufeff/, '');
  const body = encoding === 'utf-8-strays' ? (text.startsWith(BOM) ? BOM : '') + keepStrays(text, plain) : plain;
  return encodeText(mostlyCrlf ? body.replace(/\r?\n/g, '\r\n') : body, encoding);
}

/** A file's bytes with more text after them, in its encoding and with its line endings. */
export function appendText(before: Buffer | undefined, addition: (text: string) => string): Buffer {
  const { text = '', encoding = 'utf-8' } = (before && decodeText(before)) ?? {};
  return encodeText(text + addition(toLf(text)).replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'), encoding);
}

export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/** Leaves out the start and end that do not change, so that they keep their own line endings. */
function narrow(flat: string, { start, end, text }: Splice): Splice {
  const shortest = Math.min(end - start, text.length);
  let head = 0;
  while (head < shortest && flat[start + head] === text[head]) head += 1;
  let tail = 0;
  while (tail < shortest - head && flat[end - 1 - tail] === text.at(-1 - tail)) tail += 1;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}

/** Changes a text and keeps its line endings. The splices are in order, and are placed in `toLf(text)`. */
export function applySplices(text: string, splices: Splice[]): string {
  const flat = toLf(text);
  let skipped = 0;
  let nextCrlf = text.indexOf('\r\n');
  const locate = (position: number): number => {
    for (; nextCrlf >= 0 && nextCrlf < position + skipped; skipped += 1) nextCrlf = text.indexOf('\r\n', nextCrlf + 2);
    return position + skipped;
  };
  const lastNewline = text.lastIndexOf('\n');
  let newline = -1;
  let result = '';
  let copied = 0;
  for (const splice of splices.map((whole) => narrow(flat, whole))) {
    const [start, end] = [locate(splice.start), locate(splice.end)];
    if (newline < end) newline = end > lastNewline ? lastNewline : text.indexOf('\n', end);
    const local = text[newline - 1] === '\r' ? '\r\n' : '\n';
    result += text.slice(copied, start) + withEndings(splice.text, text.slice(start, end), local);
    copied = end;
  }
  return result + text.slice(copied);
}

/** Each new line ends as the one that it replaces did, and any further ones with `local`. */
function withEndings(added: string, replaced: string, local: string): string {
  if (!added.includes('\n')) return added;
  const endings = replaced.match(/\r?\n/g) ?? [];
  let used = 0;
  return added.replace(/\n/g, () => endings[used++] ?? local);
}

/**
 * A file that a person wrote, with no byte-order mark and LF endings; undefined when it is missing.
 * Throws a `CairnError` if it is unreadable, binary, too large or no regular file.
 */
export function readPlainText(file: string, maxBytes: number = MAX_PLAIN_TEXT_BYTES): string | undefined {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > maxBytes) throw new Error(`it is larger than ${formatSize(maxBytes)}`);
    const decoded = decodeText(fs.readFileSync(file));
    if (!decoded) throw new Error('it is not text. Save it as UTF-8');
    return decoded.text.replace(/\r\n?/g, '\n');
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new CairnError(`Cannot read ${file}: ${code === 'EACCES' ? 'permission denied' : messageOf(error)}.`);
  }
}

/** Enough to tell the encoding, ending between characters so that UTF-8 stays valid. */
export function readStart(file: string): Buffer {
  const bytes = Buffer.alloc(CHUNK_BYTES);
  const descriptor = fs.openSync(file, 'r');
  try {
    fs.readSync(descriptor, bytes);
  } finally {
    fs.closeSync(descriptor);
  }
  if (bytes.readUInt8() >= 0xfe) return bytes;
  const lastStart = bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return bytes.subarray(0, lastStart);
}

/** A file that is too large to hold, in pieces. */
export async function* streamText(file: string, encoding: Encoding, signal?: AbortSignal): AsyncGenerator<string> {
  const decoder = encoding === 'latin-1' ? undefined : new TextDecoder(encoding.replace(/-(bom|strays)/, ''));
  const stream = fs.createReadStream(file, { highWaterMark: CHUNK_BYTES, signal });
  for await (const chunk of stream) {
    if (stream.bytesRead > MAX_SCANNED_BYTES) {
      throw new CairnError(`That line is over ${formatSize(MAX_SCANNED_BYTES)} into the file. Use search, or tail.`);
    }
    yield decoder ? decoder.decode(chunk, { stream: true }) : chunk.toString('latin1');
  }
}

/** Cuts files into lines and puts them together again without decoding them, so that no byte can be lost. */
export interface RawLines {
  newline: string;
  split(file: Buffer): string[];
  join(lines: string[]): Buffer;
}

/** One way that suits all these versions of a file. Undefined when one of them is not text. */
export function rawLinesFor(files: Buffer[]): RawLines | undefined {
  const marked = (mark: number): boolean =>
    files.every((file) => file.length >= 2 && file.length % 2 === 0 && file.readUInt16BE() === mark);
  const wide = marked(0xfffe) || marked(0xfeff);
  if (!wide && files.some((file) => file.includes(0))) return undefined;
  const [units, newline] = [wide ? 'utf16le' : 'latin1', marked(0xfeff) ? '\u0a00' : '\n'] as const;
  const line = new RegExp(`[^${newline}]*${newline}|[^${newline}]+`, 'g');
  return {
    newline,
    split: (file) => file.toString(units).match(line) ?? [],
    join: (lines) => Buffer.from(lines.join(''), units),
  };
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['bytes', 'KB', 'MB', 'GB'][power]}`;
}
