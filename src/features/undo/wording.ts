import { formatSize } from '../../platform/fs/encoding.ts';
import { isWithin } from '../../platform/fs/paths.ts';
import { someOf } from '../../protocol/wording.ts';
import type { Unseen } from './store/log.ts';
import type { Gap, GapReason, Limits } from './store/version.ts';

export const IN_THE_BACKGROUND = 'what it changes in the background';

/** Relative to the workspace when inside it. Unlike `Workspace.relative`, it follows no link. */
export function nameOf(root: string, path: string): string {
  return isWithin(root, path) ? path.slice(root === '/' ? 1 : root.length + 1) || '.' : path;
}

export function explain(why: GapReason, limits: Limits): string {
  const reasons: Record<GapReason, string> = {
    ignored: 'ignored',
    large: `over ${formatSize(limits.fileBytes)}`,
    budget: 'past the undo budget',
    unreadable: 'unreadable',
    special: 'not a regular file',
    git: 'git’s own data',
    'moved-in': 'moved in from a place that is not covered',
  };
  return reasons[why];
}

/** Such as "big.iso (over 20 MB); dist/, node_modules/ (ignored)". */
export function describeGaps(gaps: readonly Gap[], root: string, limits: Limits): string {
  const names = new Map<GapReason, string[]>();
  for (const { path, why, folder } of gaps) {
    const group = names.get(why) ?? [];
    group.push(`${nameOf(root, path)}${folder ? '/' : ''}`);
    names.set(why, group);
  }
  return [...names].map(([why, group]) => `${someOf(group)} (${explain(why, limits)})`).join('; ');
}

export function describeUnseen(turns: readonly Unseen[]): string {
  const calls = someOf(turns.map(({ title, label }) => `${title} (${label})`).reverse());
  return turns.length > 0 ? `Undo saw no change from ${calls}, so whatever that did stays.` : '';
}

/** Joins lists such as `describeGaps` makes, saying each part once and none that is in `said`. */
export function listed(lists: readonly string[], said: string = ''): string {
  const parts = new Set(lists.flatMap((list) => list.split('; ')));
  for (const part of ['', ...said.split('; ')]) parts.delete(part);
  return [...parts].join('; ');
}

/** A name may be quoted as in JSON, which is how the picker passes any name whole. */
export function unquoted(text: string): string {
  try {
    return text.startsWith('"') ? String(JSON.parse(text)) : text;
  } catch {
    return text;
  }
}
