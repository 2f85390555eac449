import fs from 'node:fs';
import path from 'node:path';
import { permit } from '../../agent/calls/permit.ts';
import { statEntry } from '../../platform/fs/paths.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { Environment } from '../../protocol/environment.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { Mode } from '../../protocol/modes.ts';
import type { Turn } from '../../protocol/turn.ts';
import { plural, someOf } from '../../protocol/wording.ts';
import { recordApplied } from './applied.ts';
import { diffOf, filesOf } from './changes.ts';
import { type Merged, type Plan, planApply } from './plan.ts';
import { hashOf, isSame, readVersion, writeVersion } from './version.ts';
import type { Worktree } from './worktree.ts';

export interface Applying {
  turn: Turn;
  env: Environment;
  /** The origin's. */
  gate: Gate;
  /** The mode by which the gate judges the writes. */
  mode: Mode;
  /** What is applied, for messages and for the undo history: "worktree side". */
  what: string;
  /** Runs once nothing stands in the way any more. */
  beforeWriting?(): void;
  /** Throws for a no. */
  confirm?(files: FileDiff[], leftBehind: string): Promise<unknown>;
}

export interface ApplyOutcome {
  files: FileDiff[];
  /** One or two sentences. */
  summary: string;
}

function leftBehindIn({ ignored, folders }: Plan): string {
  const names = [...folders, ...ignored];
  const advice = folders.length > 0 ? ' Install or build again in the workspace if they matter.' : '';
  return names.length > 0 ? `Changed too, but ignored and so not brought: ${someOf(names)}.${advice}` : '';
}

/** Removes the folders above a removed file that are now empty, and that the worktree no longer has either. */
function removeEmptyFolders(worktree: Worktree, name: string): void {
  for (let parent = path.dirname(name); parent !== '.'; parent = path.dirname(parent)) {
    const folder = path.join(worktree.record.origin, parent);
    if (statEntry(path.join(worktree.top, parent))?.isDirectory() || fs.readdirSync(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

/** All or nothing, and synchronous, so that an interrupt cannot land halfway. */
function write(worktree: Worktree, { writes, present }: Plan): void {
  const { origin } = worktree.record;
  const moved = writes.find(({ name, ours }) => !isSame(ours, readVersion(origin, name)));
  if (moved)
    throw new CairnError(`${moved.name} has just changed in the workspace, so nothing was applied. Try again.`);
  recordApplied(worktree, [...present, ...writes.map((file) => ({ ...file, replaced: hashOf(file.ours) }))]);
  const done: Merged[] = [];
  try {
    for (const file of [...writes.filter(({ result }) => !result), ...writes.filter(({ result }) => result)]) {
      const { name, ours, result } = file;
      const target = path.join(origin, name);
      // The plan found no file in it that stays.
      if (!ours && statEntry(target)?.isDirectory()) fs.rmSync(target, { recursive: true });
      writeVersion(target, ours, result, statEntry(path.join(filesOf(worktree), name))?.mode);
      done.push(file);
      if (!result) removeEmptyFolders(worktree, name);
    }
  } catch (error) {
    for (const { name, ours, result } of done.reverse()) writeVersion(path.join(origin, name), result, ours);
    throw new CairnError(`Nothing was applied: ${messageOf(error)}`, { cause: error });
  }
}

/** Brings a worktree's changes into its origin, as one step that undo covers. A conflict throws. */
export async function applyWorktree(worktree: Worktree, applying: Applying): Promise<ApplyOutcome> {
  const { turn, env, gate, mode, what } = applying;
  const { origin } = worktree.record;
  if (!fs.existsSync(origin))
    throw new CairnError(`${origin}, which ${what} is a copy of, no longer exists. Restore it first.`);
  const plan = await planApply(worktree, { env, signal: turn.signal });
  if (plan.conflicts.length > 0)
    throw new CairnError(
      `Nothing was applied: both the workspace and ${what} have changed ${someOf(plan.conflicts)} in the same place. ` +
        `Make the two agree there, then apply again.${worktree.record.temporary && worktree.record.stage === 'ready' ? '' : ` Its files are in ${filesOf(worktree)}.`}`,
    );
  const leftBehind = leftBehindIn(plan);
  const files = plan.writes.map(({ name, ours, result }) => diffOf(worktree, name, ours, result, gate.canRead));
  if (files.length === 0)
    return { files, summary: `The workspace has all the changes of ${what}. ${leftBehind}`.trim() };

  const touches = { writes: plan.writes.map(({ name }) => path.join(origin, name)) };
  const request = { tool: 'apply', subject: what, touches, preview: { kind: 'diff' as const, files } };
  const asked = (await gate.decide(request.tool, touches, mode)).verdict !== 'run';
  await permit(gate, { ask: turn.ask, mode: () => mode }, request);
  if (!asked) await applying.confirm?.(files, leftBehind);
  applying.beforeWriting?.();
  const call = {
    id: 'apply',
    name: 'apply',
    args: {},
    subject: what,
    title: `applying ${what}`,
    touches,
    readOnly: false,
  };
  const { ok, text } = await turn.perform(call, async () => {
    write(worktree, plan);
    return { text: '' };
  });
  if (ok === false) throw new CairnError(text);
  const names = someOf(files.map((file) => file.path));
  return { files, summary: `Applied ${plural(files.length, 'file')} from ${what}: ${names}. ${leftBehind}`.trim() };
}
