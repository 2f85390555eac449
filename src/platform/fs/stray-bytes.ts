/**
 * UTF-8 with a few bytes that are not. Each such byte is decoded to a private-use character of its own, so that the
 * text is well-formed and gives back the very same bytes.
 */

import { CairnError } from '../../protocol/errors.ts';

const STAND_IN_BASE = 0xf700;
const STAND_INS = /[\uf780-\uf7ff]/g;
const SHOWN = '\ufffd';
/** In bytes read as Latin-1: one valid sequence of several bytes, or else one byte that starts none. */
const NOT_ASCII =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
/** Enough to tell UTF-8 from another encoding or binary data, without going through all of a large file. */
const SAMPLED = 2000;

function isMostlyUtf8(raw: string): boolean {
  let [valid, stray] = [0, 0];
  for (const [found] of raw.matchAll(NOT_ASCII)) {
    if (found.length > 1) valid += 1;
    else stray += 1;
    if (valid + stray === SAMPLED) break;
  }
  return valid >= stray;
}

/** Undefined when the bytes are more likely in another encoding, or hold one of the stand-ins themselves. */
export function decodeWithStrays(bytes: Buffer): string | undefined {
  const raw = bytes.toString('latin1');
  if (!isMostlyUtf8(raw) || /\xef[\x9e\x9f][\x80-\xbf]/.test(raw)) return undefined;
  const standIn = (byte: string): string =>
    Buffer.from(String.fromCharCode(STAND_IN_BASE + byte.charCodeAt(0))).toString('latin1');
  const valid = raw.replace(NOT_ASCII, (found) => (found.length > 1 ? found : standIn(found)));
  return Buffer.from(valid, 'latin1').toString();
}

export function encodeWithStrays(text: string): Buffer {
  const parts = text.split(/([\uf780-\uf7ff])/);
  return Buffer.concat(
    parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) - STAND_IN_BASE) : Buffer.from(part))),
  );
}

/** The text as a model sees it, of the same length. */
export function showStrays(text: string): string {
  return text.replace(STAND_INS, SHOWN);
}

/** Makes each � in a model's `replacement` the byte that it was in `replaced`. Throws if that is in doubt. */
export function keepStrays(replaced: string, replacement: string): string {
  const originals = replaced.match(/[\uf780-\uf7ff\ufffd]/g) ?? [];
  const count = replacement.split(SHOWN).length - 1;
  if (count === 0 || originals.every((character) => character === SHOWN)) return replacement;
  if (count !== originals.length)
    throw new CairnError(
      `Each ${SHOWN} stands for a byte that is not UTF-8, and the new text has ${count} where the old has ${originals.length}. Use smaller edits that keep all of theirs, or none.`,
    );
  return replacement.replaceAll(SHOWN, () => originals.shift() ?? SHOWN);
}
