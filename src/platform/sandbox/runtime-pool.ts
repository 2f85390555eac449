import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { CairnError, messageOf, UsageError } from '../../protocol/errors.ts';
import { loadExeca } from '../process/run-program.ts';
import { RuntimeProcess } from './runtime-process.ts';

const START_ATTEMPTS = 3;
/** Each is a Node process, and takes about half a second to start again. */
const MAX_IDLE = 3;

interface PooledRuntime {
  runtime: RuntimeProcess;
  ready: Promise<void>;
  users: number;
}

/** By configuration, the most recently used last. */
const pool = new Map<string, PooledRuntime>();

export function cannotStart(cause: string, remedy: string): CairnError {
  return new CairnError(`The sandbox cannot start: ${cause}. ${remedy}, or turn the sandbox off.`);
}

/** Lends a runtime that has exactly this configuration, and is never given another. */
export async function withRuntime<Result>(
  config: SandboxRuntimeConfig,
  work: (runtime: RuntimeProcess) => Promise<Result>,
): Promise<Result> {
  const execa = await loadExeca();
  const key = JSON.stringify(config);
  let pooled = pool.get(key);
  if (!pooled?.runtime.alive) {
    const runtime = new RuntimeProcess(execa);
    pooled = { runtime, ready: start(runtime, config), users: 0 };
  }
  pool.delete(key);
  pool.set(key, pooled);
  pooled.users++;
  try {
    await pooled.ready;
    return await work(pooled.runtime);
  } finally {
    pooled.users--;
    stopSurplus();
  }
}

function stopSurplus(): void {
  const idle = [...pool].filter(([, { users }]) => users === 0);
  for (const [key, { runtime }] of idle.slice(0, -MAX_IDLE)) {
    pool.delete(key);
    runtime.stop();
  }
}

async function start(runtime: RuntimeProcess, config: SandboxRuntimeConfig): Promise<void> {
  let invalid: string | undefined;
  try {
    invalid = await runtime.findInvalidHost(config.network.allowedDomains);
    if (invalid === undefined) return await initialize(runtime, config);
  } catch (error) {
    runtime.stop();
    throw cannotStart(messageOf(error), 'Check that bubblewrap and socat work');
  }
  runtime.stop();
  throw new UsageError(
    `"${invalid}" in sandbox.hosts is not a host. Write it as example.com, *.example.com or example.com:443.`,
  );
}

/** On a busy machine the runtime gives up on its proxy too soon. */
async function initialize(runtime: RuntimeProcess, config: SandboxRuntimeConfig, attempt: number = 1): Promise<void> {
  try {
    await runtime.initialize(config);
  } catch (error) {
    if (attempt === START_ATTEMPTS) throw error;
    await runtime.reset();
    await initialize(runtime, config, attempt + 1);
  }
}
