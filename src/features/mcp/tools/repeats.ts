import { isDeepStrictEqual } from 'node:util';
import { isObject, parseJson } from '../../../protocol/json.ts';
import { shorten } from '../../../protocol/wording.ts';

/** A shorter text costs no more than a note in its place, and may be a list's item that really comes twice. */
const MIN_LENGTH = 20;
const QUOTED_LENGTH = 80;
const REPEATED = '[as above]';

/**
 * A result's text blocks, and then its structured content as JSON. The protocol asks servers to send that as text
 * too, and most wrap the text in a field instead, so whatever the blocks have said is left out.
 */
export function withoutRepeats(texts: string[], structured: unknown): string[] {
  const firstAt = new Map<string, number>();
  for (const [index, text] of texts.entries()) if (!firstAt.has(text.trim())) firstAt.set(text.trim(), index);
  const lines = texts.map((text, index) => {
    const first = firstAt.get(text.trim()) ?? index;
    if (first === index || text.length < MIN_LENGTH) return text;
    if (first === index - 1) return '[The same text again.]';
    return text.length > 2 * QUOTED_LENGTH ? `[Again, as above: ${shorten(text, QUOTED_LENGTH)}]` : text;
  });
  if (structured == null) return lines;

  const values = texts.map(parseJson);
  const isSaid = (value: unknown): boolean =>
    typeof value === 'string' ? firstAt.has(value.trim()) : values.some((said) => isDeepStrictEqual(said, value));
  const addsNothing = (value: unknown): boolean => {
    if (isSaid(value)) return true;
    if (Array.isArray(value)) return value.length === texts.length && value.length > 0 && value.every(addsNothing);
    if (!isObject(value)) return false;
    const fields = value.type === 'text' && 'text' in value ? [value.text] : Object.values(value);
    return fields.length === 1 && Object.keys(value).length <= 2 && addsNothing(fields[0]);
  };
  if (addsNothing(structured)) return lines;
  const abridge = (_: string, value: unknown): unknown =>
    isSaid(value) && JSON.stringify(value).length >= MIN_LENGTH ? REPEATED : value;
  return [...lines, JSON.stringify(structured, abridge)];
}
