import { sanitizeLine } from '../../text/sanitize.ts';
import type { Editor } from '../input/editor.ts';
import { type FileIndex, searchFiles } from './file-index.ts';
import { fuzzyFilter } from './fuzzy.ts';

export interface MenuCommand {
  /** Without the slash. */
  name: string;
  description: string;
  /** Its arguments: `<required>`, `[optional]`. */
  args?: string;
}

/** The `/command` or `@path` that the cursor is in. */
export interface Token {
  kind: 'command' | 'file';
  from: number;
  to: number;
  query: string;
}

export interface Suggestion {
  label: string;
  /** The characters of the label that matched. */
  indexes: readonly number[];
  args?: string;
  description?: string;
  /** What replaces the token. */
  completion: string;
  /** A command that needs no argument. */
  runnable?: boolean;
}

const LONGEST_TOKEN = 300;

export function tokenAt({ text, cursor }: Pick<Editor, 'text' | 'cursor'>): Token | undefined {
  const head = text.slice(Math.max(0, cursor - LONGEST_TOKEN), cursor);
  const to = cursor + (/^\S*/.exec(text.slice(cursor))?.[0].length ?? 0);
  if (head.length === cursor && /^\/[^\s/]*$/.test(head)) return { kind: 'command', from: 0, to, query: head.slice(1) };
  const mention = /(?<=^|[\s(])@(?:"([^"\n]*)|([^\s"]*))$/.exec(head);
  if (!mention || text.startsWith('!')) return undefined;
  return { kind: 'file', from: cursor - mention[0].length, to, query: mention[1] ?? mention[2] ?? '' };
}

export function suggestCommands(commands: readonly MenuCommand[], query: string): Suggestion[] {
  const rank = (name: string): number => (name === query ? 0 : name.startsWith(query) ? 1 : 2);
  return fuzzyFilter(query, commands, (command) => command.name)
    .sort((a, b) => rank(a.item.name) - rank(b.item.name))
    .map(({ item, indexes }) => ({
      label: `/${sanitizeLine(item.name)}`,
      indexes: indexes.map((index) => index + 1),
      args: sanitizeLine(item.args ?? ''),
      description: sanitizeLine(item.description),
      completion: `/${sanitizeLine(item.name)} `,
      runnable: !item.args?.startsWith('<'),
    }));
}

/** A folder is left open, so that the menu goes on into it. */
function mentionOf(path: string): string {
  const quote = /\s/.test(path) ? '"' : '';
  return path.endsWith('/') ? `@${quote}${path}` : `@${quote}${path}${quote} `;
}

export function suggestFiles(index: FileIndex, query: string): Suggestion[] {
  return searchFiles(index, query.replace(/^\.\//, ''))
    .filter(({ item }) => sanitizeLine(item) === item)
    .map(({ item, indexes }) => ({ label: item, indexes, completion: mentionOf(item) }));
}
