import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type JSONRPCMessage, JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Subprocess } from 'execa';
import { endGroup, endGroupOnExit, forgetGroupWhenEmpty } from '../../../platform/process/process-group.ts';
import { loadExeca } from '../../../platform/process/run-program.ts';
import type { Environment } from '../../../protocol/environment.ts';
import { CairnError } from '../../../protocol/errors.ts';
import type { Spec } from '../spec.ts';
import type { Log } from './log.ts';

const MAX_MESSAGE_LENGTH = 32 * 1024 * 1024;

/** How long a server gets to leave by itself once its input has ended, and its last words to arrive. */
const EXIT_GRACE_MS = 100;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const running = new Set<number>();

/** A signal that nothing else handles ends Cairn without its exit hooks, and would leave the servers behind. */
async function endOnSignal(signal: NodeJS.Signals): Promise<void> {
  if (process.listenerCount(signal) > 1) return;
  process.off(signal, endOnSignal);
  await Promise.all([...running].map(endGroup));
  process.kill(process.pid, signal);
}

function watch(group: number): void {
  endGroupOnExit(group);
  if (running.size === 0) for (const signal of SIGNALS) process.prependListener(signal, endOnSignal);
  running.add(group);
}

function forget(group: number): void {
  forgetGroupWhenEmpty(group);
  running.delete(group);
  if (running.size === 0) for (const signal of SIGNALS) process.off(signal, endOnSignal);
}

function parseMessage(line: string): JSONRPCMessage | undefined {
  try {
    return line.trimStart().startsWith('{') ? JSONRPCMessageSchema.parse(JSON.parse(line)) : undefined;
  } catch {
    return undefined;
  }
}

/** Stands in for the SDK's, which ends only the process it started: `npx` and `uvx` run the server as a child. */
export class StdioTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Why the server went, when that was not asked of it. */
  fault?: string;
  private readonly spec: Spec;
  private readonly env: Environment;
  private readonly log: Log;
  private child?: Subprocess<{ buffer: false }>;
  private closing?: Promise<void>;
  private unfinished = '';

  constructor(spec: Spec, env: Environment, log: Log) {
    this.spec = spec;
    this.env = env;
    this.log = log;
  }

  async start(): Promise<void> {
    const { command = '', args, cwd, env, projectDir } = this.spec;
    if (!fs.existsSync(cwd)) throw new CairnError(`Its folder ${cwd} does not exist. Correct its "cwd".`);
    const execa = await loadExeca();
    if (this.closing) throw new CairnError('It was closed before it started.');
    const child = execa(command, args ?? [], {
      cwd,
      env: { ...this.env, CLAUDE_PROJECT_DIR: projectDir, ...env },
      detached: true,
      buffer: false,
    });
    if (child.pid === undefined) {
      const { code } = await child;
      const why = code === 'ENOENT' ? 'was not found' : `cannot be run (${code})`;
      throw new CairnError(`Its command "${command}" ${why}. Install it, or correct the entry.`);
    }
    this.child = child;
    watch(child.pid);
    // A broken pipe is reported as the exit that caused it.
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (piece: string) => this.receive(piece));
    child.stderr.setEncoding('utf8').on('data', (piece: string) => this.log.write(piece));
    child.on('exit', (code, signal) =>
      this.fail(signal ? `It was ended by ${signal}.` : `It exited with status ${code}.`),
    );
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(`${JSON.stringify(message)}\n`);
  }

  close(): Promise<void> {
    this.closing ??= this.end();
    return this.closing;
  }

  private fail(fault: string): void {
    if (this.closing) return;
    this.fault = fault;
    void this.close();
  }

  private async end(): Promise<void> {
    const { child } = this;
    if (child?.pid) {
      child.stdin.end();
      await Promise.race([new Promise((resolve) => child.once('close', resolve)), delay(EXIT_GRACE_MS)]);
      await endGroup(child.pid);
      forget(child.pid);
      child.stdout.destroy();
      child.stderr.destroy();
    }
    this.onclose?.();
  }

  private receive(piece: string): void {
    const lines = piece.split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const message = parseMessage(line);
      if (message) this.onmessage?.(message);
      else this.log.note(line);
    }
    if (this.unfinished.length <= MAX_MESSAGE_LENGTH) return;
    this.unfinished = '';
    this.fail('It sent a message larger than 32 MB.');
  }
}
