import { statsOf } from '../../../platform/fs/entries.ts';
import type { Pace } from '../record/pace.ts';
import type { Present } from '../restore/present.ts';
import type { Blobs } from '../store/blobs.ts';
import { type Change, type GapReason, hashOf, same } from '../store/version.ts';
import type { Reversal } from '../timeline.ts';
import { fingerprintOf, type State } from './contents.ts';
import { type Holders, holdersOf } from './holders.ts';
import { candidatesFor, isDatabase, isDatabaseNow, membersOf } from './members.ts';

/** A database that stays as it is, with all its side files. */
export type LeftDatabase = { path: string } & (
  | { reason: 'open'; holders: Holders }
  /** There is no whole copy to go back to. */
  | { reason: 'no-copy'; why?: GapReason }
  /** What is there now cannot be saved. `step` is the first that changed it. */
  | { reason: 'cannot-save'; why: GapReason; step: number }
  /** The steps made it, and it is not covered. */
  | { reason: 'new'; why: GapReason }
  /** It was moved here, from a place to which it cannot go back. */
  | { reason: 'only-copy' }
  | { reason: 'in-the-way' }
);

/** One step's changes to the members, in the order of `membersOf`. */
interface StepChanges {
  step: number;
  members: Array<Change | undefined>;
}

export interface DatabasePlan {
  path: string;
  /** One for each member, or none. */
  changes: Change[];
  conflict?: boolean;
  left?: LeftDatabase;
}

const stateOf = (record: StepChanges | undefined, side: 'before' | 'after'): State =>
  record?.members.map((change) => change?.[side]) ?? [];

function whyUnsaved(state: State): GapReason | undefined {
  if (state.some((version) => version?.kind === 'folder')) return 'special';
  return state.find((version) => version?.kind === 'unsaved')?.why;
}

/** Each database that a reversal touches, with its steps, oldest first. */
async function findDatabases(reversal: Reversal, blobs: Blobs, pace: Pace): Promise<Map<string, StepChanges[]>> {
  const included = new Set(reversal.changes);
  const candidates = new Map<string, StepChanges[]>();
  for (const { number, changes } of reversal.steps)
    for (const change of changes.filter((each) => included.has(each)))
      for (const database of candidatesFor(change.path)) {
        const steps = candidates.get(database) ?? [];
        const members = steps.at(-1)?.step === number ? steps.pop()?.members : undefined;
        const updated = membersOf(database).map((path, at) => (path === change.path ? change : members?.[at]));
        candidates.set(database, [...steps, { step: number, members: updated }]);
      }
  const databases = new Map<string, StepChanges[]>();
  await pace.each(candidates, ([database, steps]) => {
    const changes = steps.flatMap(({ members }) => members.flatMap((change) => change ?? []));
    const hasSides = changes.some(({ path }) => path !== database);
    if (hasSides ? isDatabase(database, changes, blobs) : isDatabaseNow(database)) databases.set(database, steps);
  });
  return databases;
}

/** Why the state before these steps cannot be brought back, whatever the user does. */
function lackOfCopy(path: string, steps: StepChanges[]): LeftDatabase | undefined {
  const [first] = steps;
  const why = whyUnsaved(stateOf(first, 'before'));
  if (why) return { path, reason: 'no-copy', why };
  const lost = steps.map((step) => whyUnsaved(stateOf(step, 'after')));
  const arrived = steps.some(({ members: [main] }) => main?.foreign === 'older');
  if (arrived || lost.includes('moved-in')) return { path, reason: 'only-copy' };
  const [database] = first?.members ?? [];
  if (!database) return { path, reason: 'no-copy' };
  const last = lost.at(-1);
  if (!database.before) return last && last !== 'unreadable' ? { path, reason: 'new', why: last } : undefined;
  // Nothing is known of a side file that the step does not list, so it had better hold nothing.
  const unknown = membersOf(path).some((member, at) => !first?.members[at] && statsOf(member)?.size);
  return unknown ? { path, reason: 'no-copy' } : undefined;
}

async function planDatabase(path: string, steps: StepChanges[], present: Present, blobs: Blobs): Promise<DatabasePlan> {
  const untouched = { path, changes: [] };
  const paths = membersOf(path);
  const target = stateOf(steps[0], 'before');
  if (!target.some(Boolean) && !paths.some(statsOf)) return untouched;
  const lack = lackOfCopy(path, steps);
  if (lack) return { ...untouched, left: lack };

  const edits = steps
    .map((step) => [fingerprintOf(stateOf(step, 'before'), blobs), fingerprintOf(stateOf(step, 'after'), blobs)])
    .filter(([before, after]) => before !== after);
  const holders = await holdersOf(path);
  if (holders?.length !== 0)
    return edits.length > 0 ? { ...untouched, left: { path, reason: 'open', holders } } : untouched;

  const now: State = [];
  for (const member of paths) now.push(await present.at(member));
  const why = whyUnsaved(now);
  if (why) return { ...untouched, left: { path, reason: 'cannot-save', why, step: steps[0]?.step ?? 0 } };
  if (now.every((version, at) => same(version, target[at]))) return untouched;

  let [reached, conflict] = [fingerprintOf(now, blobs), false];
  const alreadyBack = reached === fingerprintOf(target, blobs);
  // The steps changed no data, so what has been written since can stay.
  if (edits.length === 0 && !alreadyBack) return untouched;
  for (const [before = '', after] of edits.toReversed()) {
    conflict ||= reached !== after && reached !== before && !(reached === 'absent' && typeof after === 'symbol');
    reached = before;
  }
  const changes = paths.map((member, at) => ({
    path: member,
    before: now[at],
    after: target[at],
    relinked: steps.some(({ members }) => members[at]?.relinked),
  }));
  return { path, changes, conflict: !alreadyBack && (conflict || reached !== fingerprintOf(target, blobs)) };
}

/** A database and its side files go back to one recorded moment together, or stay together. They are never merged. */
export async function planDatabases(
  reversal: Reversal,
  present: Present,
  blobs: Blobs,
  pace: Pace,
): Promise<DatabasePlan[]> {
  const databases = await findDatabases(reversal, blobs, pace);
  const plans: DatabasePlan[] = [];
  for (const [path, steps] of databases) plans.push(await planDatabase(path, steps, present, blobs));
  const stranded = plans
    .filter(({ path, left }) => left && !statsOf(path))
    .flatMap(({ path }) => databases.get(path)?.flatMap((step) => hashOf(stateOf(step, 'before')[0]) ?? []) ?? []);
  return plans.map((plan): DatabasePlan => {
    const { path, changes } = plan;
    const arrived = databases.get(path)?.some((step) => stranded.includes(hashOf(stateOf(step, 'after')[0]) ?? ''));
    return arrived && changes.length > 0 ? { path, changes: [], left: { path, reason: 'only-copy' } } : plan;
  });
}
