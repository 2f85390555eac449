import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';

export const call = (name: string, args: object): object => ({ calls: [[name, args]] });
export const start = (command: string, more: object = { background: true }): object =>
  call('bash', { command, ...more });
export const inTerminal = (command: string): object => start(command, { tty: true });
export const job = (id: string | number, action: string, more = {}): object => call('job', { id, action, ...more });
export const type = (input: string, until?: string): object => job(1, 'input', { input, until });

/** Whether the process in `../pid` runs. A zombie that nothing has reaped yet does not. */
export function isRunning(p): boolean {
  const command = `ps -o stat= -p ${p.read('../pid').trim()} || true`;
  return /^\s*[^Z\s]/.test(execFileSync('sh', ['-c', command], { encoding: 'utf8' }));
}

export const hasPid = (p): Promise<void> => expect.poll(() => p.has('../pid') && p.read('../pid')).toMatch(/\d/);

/** A scripted reply that waits for `../pid` to be written. */
export const oncePid = (p, reply: unknown) => async (): Promise<unknown> => {
  await hasPid(p);
  return reply;
};
