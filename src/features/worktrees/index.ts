import path from 'node:path';
import * as z from 'zod';
import { isWithin, statEntry } from '../../platform/fs/paths.ts';
import type { CommandContext, CommandResult } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import { confirm } from '../command-input.ts';
import type { FeatureContext } from '../context.ts';
import type { Applying, ApplyOutcome } from './apply.ts';
import type { Placement } from './placement.ts';
import lostNote from './prompts/lost.md';
import movedNote from './prompts/moved.md';
import shelvedNote from './prompts/shelved.md';
import worktreePrompt from './prompts/worktree.md';
import { loadWorktreeOperations, SessionWorktree } from './session-worktree.ts';
import type { WorktreeSettings } from './settings.ts';
import type { Worktree } from './worktree.ts';

export type { WorktreeInfo, Worktrees } from './api.ts';
export type { Changes } from './changes.ts';
export { type Placement, placeSession, worktreeOfSession } from './placement.ts';
export { worktreeSettings } from './settings.ts';
export type { Version } from './version.ts';
export { findWorktree, type Worktree, worktreeAround } from './worktree.ts';
export { loadWorktreeOperations };

export interface WorktreeFeature extends Extension {
  /** The worktree that the session works in, or has its changes shelved in. */
  own?: SessionWorktree;
  /** Brings any worktree's changes into its origin, as a step of this session's. */
  apply(
    worktree: Worktree,
    how: Pick<Applying, 'turn' | 'what' | 'mode' | 'confirm' | 'beforeWriting'>,
  ): Promise<ApplyOutcome>;
  /** The same for the user's command, which lists the files first. */
  applyAsked(
    worktree: Worktree,
    what: string,
    command: CommandContext,
    beforeWriting?: () => void,
  ): Promise<CommandResult>;
}

export function openWorktree(context: FeatureContext<WorktreeSettings>, placement?: Placement): WorktreeFeature {
  const { project, session, workspace } = context;
  const apply: WorktreeFeature['apply'] = async (worktree, how) => {
    const { applyWorktree } = await loadWorktreeOperations();
    return applyWorktree(worktree, { ...how, env: project.env, gate: context.gateAt(worktree.record.origin) });
  };
  const applyAsked: WorktreeFeature['applyAsked'] = async (worktree, what, turn, beforeWriting) => {
    const ask: Applying['confirm'] = (files, reason) =>
      confirm(turn, { title: `Apply ${what} to the workspace?`, preview: { kind: 'diff', files }, reason });
    const { files, summary } = await apply(worktree, { turn, what, mode: 'edits', confirm: ask, beforeWriting });
    return { notice: files.length > 0 ? `${summary} /undo takes this back.` : summary };
  };
  if (!placement) return { apply, applyAsked };

  const own = new SessionWorktree(context, placement);
  const { worktree } = own;
  const shelved = worktree.record.stage === 'shelved';
  let { warning, moved } = placement;
  /** Files that are there already can be read while the dependencies are still on their way. */
  const canGoAhead = ({ readOnly, touches: { command, reads = [] } }: ActiveCall): boolean =>
    readOnly &&
    command === undefined &&
    reads.length > 0 &&
    reads.every((file) => statEntry(workspace.resolve(file))?.isFile());
  const waiting: Extension = {
    sections: shelved
      ? []
      : [{ name: 'worktree', render: () => worktreePrompt.replace('{origin}', () => worktree.record.origin) }],
    async aroundCall(call, run, turn) {
      if (!canGoAhead(call)) await own.ready(turn.signal);
      return run();
    },
  };
  return {
    ...waiting,
    own,
    apply,
    applyAsked,
    forSubAgent: () => waiting,
    badges: () => (shelved ? [] : [`worktree ${worktree.name}${own.copying ? ' (copying)' : ''}`]),
    onPrompt: async () => own.check(),
    beforeTurn(turn) {
      if (shelved) {
        if (!session.get('told-shelved', z.boolean())) turn.note('shelved', shelvedNote);
        session.set('told-shelved', true);
      } else if (session.saved && !context.options.temporary) worktree.update({ sessionId: session.id });
      if (moved)
        turn.note(
          'moved',
          movedNote.replace('{folder}', () => worktree.root),
        );
      moved = false;
      if (!warning) return;
      turn.record({ type: 'notice', level: 'warning', text: warning });
      turn.note('worktree', lostNote);
      warning = undefined;
    },
    onEvent(event) {
      const inOrigin = (file: string): boolean => isWithin(worktree.record.origin, path.resolve(workspace.root, file));
      if (event.type === 'files_changed' && worktree.record.applied.length > 0 && event.paths.some(inOrigin))
        void loadWorktreeOperations()
          .then(({ forgetReversed }) => forgetReversed(worktree))
          .catch(() => {});
    },
    close: () => own.close(),
  };
}

/** The worktree that a command is about. */
export async function requireWorktree({ own }: WorktreeFeature, signal: AbortSignal): Promise<Worktree> {
  if (!own) throw new CairnError('This session works in the workspace itself. /new --worktree starts one in a copy.');
  await own.ready(signal);
  return own.worktree;
}
