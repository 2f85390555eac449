import { basename } from 'node:path';
import { plural } from '../../../src/protocol/wording.ts';
import { type Outcome, type OutcomeSource, type SessionInfo, SOURCE_WORDS } from '../../../src/store/session-info.ts';
import { formatAge } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { spread } from '../components/dialog.tsx';

export interface SessionRow {
  info: SessionInfo;
  /** The lines of the fork tree that lead to it. */
  branch: string;
}

interface RowContext {
  width: number;
  theme: Theme;
  now: number;
  currentId: string;
  /** Name each session's folder, as a list of several projects must. */
  folders: boolean;
}

const DEEPEST_BRANCH = 12;
const TONES = { unlabeled: 'muted', green: 'success', red: 'error', abandoned: 'muted', error: 'warning' } as const;

/** Puts each fork under its parent, where that is listed. A family takes the place of its first member. */
export function forkTree(sessions: readonly SessionInfo[]): SessionRow[] {
  const byId = new Map(sessions.map((info) => [info.id, info]));
  const parentOf = (info: SessionInfo): SessionInfo | undefined => byId.get(info.parentId ?? '');
  const forks = new Map<SessionInfo | undefined, SessionInfo[]>();
  const placed = new Set<SessionInfo>();
  for (const first of sessions) {
    for (let info: SessionInfo | undefined = first; info && !placed.has(info); info = parentOf(info)) {
      placed.add(info);
      const siblings = forks.get(parentOf(info)) ?? [];
      siblings.push(info);
      forks.set(parentOf(info), siblings);
    }
  }
  const rows: SessionRow[] = [];
  const add = (info: SessionInfo, branch: string, trunk: string): void => {
    rows.push({ info, branch });
    forks.get(info)?.forEach((fork, at, { length }) => {
      const [twig, below] = at === length - 1 ? ['└ ', '  '] : ['├ ', '│ '];
      add(fork, trunk + twig, trunk.length < DEEPEST_BRANCH ? trunk + below : trunk);
    });
  };
  for (const root of forks.get(undefined) ?? []) add(root, '', '');
  return rows;
}

export function titleOf({ title }: SessionInfo): string {
  return sanitizeLine(title) || 'Untitled';
}

function describeOutcome(outcome: Outcome, source: OutcomeSource | null, theme: Theme): string {
  if (outcome === 'unlabeled') return '';
  return theme[TONES[outcome]](outcome) + (source ? theme.muted(` (${SOURCE_WORDS[source]})`) : '');
}

export function describeSession({ info, branch }: SessionRow, context: RowContext): string {
  const { width, theme, now, currentId, folders } = context;
  const fork = info.forkedAtIndex === null ? '' : `fork@${info.forkedAtIndex} `;
  const snippet = info.snippet ? `  ${sanitizeLine(info.snippet)}` : '';
  const left = `${info.id === currentId ? theme.success('●') : ' '} ${theme.muted(branch + fork)}${titleOf(info)}`;
  const right = [
    describeOutcome(info.outcome, info.outcomeSource, theme),
    folders ? theme.muted(sanitizeLine(basename(info.cwd)).slice(0, 16)) : '',
    theme.muted(`${plural(info.messageCount, 'msg').padStart(8)} ${formatAge(now - info.updatedAt).padStart(4)} `),
  ];
  return spread(left + theme.muted(snippet), right.filter(Boolean).join(' '), width);
}
