import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';

/** UTF-16 always has a byte-order mark. */
export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'latin-1';

export interface DecodedText {
  /** Without its byte-order mark; line endings are as they were. */
  text: string;
  encoding: Encoding;
}

const BOM = '\ufeff';
/** As in git, a NUL this near the start marks a file as binary. */
const SNIFF_LENGTH = 8000;
const MAX_PLAIN_TEXT_BYTES = 4 * 1024 * 1024;

/** Undefined for binary data. `encodeText` gives back the very same bytes. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const decoded = decode(bytes);
  return decoded.text.slice(0, SNIFF_LENGTH).includes('\0') ? undefined : decoded;
}

function decode(bytes: Buffer): DecodedText {
  const mark = bytes.length >= 2 && bytes.length % 2 === 0 ? bytes.readUInt16BE() : undefined;
  if (mark === 0xfffe) return { text: bytes.toString('utf16le', 2), encoding: 'utf-16le' };
  if (mark === 0xfeff) return { text: Buffer.from(bytes).swap16().toString('utf16le', 2), encoding: 'utf-16be' };
  if (!isUtf8(bytes)) return { text: bytes.toString('latin1'), encoding: 'latin-1' };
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
      `The file is Latin-1, which cannot hold ${JSON.stringify(misfit)}. Use another character, or convert the file to UTF-8 first.`,
    );
  }
  if (!text.isWellFormed()) throw new CairnError('The text holds half of a surrogate pair. Send the whole character.');
  return Buffer.from(encoding === 'utf-8-bom' ? BOM + text : text);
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

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['bytes', 'KB', 'MB', 'GB'][power]}`;
}
