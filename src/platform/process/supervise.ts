import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Subprocess } from 'execa';
import { MAX_TIMER_MS } from '../timing.ts';
import { endGroup, endGroupOnExit, forgetGroupWhenEmpty } from './process-group.ts';

export interface GroupLimits {
  signal?: AbortSignal;
  timeoutMs?: number;
}

export interface GroupOutcome {
  /** Why Cairn ended the group, if it did. */
  stopped?: 'timeout' | 'interrupt';
  /** Null after a signal. */
  exitCode: number | null;
  signalCode: NodeJS.Signals | null;
}

/** What execa returns, whatever its options. */
type Child = Pick<Subprocess, 'pid' | 'exitCode' | 'signalCode' | 'once'> & PromiseLike<{ cause?: unknown }>;
type Output = [stream: Readable | null, onData: (chunk: Buffer) => void];

/**
 * Waits for a detached child to exit, and rejects if it could not start. execa's own limits would end the child alone
 * and then wait for its output to close, which a background process can hold open. These end its whole group.
 */
export async function superviseGroup(child: Child, outputs: Output[], limits: GroupLimits): Promise<GroupOutcome> {
  const { pid } = child;
  const { signal, timeoutMs } = limits;
  if (pid === undefined) throw (await child).cause;
  endGroupOnExit(pid);
  for (const [stream, onData] of outputs) stream?.on('data', onData);

  let stopping: Promise<GroupOutcome['stopped']> | undefined;
  const stop = (why: GroupOutcome['stopped']): void => {
    stopping ??= endGroup(pid).then(() => why);
  };
  const interrupt = (): void => stop('interrupt');
  const timer = timeoutMs === undefined ? undefined : setTimeout(stop, Math.min(timeoutMs, MAX_TIMER_MS), 'timeout');
  signal?.addEventListener('abort', interrupt);
  if (signal?.aborted) interrupt();
  await new Promise((resolve) => child.once('exit', resolve));
  clearTimeout(timer);
  signal?.removeEventListener('abort', interrupt);

  // All that the child wrote is in the kernel's buffer by now, and one full turn of the event loop reads it.
  await nextTurn();
  await nextTurn();
  for (const [stream, onData] of outputs) {
    // Closing the stream would kill a background process with SIGPIPE, so what it writes is read and dropped.
    stream?.off('data', onData).resume();
    if (stream instanceof Socket) stream.unref();
  }
  forgetGroupWhenEmpty(pid);
  return { stopped: await stopping, exitCode: child.exitCode, signalCode: child.signalCode };
}
