import { isObject, parseJson } from '../../protocol/json.ts';

const FENCE = /^```(?:json)?\s*|\s*```$/g;
const PATCH = /^\*\*\* Begin Patch\b[\s\S]*\*\*\* End Patch$/;
/** An escape, a quote, a control character, or a comma that ends a list. */
const TOKEN = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])?|"|[\0-\x1f]|,(?=\s{0,200}[}\]])/g;

/**
 * A call's arguments with the slips that have only one reading put right: a lone backslash, a raw line break in a
 * string, a comma too many, a code fence. It never closes a string or a bracket, so what was cut off stays unreadable.
 */
export function mendJson(written: string): string {
  if (parseJson(written) !== undefined) return written;
  const text = written.trim().replace(FENCE, '');
  if (PATCH.test(text)) return JSON.stringify({ input: text });
  let inString = false;
  const mended = text.replace(TOKEN, (token) => {
    if (token === '"') inString = !inString;
    if (token === ',') return inString ? token : '';
    if (!inString || token === '"') return token;
    // Whoever writes a bare \d means a pattern by \b too, and no backspace.
    if (token === '\\' || token === '\\b' || token === '\\f') return `\\${token}`;
    return token.length === 1 ? JSON.stringify(token).slice(1, -1) : token;
  });
  return isObject(parseJson(mended)) ? mended : written;
}
