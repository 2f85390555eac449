import { plural, shorten, someOf } from '../../protocol/wording.ts';
import { type ImportItem, isLeftOut } from './item.ts';

const KINDS: Record<ImportItem['kind'], string> = {
  instructions: 'Instructions',
  rule: 'Rules',
  hook: 'Hook',
  server: 'MCP servers',
  skill: 'Skills',
  command: 'Commands',
  sessions: 'Sessions',
  other: 'Other',
};
const MAX_LABEL = 200;

/** Items of one kind, from one file, that fare alike. */
export interface ImportLine extends Pick<ImportItem, 'kind' | 'scope' | 'status'> {
  label: string;
  text: string;
}

function groupsOf(items: ImportItem[]): ImportItem[][] {
  const groups = new Map<string, ImportItem[]>();
  for (const item of items) {
    const { kind, scope, path, what, status, reason } = item;
    // A hook runs a command, so each is shown.
    const apart = kind === 'hook' ? [path, what] : what ? [path] : [];
    const key = JSON.stringify(status === 'in use' ? [status] : [kind, scope, status, reason, apart]);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups.values()];
}

/** The instruction files of a folder of rules go by the folder. */
function pathsOf(items: ImportItem[]): string[] {
  const folderOf = ({ kind, path }: ImportItem): string =>
    (kind === 'instructions' && /^(.*?\.\w+\/(?:rules|instructions|steering))\//.exec(path)?.[1]) || path;
  const names = items.map((item) => {
    const count = items.filter((other) => other.path !== item.path && folderOf(other) === folderOf(item)).length + 1;
    if (item.kind === 'sessions') return `${item.what} from ${item.path}`;
    return count > 1 ? `${folderOf(item)} (${count} files)` : item.path;
  });
  return [...new Set(names)];
}

function lineOf(group: ImportItem[]): ImportLine[] {
  const [first] = group;
  if (!first) return [];
  const { kind, scope, status, path, reason } = first;
  const oneLine = (text: string): string => shorten(text.replace(/\s+/g, ' '), MAX_LABEL);
  if (status === 'in use') {
    const names = group.map((item) => (item.what ? `the ${item.what} of ${item.path}` : item.path));
    return [{ kind, scope, status, label: 'In use', text: names.join(', ') }];
  }
  const named = someOf((first.what ? group.map(({ what = '' }) => what) : pathsOf(group)).map(oneLine), {
    most: kind === 'rule' ? 3 : 8,
  });
  const text = `${named}${first.what ? ` (${path})` : ''}${reason ? `. ${reason}` : ''}`;
  return [{ kind, scope, status, label: scope === 'user' ? `${KINDS[kind]} (mine)` : KINDS[kind], text }];
}

/** What can be brought over, then what cannot, then what needs nothing. */
export function linesOf(items: ImportItem[]): ImportLine[] {
  const order: Array<ImportItem['status']> = ['waiting', 'failed', 'skipped', 'in use'];
  return order.flatMap((status) => groupsOf(items.filter((item) => item.status === status)).flatMap(lineOf));
}

/** The command that brings an item over. */
export function commandFor({ kind, scope }: Pick<ImportItem, 'kind' | 'scope'>): string {
  return kind === 'sessions' ? 'cairn sessions import' : scope === 'user' ? 'cairn import --yes' : 'cairn import';
}

/** One line that names the files of what is not applied. Undefined when all is. */
export function noticeOf(items: ImportItem[]): string | undefined {
  const byRemedy = new Map<string, ImportItem[]>();
  for (const item of items.filter(isLeftOut)) {
    const remedy =
      item.status === 'waiting' ? `"${commandFor(item)}" brings over` : '"cairn doctor" says why it cannot use all of';
    byRemedy.set(remedy, [...(byRemedy.get(remedy) ?? []), item]);
  }
  const parts = [...byRemedy].map(([remedy, group]) => `${remedy} ${someOf(pathsOf(group), { most: 12 })}.`);
  return parts.length ? `Other agents have things here that Cairn does not apply. ${parts.join(' ')}` : undefined;
}

/** What an import has done, in a sentence. */
export function summaryOf(items: ImportItem[], sessions: number): string {
  const count = (kind: ImportItem['kind']): number =>
    items.filter((item) => item.kind === kind && (item.status === 'added' || item.status === 'updated')).length;
  const counts: Array<[number, string]> = [
    [count('instructions'), 'instruction file'],
    [count('rule'), 'rule'],
    [count('hook'), 'hook'],
    [count('server'), 'MCP server'],
    [sessions, 'session'],
  ];
  const parts = counts.filter(([number]) => number > 0).map(([number, noun]) => plural(number, noun));
  return parts.length ? `Imported ${parts.join(', ')}.` : 'Nothing was imported.';
}
