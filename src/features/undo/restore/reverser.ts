import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isWithin } from '../../../platform/fs/paths.ts';
import type { FileDiff } from '../../../protocol/display.ts';
import { CairnError, messageOf } from '../../../protocol/errors.ts';
import { someOf } from '../../../protocol/wording.ts';
import { localTime } from '../../../store/session-tables.ts';
import { diffsOf, noteworthy } from '../diffs.ts';
import type { TurnMark, UndoEnvironment } from '../environment.ts';
import { branchOf } from '../git-view.ts';
import { Pace } from '../record/pace.ts';
import { membersOf } from '../sqlite/members.ts';
import { describeLeft } from '../sqlite/wording.ts';
import type { SessionStore } from '../store/session-store.ts';
import type { Change } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';
import { describeGaps, listed, nameOf } from '../wording.ts';
import { applyPlan, movesOf } from './apply.ts';
import { type Plan, planReversal } from './plan.ts';
import { Present } from './present.ts';
import { setAside } from './set-aside.ts';

const MOST_CONFLICTS_NAMED = 40;
const UNNAMED_NOTE = 'no command named it';

/** A reversal that has been worked out and can be shown, but has not happened. */
export interface Proposal {
  reversal: Reversal;
  plan: Plan;
  files: FileDiff[];
  /** The branch on which the changes were made, if it is no longer the current one. */
  otherBranch?: string;
  /** What to know before saying yes, in sentences. */
  warnings: string[];
  /** What is not covered, in sentences that are worth saying afterwards too. */
  leftovers: string[];
  /** The files of the databases that are open. Their changes still stand afterwards, for another try. */
  postponed: string[];
  /** The new folder for the plan's unproven files. */
  asideFolder: string;
}

export class ConflictError extends CairnError {}

/** The files of the open databases, and the new folders that stay because of them. */
function postponedBy({ changes }: Reversal, { leftDatabases }: Plan): string[] {
  const open = leftDatabases.filter(({ reason }) => reason === 'open').map(({ path }) => path);
  const folders = changes.filter(({ path, before }) => !before && open.some((database) => isWithin(path, database)));
  return [...open.flatMap(membersOf), ...folders.map(({ path }) => path)];
}

/** Takes changes back: first as a proposal, then for real, as a step of its own. */
export class Reverser {
  private readonly environment: UndoEnvironment;
  private readonly sessionStore: SessionStore;

  constructor(environment: UndoEnvironment, sessionStore: SessionStore) {
    this.environment = environment;
    this.sessionStore = sessionStore;
  }

  /** Throws on a conflict unless forced, and when a saved copy is missing. */
  async propose(reversal: Reversal, force: boolean, signal: AbortSignal): Promise<Proposal> {
    this.checkPlace(reversal);
    const plan = await this.plan(reversal, signal);
    if (plan.conflicts.length > 0 && !force) {
      const [names, verb] = [
        this.names(plan.conflicts, MOST_CONFLICTS_NAMED),
        plan.conflicts.length > 1 ? 'have' : 'has',
      ];
      throw new ConflictError(
        `Nothing was changed: ${names} ${verb} since been changed in a way that cannot be merged.`,
      );
    }
    const files = this.setApart(await diffsOf(plan.changes, this.sessionStore.blobs, this.environment), plan);
    const switched = reversal.steps.find(({ branch, root }) => branch && branch !== branchOf(root));
    const otherBranch = switched?.branch;
    const moved = switched
      ? [`These changes were made on ${otherBranch}, and you are now on ${branchOf(switched.root) ?? 'no branch'}.`]
      : [];
    const warnings = [...moved, ...this.warnings(reversal, plan)];
    const postponed = postponedBy(reversal, plan);
    const stamp = `${localTime(Date.now()).replace(/\D+/g, '-')}-${randomBytes(3).toString('hex')}`;
    const asideFolder = join(this.environment.asideFolder, stamp);
    const leftovers = this.leftovers(reversal, plan, asideFolder);
    return { reversal, plan, files, otherBranch, warnings, leftovers, postponed, asideFolder };
  }

  /** Does exactly what was proposed, or nothing. The worktree's lock must be held. */
  async carryOut(worker: string, proposal: Proposal, signal: AbortSignal, mark?: TurnMark): Promise<void> {
    const { sessionStore } = this;
    const { kind, label, steps, changes: reversed, own, kept = [] } = proposal.reversal;
    const plan = await this.plan(proposal.reversal, signal);
    const { changes, conflicts, leftDatabases } = plan;
    if (
      !isDeepStrictEqual(changes, proposal.plan.changes) ||
      leftDatabases.length !== proposal.plan.leftDatabases.length
    )
      throw new CairnError('The files changed while Cairn was waiting, so nothing was done. Try again.');
    const paths = [...new Set([...reversed.map(({ path }) => path), ...kept])].filter(
      (path) => !proposal.postponed.includes(path),
    );
    if (paths.length === 0 && proposal.postponed.length > 0) return;
    const reverses = { steps: own ? steps.map(({ number }) => number) : [], paths, forced: conflicts.length > 0 };
    const place = { folder: proposal.asideFolder, root: this.environment.root };
    await setAside(plan.unproven, place, sessionStore.blobs, new Pace(signal)).catch((error: unknown) => {
      signal.throwIfAborted();
      throw new CairnError(`Nothing was changed: files could not be set aside in ${place.folder}. ${messageOf(error)}`);
    });
    const moves = movesOf(changes);
    const intent = sessionStore.begin(worker, { kind, label, reverses, changes }, mark, { moves });
    if (mark) mark.number ??= intent.step.turn;
    try {
      await applyPlan(plan, moves, sessionStore.blobs);
    } catch (error) {
      const done = this.announce(await sessionStore.settle(intent));
      const state = done.length > 0 ? `Only ${someOf(done)} changed.` : 'Nothing was changed.';
      throw new CairnError(`Cairn had to stop: ${messageOf(error)}. ${state} Mend the cause, then run this again.`);
    }
    sessionStore.log.finish(intent, intent.step);
    this.announce(changes);
  }

