import { load } from 'js-yaml';
import { CairnError } from '../../protocol/errors.ts';
import { isObject, type JsonObject } from '../../protocol/json.ts';
import { oneLine } from '../../protocol/wording.ts';

export interface FrontMatter {
  fields: JsonObject;
  body: string;
}

interface FrontMatterOptions {
  /** Fields that hold text, as `description` does. YAML would drop the `!` of `! grep x`, and the end of `see #4`. */
  asWritten?: readonly string[];
  /** Fields that restrict something. When one is written but cannot be read, this throws rather than leave it out. */
  mustRead?: readonly string[];
}

const FIELD_START = /^(?=["']?[\w-]+["']? *:(?:\s|$))/m;
const FIELD = /^["']?([\w-]+)["']? *:(.*)$/s;
/** Wholly quoted, or nothing; each may have a comment after it. */
const QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|null|~|)\s*(?:(?<!\S)#(?: .*)?)?$/;
const BLOCK_START = /^ *[>|][\d+-]*(?: +#.*| *)\n/;

function parseYaml(text: string): JsonObject | undefined {
  try {
    // A few nested aliases can stand for gigabytes.
    const value = load(text, { json: true, maxAliases: 10 });
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function folded(value: string): string {
  const lines = value.split('\n').filter((line, index) => index === 0 || !/^\s*(#|$)/.test(line));
  return lines
    .map((line) => line.trim())
    .join(' ')
    .trim();
}

/** The field with its value in quotes, so that YAML takes it for text. */
function quoteValue(field: string): string {
  const [, key, value = ''] = FIELD.exec(field) ?? [];
  return key ? `${key}: ${JSON.stringify(folded(value.replace(BLOCK_START, '\n')))}\n` : '';
}

/** People write values that YAML rejects, such as `globs: *.py`. Such a value is text, and spoils no other field. */
function parseFields(head: string, textKeys: readonly string[]): JsonObject {
  const indent = /^ *(?=[^\s#])/m.exec(head)?.[0] ?? '';
  const lines = head.split('\n').map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const fields = lines
    .join('\n')
    .split(FIELD_START)
    .map((field) => {
      const [, key = '', value = ''] = FIELD.exec(field) ?? [];
      const isBareText = textKeys.includes(key) && !BLOCK_START.test(value) && !QUOTED.test(folded(value));
      return isBareText ? quoteValue(field) : field;
    });
  const entriesOf = (field: string): Array<[string, unknown]> =>
    Object.entries(parseYaml(field) ?? parseYaml(quoteValue(field)) ?? {});
  return parseYaml(fields.join('')) ?? Object.fromEntries(fields.flatMap(entriesOf));
}

/** Splits a Markdown file as `readPlainText` gives it. A file with no front matter is all body. */
export function parseFrontMatter(
  text: string,
  { asWritten = [], mustRead = [] }: FrontMatterOptions = {},
): FrontMatter {
  const [whole = '', head = ''] = /\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|$)/msy.exec(text) ?? [];
  const fields = parseFields(head, ['description', ...asWritten]);
  const meant = whole || !/^\s*---/.test(text) ? head : text;
  const lost = mustRead.find(
    (key) => !(key in fields) && new RegExp(`^[ \\t]*["']?${key}["']? *[:=]`, 'm').test(meant),
  );
  if (lost && !parseYaml(head))
    throw new CairnError(`Its "${lost}" cannot be read. Write the front matter as YAML, between two --- lines`);
  // Prose between two horizontal rules has no field.
  const isProse = Object.keys(fields).length === 0 && /^[^#\s]/m.test(head);
  return { fields, body: text.slice(isProse ? 0 : whole.length).trim() };
}

/** A list written either as YAML or as words between commas. */
export function listOf(value: unknown): string[] | undefined {
  if (Array.isArray(value)) return value.map(String);
  if (typeof value !== 'string') return undefined;
  return value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The `description` field on one line, or else the first line of the body. */
export function descriptionOf({ fields: { description }, body }: FrontMatter): string {
  const stated = typeof description === 'string' ? description.trim() : '';
  const text = stated || (/^[^#\s].*/m.exec(body) ?? /[^#\s].*/.exec(body))?.[0];
  return oneLine(text ?? '');
}
