import { basename } from 'node:path';
import { Box } from 'ink';
import { type ReactNode, useMemo } from 'react';
import { describeOutcome, type SessionInfo } from '../../../src/index.ts';
import { formatAge, plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { truncate } from '../../text/width.ts';
import { Label } from '../components/label.tsx';
import { STANDING_COLORS, STANDING_MARKS } from '../session/standing.ts';
import type { LiveState } from './session-catalog.ts';

export interface SessionRow {
  info: SessionInfo;
  /** The lines of the fork tree that lead to it. */
  branch: string;
}

interface SessionSummaryProps {
  row: SessionRow;
  live?: LiveState;
  /** It reads the store, so it is asked once for each listing. */
  isProved(info: SessionInfo): boolean;
  /** How many of its jobs are running. */
  jobs: number;
  worktree?: string;
  /** It is the session that is open here. */
  current: boolean;
  /** A list of several projects must name each session's folder. */
  showFolder: boolean;
}

const LONGEST_FOLDER = 16;
const DEEPEST_BRANCH = 12;
const OUTCOME_MARKS = {
  unlabeled: [' ', 'muted'],
  green: ['✓', 'success'],
  red: ['✗', 'error'],
  abandoned: ['–', 'muted'],
  error: ['!', 'warning'],
} as const;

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

export function SessionSummary({
  row: { info, branch },
  live,
  isProved,
  jobs,
  worktree,
  current,
  showFolder,
}: SessionSummaryProps): ReactNode {
  const { outcome } = info;
  const proved = useMemo(() => isProved(info), [isProved, info]);
  const standing = live?.standing ?? (proved ? 'proved' : describeOutcome(info));
  const [mark, color] = live ? [STANDING_MARKS[live.standing], STANDING_COLORS[live.standing]] : OUTCOME_MARKS[outcome];
  return (
    <>
      <Box width={2} flexShrink={0}>
        {current ? <Label color="accent">●</Label> : <Label color={color}>{mark}</Label>}
      </Box>
      <Box flexGrow={1}>
        <Label>
          <Label color="muted">
            {branch}
            {(info.forkedAtIndex ?? -1) >= 0 && `fork@${info.forkedAtIndex} `}
          </Label>
          {titleOf(info)}
          {live?.asks && <Label color="muted">{`  ${sanitizeLine(live.asks)}`}</Label>}
          {info.snippet && <Label color="muted">{`  ${sanitizeLine(info.snippet)}`}</Label>}
        </Label>
      </Box>
      <Box flexShrink={0} marginX={1} columnGap={1}>
        {standing && <Label color={color}>{standing}</Label>}
        {jobs > 0 && <Label color="accent">{plural(jobs, 'job')}</Label>}
        {worktree && <Label color="muted">worktree {truncate(worktree, LONGEST_FOLDER)}</Label>}
        {showFolder && <Label color="muted">{truncate(sanitizeLine(basename(info.cwd)), LONGEST_FOLDER)}</Label>}
        <Box minWidth={8} justifyContent="flex-end">
          <Label color="muted">{plural(info.messageCount, 'msg')}</Label>
        </Box>
        <Box minWidth={4} justifyContent="flex-end">
          <Label color="muted">{formatAge(Date.now() - info.updatedAt)}</Label>
        </Box>
      </Box>
    </>
  );
}