  /** A workspace that is gone is made again only if these very changes removed it. */
  private checkPlace({ steps }: Reversal): void {
    const removed = (root: string): boolean => steps.some(({ changes }) => changes.some(({ path }) => path === root));
    for (const step of steps) {
      const made = `These changes were made in ${step.root}`;
      if (!fs.existsSync(step.root) && !removed(step.root))
        throw new CairnError(`${made}, which no longer exists. If you moved it, move it back to undo them.`);
      if (!this.sessionStore.isHere(step)) throw new CairnError(`${made}. Resume the session there.`);
    }
  }

  private async plan(reversal: Reversal, signal: AbortSignal): Promise<Plan> {
    const { blobs } = this.sessionStore;
    const pace = new Pace(signal);
    const plan = await planReversal(reversal, new Present(blobs, this.environment.limits()), blobs, pace);
    await pace.each(plan.changes, ({ path, after }) => {
      if (after?.kind === 'file') blobs.get(after.hash, nameOf(this.environment.root, path));
    });
    return plan;
  }

  /** Lists last, and marks, the files that the user may have saved while a command ran. */
  private setApart(files: FileDiff[], { unnamed }: Plan): FileDiff[] {
    const names = new Set(unnamed.map((path) => nameOf(this.environment.root, path)));
    const isApart = ({ path, from }: FileDiff): boolean => names.has(from ?? path);
    const marked = (file: FileDiff): FileDiff => ({
      ...file,
      note: [file.note, UNNAMED_NOTE].filter(Boolean).join('; '),
    });
    return [...files.filter((file) => !isApart(file)), ...files.filter(isApart).map(marked)];
  }

  private announce(changes: Change[]): string[] {
    const paths = noteworthy(changes).map(({ path }) => nameOf(this.environment.root, path));
    if (paths.length > 0) this.environment.emit({ type: 'files_changed', paths });
    return paths;
  }

  private names(paths: string[], most?: number): string {
    return someOf(
      paths.map((path) => nameOf(this.environment.root, path)),
      { most },
    );
  }

  private warnings({ steps, kind, own }: Reversal, { conflicts, merged, unnamed }: Plan): string[] {
    const remedy = kind === 'undo' && own ? ' /undo --keep [file…] leaves out those that you saved yourself.' : '';
    return [
      conflicts.length > 0 ? `This overwrites later changes to ${this.names(conflicts)}.` : '',
      merged.length > 0 ? `Later changes to ${this.names(merged)} are kept.` : '',
      unnamed.length > 0
        ? `${this.names(unnamed)} changed during a command that does not name ${unnamed.length > 1 ? 'them' : 'it'}.${remedy}`
        : '',
      steps.some((step) => step.cutShort) ? 'Cairn was killed during this turn, so check the list.' : '',
    ].filter(Boolean);
  }

  private leftovers(reversal: Reversal, { left, leftDatabases, unproven }: Plan, asideFolder: string): string[] {
    const { steps, kind } = reversal;
    const changed = describeGaps(left, this.environment.root, this.environment.limits());
    const latest = kind === 'redo' ? undefined : steps.findLast((step) => step.uncovered)?.uncovered;
    const reach = kind === 'undo' ? steps.flatMap(({ turnReach = [] }) => turnReach) : [];
    const uncovered = listed([latest ?? '', ...reach], changed);
    const turns = new Set(steps.map(({ turn }) => turn));
    const stray = this.sessionStore.log
      .steps(this.environment.session.id)
      .find((at) => at.kind === 'stray' && turns.has(at.turn));
    const late = stray && !steps.some(({ number }) => number === stray.number) ? stray : undefined;
    return [
      ...leftDatabases.map((database) =>
        describeLeft(database, reversal, this.environment.root, this.environment.limits()),
      ),
      unproven.length > 0
        ? `Set aside in ${asideFolder}, since it may not be Cairn’s work: ${this.names([...new Set(unproven.map(({ path }) => path))])}.`
        : '',
      changed && `Changed but not covered, so left as is: ${changed}.`,
      uncovered && `Not covered: ${uncovered}.`,
      late ? `What changed after Cairn was killed is left as is: see /checkpoints ${late.number}.` : '',
    ].filter(Boolean);
  }
}
