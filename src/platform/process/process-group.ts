import { setTimeout as delay } from 'node:timers/promises';

const GRACE_MS = 1000;
const GRACE_POLL_MS = 20;
const SWEEP_MS = 2000;

const groups = new Set<number>();

/** False when the group has no process left that Cairn may signal. */
export function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-id, signal);
  } catch {
    return false;
  }
}

/** An exit hook cannot await, so it blocks for a moment to let servers and `git` clean up. */
function endAllGroups(): void {
  let alive = [...groups].filter((id) => signalGroup(id, 'SIGTERM'));
  for (let polls = 0; polls < 10 && alive.length > 0; polls++) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, GRACE_POLL_MS);
    alive = alive.filter((id) => signalGroup(id, 0));
  }
  for (const id of alive) signalGroup(id, 'SIGKILL');
}

/** Ends the group when Cairn exits, if any of it is still running. */
export function endGroupOnExit(id: number): void {
  if (groups.size === 0) process.on('exit', endAllGroups);
  groups.add(id);
}

/** Forgets the group as soon as it is empty, because the system may then give its id to a stranger. */
export function forgetGroupWhenEmpty(id: number): void {
  if (signalGroup(id, 0)) {
    setTimeout(forgetGroupWhenEmpty, SWEEP_MS, id).unref();
    return;
  }
  groups.delete(id);
  if (groups.size === 0) process.off('exit', endAllGroups);
}

/** Asks every process in the group to stop, and kills those that have not after a second. */
export async function endGroup(id: number): Promise<void> {
  signalGroup(id, 'SIGTERM');
  for (let waited = 0; waited < GRACE_MS; waited += GRACE_POLL_MS) {
    await delay(GRACE_POLL_MS);
    if (!signalGroup(id, 0)) return;
  }
  signalGroup(id, 'SIGKILL');
}
