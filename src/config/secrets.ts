export const MASK = '[masked key]';

/** Local servers take stand-ins such as "none" or "ollama", which must not be masked out of ordinary text. */
function looksSecret(value: string): boolean {
  return value.length >= 20 || (value.length >= 8 && /\d/.test(value));
}

/** The start of a terminal's code, raw or as JSON spells it. */
const ESCAPE = String.raw`(?:\x1b|\\u001b)`;
const CODE = String.raw`${ESCAPE}(?:\[[\d;:?]*[A-Za-z]|\(B)`;
const HAS_CODES = new RegExp(ESCAPE);
/** A code, one that a stream has yet to finish, or else a character that shows. */
const PIECES = new RegExp(String.raw`${CODE}|${ESCAPE}[[(]?[\d;:?]*$|([^])`, 'g');
/** Room for a colour of its own around each character of a key. */
const MOST_CODE_LENGTH = 40;

/** A key with any colour codes between its characters, as `grep --color` prints it. */
function colouredPattern(key: string): RegExp {
  const characters = [...key].map((character) => character.replace(/[$()*+.?[\\\]^{|}]/, '\\$&'));
  return new RegExp(characters.join(`(?:${CODE})*`), 'g');
}

export function maskKeys(text: string, keys: readonly string[]): string {
  const secrets = keys.filter(looksSecret);
  const coloured = secrets.length > 0 && HAS_CODES.test(text);
  return secrets.reduce((masked, key) => masked.replaceAll(coloured ? colouredPattern(key) : key, MASK), text);
}

/** The longest ending of a text that may be the start of a key: its length, and how many of its characters show. */
function openEnding(text: string, keys: readonly string[]): { length: number; visible: number } {
  const tail = text.slice(-MOST_CODE_LENGTH * Math.max(1, ...keys.map((key) => key.length)));
  const pieces = HAS_CODES.test(tail) ? [...tail.matchAll(PIECES)].filter(([, shows]) => shows) : undefined;
  const plain = pieces?.map(([shows]) => shows).join('') ?? tail;
  let visible = 0;
  for (const key of keys)
    for (let length = key.length - 1; length > visible; length--)
      if (plain.endsWith(key.slice(0, length))) visible = length;
  return { visible, length: pieces && visible ? tail.length - (pieces.at(-visible)?.index ?? 0) : visible };
}

/** Masks every string in JSON data. Data that holds no key comes back as it is. */
export function maskDeep<Data>(data: Data, keys: readonly string[]): Data {
  if (!keys.some(looksSecret)) return data;
  const json = JSON.stringify(data);
  const spelt = keys.filter(looksSecret).map((key) => JSON.stringify(key).slice(1, -1));
  if (maskKeys(json, spelt) === json) return data;
  return JSON.parse(json, (_, value: unknown) => (typeof value === 'string' ? maskKeys(value, keys) : value));
}

/**
 * Masks text that arrives in pieces, holding back an ending that may be the start of a key, until the `last` piece.
 * An ending of up to `lead` characters is let through, so that ordinary words are never kept waiting.
 */
export function streamMasker(keys: readonly string[], lead = 0): (piece: string, last?: boolean) => string {
  const secrets = keys.filter(looksSecret);
  let open = '';
  let shown = '';
  return (piece, last = false) => {
    const text = maskKeys(open + piece, secrets);
    const { length: keep, visible } = openEnding(text, last ? [] : secrets);
    const from = text.startsWith(shown) ? shown.length : 0;
    const to = Math.max(from, visible > lead ? text.length - keep : text.length);
    open = text.slice(text.length - keep);
    shown = text.slice(text.length - keep, to);
    return text.slice(from, to);
  };
}

/** Settings as they may be shown: every value under `headers` or `env` is masked, as are the known keys. */
export function maskSettings(settings: object, keys: readonly string[]): unknown {
  const hide = (name: string, value: unknown): unknown =>
    (name === 'headers' || name === 'env') && typeof value === 'object' && value !== null
      ? Object.fromEntries(Object.keys(value).map((key) => [key, MASK]))
      : value;
  return JSON.parse(JSON.stringify(maskDeep(settings, keys), hide));
}
