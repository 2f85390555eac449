import { isObject, type JsonObject } from '../../protocol/json.ts';

export interface FrontMatter {
  fields: JsonObject;
  body: string;
}

interface Wanted {
  /** The only fields to read, so that no time goes on the others. */
  only?: readonly string[];
  /** Fields whose one-line value is text. YAML would drop the `!` of `! grep x`, and the end of `check "item #4"`. */
  asWritten?: readonly string[];
}

const ONE_LINE = /^ +(\S.*)(?:\n|$)(?!(?:\s*\n)?[ \t]+\S)/;
/** Wholly quoted, the start of a block, or nothing; each may have a remark after it. */
const MEANT_AS_YAML = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[>|][\d+-]*|null|~|)\s*(?:(?<!\S)#(?: .*)?)?$/;

function parseYaml(text: string): JsonObject | undefined {
  // Starting the parser takes about 20 ms, and most files never need it. `import()` would make every caller async.
  const { parse }: typeof import('yaml') = require('yaml');
  try {
    const value: unknown = parse(text, { logLevel: 'silent', uniqueKeys: false, strict: true, prettyErrors: false });
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** People write values that YAML rejects, such as `description: Use when: …`. Such a value is taken as text. */
function parseField(field: string, asWritten: readonly string[]): JsonObject {
  const [, key = '', value = ''] = /^([\w-]+):(.*)$/s.exec(field) ?? [];
  if (!key) return {};
  const [, written] = (asWritten.includes(key) && ONE_LINE.exec(value)) || [];
  if (written && !MEANT_AS_YAML.test(written)) return { [key]: written };
  const line = value.trim().replace(/\s+/g, (gap) => (gap.includes('\n') ? ' ' : gap));
  const text = key === 'description' ? line : line.replace(/^([^\s"']+) +# .*/, '$1');
  // Most values are plain words, which need no parser. This also keeps a ` #` in a sentence.
  if (/^[\p{L}]/u.test(value.replace(/^ +/, '')) && !/^(true|false|null)$/i.test(text)) return { [key]: text };
  if (!text) return { [key]: null };
  // A description is one line of prose, whatever YAML would make of its colons and brackets.
  if (key === 'description' && !/^["']/.test(text)) return { [key]: text.replace(/^[>|][\d+-]*(\s|$)/, '') };
  if (/^(true|false)$/i.test(text)) return { [key]: text.toLowerCase() === 'true' };
  if (/^("[^"\\]*"|'[^']*')$/.test(text)) return { [key]: text.slice(1, -1) };
  return parseYaml(field) ?? { [key]: text };
}

/** Splits a Markdown file, already decoded and with LF endings. A file with no front matter is all body. */
export function parseFrontMatter(text: string, { only, asWritten = [] }: Wanted = {}): FrontMatter {
  const [whole, head = ''] = /\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|$)/msy.exec(text) ?? [];
  // Prose between two horizontal rules has no field.
  const isProse = /^[^#\s]/m.test(head) && !/^[ \t]*["']?[\w-]+["']?\s*:/m.test(head);
  if (whole === undefined || isProse) return { fields: {}, body: text.trim() };
  const fields = head.replace(/^#.*\n/gm, '').split(/^(?=[\w-]+:(?:\s|$))/m);
  const wanted = fields.filter((field) => !only || only.some((key) => field.startsWith(`${key}:`)));
  const entries = wanted.flatMap((field) => Object.entries(parseField(field, asWritten)));
  return { fields: Object.fromEntries(entries), body: text.slice(whole.length).trim() };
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
  return (text ?? '').replace(/\s+/g, ' ').trim();
}
