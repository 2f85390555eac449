import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { SessionOptions } from '../../protocol/options.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { ProjectContext } from '../context.ts';
import { topOf } from '../copies/index.ts';
import { findWorktree, reserveWorktree, type Worktree, worktreesOf } from './worktree.ts';

/** The session value that names its worktree. A fork inherits it. */
export const BINDING = 'choice:worktree';
const bindingSchema = z.object({ name: z.string(), id: z.string() });

/** A session's place in a worktree. */
export interface Placement {
  worktree: Worktree;
  /** This session is to copy the files in. */
  fills: boolean;
  /** What the user and the model must know of how it was found. */
  warning?: string;
  /** The conversation so far took place in another folder. */
  moved: boolean;
  leave(): void;
}

function freeName(project: ProjectContext, stem: string): string {
  const taken = new Set(worktreesOf(project).map(({ name }) => name));
  let count = 1;
  while (taken.has(`${stem}-${count}`)) count++;
  return `${stem}-${count}`;
}

function choose(
  project: ProjectContext,
  stored: StoredSession,
  { worktree: wanted, copyOf: root = project.cwd, temporary }: SessionOptions,
): Omit<Placement, 'leave' | 'moved'> | undefined {
  const bound = wanted === undefined ? stored.get(BINDING, bindingSchema) : undefined;
  const name = wanted === true ? freeName(project, 'work') : wanted || bound?.name;
  if (!name) return undefined;
  const found = findWorktree(project, name);
  const replaced = Boolean(bound && found && found.record.id !== bound.id);
  if (found && !replaced && !found.broken) return { worktree: found, fills: false };
  const lost = Boolean(bound) || found?.record.stage === 'ready';
  const warning = lost
    ? `The files of worktree ${name} were deleted. It starts again from the workspace as it is now.`
    : undefined;
  if (found && !replaced) {
    found.update({ stage: 'copying', applied: [] });
    fs.mkdirSync(found.root, { recursive: true });
    return { worktree: found, fills: true, warning };
  }
  const origin = topOf(root, project.env);
  const record = { origin, subfolder: path.relative(origin, root), temporary };
  return {
    worktree: reserveWorktree(project, replaced ? freeName(project, name) : name, record),
    fills: true,
    warning,
  };
}

/** The worktree of a saved session, unless that has been removed. */
export function worktreeOfSession(project: ProjectContext, sessionId: string): Worktree | undefined {
  const bound = project.sessions.value(sessionId, BINDING, bindingSchema);
  const found = bound && findWorktree(project, bound.name);
  return found?.record.id === bound?.id ? found : undefined;
}

/** Finds or claims the worktree that a session is to work in. It copies nothing, and so takes no time. */
export function placeSession(
  project: ProjectContext,
  stored: StoredSession,
  options: SessionOptions,
): Placement | undefined {
  const chosen = choose(project, stored, options);
  if (options.worktree === false) stored.set(BINDING, undefined);
  if (!chosen) return undefined;
  const { worktree } = chosen;
  if (options.temporary && options.save !== false) worktree.update({ sessionId: stored.id });
  stored.set(BINDING, { name: worktree.name, id: worktree.record.id });
  const elsewhere = worktree.record.stage !== 'shelved' && stored.info.cwd !== worktree.root;
  if (elsewhere) stored.update({ cwd: worktree.root });
  return { ...chosen, moved: elsewhere && stored.info.messageCount > 0, leave: worktree.enter(stored.id) };
}
