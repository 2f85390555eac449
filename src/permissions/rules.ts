import { UsageError } from '../protocol/errors.ts';

export interface Rule {
  /** As the user wrote it, with its file if that is another agent's. */
  text: string;
  kind: 'bash' | 'read' | 'edit' | 'fetch' | 'tool';
  pattern: string;
  /** Paths that the pattern matches and the rule leaves alone. */
  except?: string[];
}

export interface Rules {
  allow: Rule[];
  deny: Rule[];
}

/** Claude Code's names for the same tools. */
const ALIASES = new Map([
  ['webfetch', 'fetch'],
  ['websearch', 'web_search'],
  ['multiedit', 'edit'],
  ['grep', 'search'],
  ['glob', 'list'],
  ['ls', 'list'],
  ['todowrite', 'todo'],
]);

const HOST = /^(\*|(\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d+)?$/;

const FORMS =
  'Write bash(npm test *), bash(an exact command), edit(src/**), read(.env*), fetch(example.com), ' +
  "fetch(*.example.com), a tool's name, mcp__server__tool or mcp__server__*.";

/** Throws a `UsageError` that shows the valid forms, unless the rule has one of them. */
export function checkRule(rule: string): void {
  parseRule(rule);
}

export function parseRule(text: string): Rule {
  const meaning = ruleMeaning(text.trim());
  if (!meaning) throw new UsageError(`${JSON.stringify(text)} is not a permission rule. ${FORMS}`);
  return { text, ...meaning };
}

/** Undefined when the text is not a rule. */
export function ruleMeaning(text: string): Omit<Rule, 'text'> | undefined {
  if (/^mcp__[\w.-]*\*?$/.test(text)) {
    const isWholeServer = !text.endsWith('*') && text.split('__').length === 2;
    return { kind: 'tool', pattern: isWholeServer ? `${text}__*` : text };
  }
  const [, written, argument] = /^(\w+)(?:\((.+)\))?$/s.exec(text) ?? [];
  if (!written || argument?.trim() === '') return undefined;
  const name = ALIASES.get(written.toLowerCase()) ?? written.toLowerCase();
  const pattern = argument?.trim() ?? '*';
  if (name === 'bash') return { kind: 'bash', pattern: pattern.replace(/:\*$/, ' *') };
  if (name === 'read' || name === 'edit') return { kind: name, pattern };
  if (name === 'write' && argument) return { kind: 'edit', pattern };
  if (name !== 'fetch') return argument ? undefined : { kind: 'tool', pattern: name };
  const host = pattern.toLowerCase().replace(/^domain:\s*/, '');
  return HOST.test(host) ? { kind: 'fetch', pattern: host } : undefined;
}

/** The literal pieces between a pattern's stars. `\*` is a plain star and `\\` a backslash. */
function piecesOf(pattern: string): string[] {
  const pieces = [''];
  for (const token of pattern.match(/\\[\\*]|./gs) ?? []) {
    if (token === '*') pieces.push('');
    else pieces[pieces.length - 1] += token.slice(-1);
  }
  return pieces;
}

export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...middle] = piecesOf(pattern);
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const piece of middle) {
    const at = text.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return text.slice(from).endsWith(last);
}

/** A trailing ` *` also matches no arguments. */
export function matchesCommand({ kind, pattern }: Rule, command: string): boolean {
  return kind === 'bash' && matchesWildcard(pattern, pattern.endsWith(' *') ? `${command} ` : command);
}

/** Only a rule that spells out the whole line, or that allows every command, vouches for all that is in it. */
export function coversWholeLine(rule: Rule, line: string): boolean {
  return (rule.pattern === '*' || piecesOf(rule.pattern).length === 1) && matchesCommand(rule, line.trim());
}

export function matchesUrl({ kind, pattern }: Rule, url: URL): boolean {
  const host = url.hostname.replace(/\.$/, '');
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  return kind === 'fetch' && matchesWildcard(pattern, /:\d+$/.test(pattern) ? `${host}:${port}` : host);
}

/** A rule for this command alone, or for it with any further arguments. */
export function commandRule(command: string, reach: 'exact' | 'prefix'): string {
  return `bash(${command.replace(/[\\*]/g, '\\$&')}${reach === 'prefix' ? ' *' : ''})`;
}
