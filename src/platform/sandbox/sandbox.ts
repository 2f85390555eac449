import { AsyncLocalStorage } from 'node:async_hooks';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import {
  getDefaultWritePaths,
  NetworkConfigSchema,
  SandboxManager,
  type SandboxRuntimeConfig,
} from '@anthropic-ai/sandbox-runtime';
import { CairnError, messageOf, UsageError } from '../../protocol/errors.ts';
import type { CommandOptions, CommandOutcome } from '../../protocol/workspace.ts';
import { followLinks, isWithin } from '../fs/paths.ts';
import { runShell } from '../process/shell.ts';
import { findProgram, findShell } from '../process/spawn-shell.ts';
import { guardFolders } from './guard.ts';

/** Every path is absolute, with links resolved. */
export interface SandboxLimits {
  root: string;
  /** The workspace's folders: writable, but for what they hold that could make git or Cairn run something. */
  folders: readonly string[];
  /** Other writable places, besides the temporary folder. */
  writable: readonly string[];
  /** Not writable, even inside a place that is. */
  readOnly: readonly string[];
  hidden: readonly string[];
  /** Readable, even inside a folder that is hidden. */
  shown: readonly string[];
  hosts: readonly string[];
  env: NodeJS.ProcessEnv;
}

const PROBE_MS = 30_000;
const START_ATTEMPTS = 3;

/** How programs report what the sandbox does to them. */
const SIGNS_OF_BLOCKING =
  /read-only file system|operation not permitted|permission denied|resource busy|\b(EROFS|EPERM|EACCES|EAI_AGAIN|ENETUNREACH|E403)\b|network allowlist|tunnel.*(403|failed|error)|403.*(proxy|forbidden)|error: 403|could not resolve host|name resolution|network is unreachable/i;

let starting: Promise<unknown> = Promise.resolve();
let pretendedFolder: AsyncLocalStorage<string> | undefined;

/** Runs a command in the sandbox, or rejects: it never runs one unconfined. */
export async function runSandboxed(
  command: string,
  options: CommandOptions,
  limits: SandboxLimits,
): Promise<CommandOutcome> {
  const { root, env } = limits;
  const temporary = followLinks(env.TMPDIR && isAbsolute(env.TMPDIR) ? env.TMPDIR : '/tmp');
  await start(limits);
  const guard = await guardFolders(limits.folders);
  try {
    const filesystem = filesystemRules(limits, temporary, guard.paths);
    const inner = preamble(temporary, limits.hosts) + command;
    const wrapped = await awayFromProject(() => SandboxManager.wrapWithSandbox(inner, findShell(env), { filesystem }));
    // This shell is outside the sandbox, so it must not be one that a command could have put on the PATH.
    const running = runShell(wrapped, { ...options, cwd: root, env, shell: '/bin/sh' });
    const outcome = await running.finally(() => SandboxManager.cleanupAfterCommand());
    return { ...outcome, blocked: Boolean(outcome.exitCode) && SIGNS_OF_BLOCKING.test(outcome.output) };
  } finally {
    guard.release();
  }
}

/** Being installed is not enough: a container or a security policy may forbid what the sandbox needs. */
export async function probeSandbox(limits: SandboxLimits): Promise<void> {
  const { exitCode, output } = await runSandboxed('true', { signal: AbortSignal.timeout(PROBE_MS) }, limits);
  if (exitCode === 0) return;
  const needs = process.platform === 'linux' ? 'Let bubblewrap (bwrap) make user namespaces' : 'Let sandbox-exec run';
  throw cannotStart(output.trim().split('\n').at(-1) || 'a trial command failed', needs);
}

function cannotStart(cause: string, remedy: string): CairnError {
  return new CairnError(`The sandbox cannot start: ${cause}. ${remedy}, or turn the sandbox off.`);
}

function linuxPrograms({ PATH = '' }: NodeJS.ProcessEnv): Pick<SandboxRuntimeConfig, 'bwrapPath' | 'socatPath'> {
  if (process.platform !== 'linux') return {};
  const [bwrapPath, socatPath] = [findProgram('bwrap', PATH), findProgram('socat', PATH)];
  if (bwrapPath && socatPath) return { bwrapPath, socatPath };
  const missing = [bwrapPath ? [] : 'bubblewrap', socatPath ? [] : 'socat'].flat();
  throw cannotStart(`it needs ${missing.join(' and ')}`, `Install that (sudo apt install ${missing.join(' ')})`);
}

function networkRules(hosts: readonly string[]): SandboxRuntimeConfig['network'] {
  const rules = (allowed: readonly string[]): SandboxRuntimeConfig['network'] => ({
    allowedDomains: [...allowed],
    deniedDomains: [],
    // On macOS this opens every port of the machine itself.
    allowLocalBinding: allowed.includes('localhost'),
  });
  const wrong = hosts.find((host) => !NetworkConfigSchema.safeParse(rules([host])).success);
  if (wrong === undefined) return rules(hosts);
  throw new UsageError(
    `"${wrong}" in sandbox.hosts is not a host. Write it as example.com, *.example.com or example.com:443.`,
  );
}

/** The runtime is one for the process, with one proxy. File rules are given for each command. */
async function start({ env, hosts }: SandboxLimits): Promise<void> {
  const config: SandboxRuntimeConfig = {
    ...linuxPrograms(env),
    network: networkRules(hosts),
    filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
    // The runtime would search the current folder for files to protect. `guardFolders` searches the right ones.
    ripgrep: { command: 'true' },
  };
  if (!process.listeners('exit').includes(removeProxySockets)) process.on('exit', removeProxySockets);
  const started = starting.then(() => initialize(config));
  starting = started.catch(() => {});
  await started;
  SandboxManager.updateConfig(config);
}

/** The runtime's own clean-up is asynchronous, so at exit it never gets this far. */
function removeProxySockets(): void {
  if (!existsSync(tmpdir())) return;
  for (const name of readdirSync(tmpdir()))
    if (name.startsWith(`srt-mux-${process.pid}-`)) rmSync(join(tmpdir(), name), { force: true });
}

/** On a busy machine the runtime gives up on its proxy too soon. */
async function initialize(config: SandboxRuntimeConfig, attempt: number = 1): Promise<void> {
  try {
    await SandboxManager.initialize(config);
  } catch (error) {
    await SandboxManager.reset();
    if (attempt === START_ATTEMPTS) throw cannotStart(messageOf(error), 'Check that bubblewrap and socat work');
    await initialize(config, attempt + 1);
  }
}

function filesystemRules(
  limits: SandboxLimits,
  temporary: string,
  guarded: string[],
): SandboxRuntimeConfig['filesystem'] {
  const allowWrite = [...limits.folders, ...limits.writable, temporary];
  const pattern = [...allowWrite, ...limits.readOnly, ...limits.hidden].find((path) => /[*?[\]]/.test(path));
  if (pattern) throw cannotStart(`it would take ${pattern} for a pattern`, 'Use a path without * ? [ or ]');
  // The runtime lets every command write in a few folders of its own choosing.
  const extras = getDefaultWritePaths().filter(
    (path) =>
      !path.startsWith('/dev/') && !allowWrite.some((folder) => isWithin(folder, path) || isWithin(path, folder)),
  );
  // A folder that holds the workspace cannot be read-only or hidden as a whole.
  const isApart = (path: string): boolean => !isWithin(path, limits.root);
  const denyRead = limits.hidden.filter(isApart);
  const present = [...limits.readOnly.filter(isApart), ...denyRead, ...extras].filter((path) => existsSync(path));
  return { allowWrite, denyWrite: [...guarded, ...present], denyRead, allowRead: [...limits.shown] };
}

/** The runtime sets a TMPDIR of its own, and keeps local addresses from the proxy, which alone can reach them. */
function preamble(temporary: string, hosts: readonly string[]): string {
  const listsLocal = hosts.some((host) => /^(localhost|[\d.]+|\[.+\])(:\d+)?$/.test(host));
  return `export TMPDIR='${temporary.replaceAll("'", "'\\''")}'; ${listsLocal ? 'unset NO_PROXY no_proxy; ' : ''}`;
}

/**
 * On Linux the runtime fills `process.cwd()` with a dozen device files while a command runs, which breaks
 * `git add`, and it has no option for that. So it alone is shown another folder.
 */
function awayFromProject(wrap: () => Promise<string>): Promise<string> {
  if (process.platform !== 'linux') return wrap();
  if (!pretendedFolder) {
    const real = process.cwd.bind(process);
    pretendedFolder = new AsyncLocalStorage();
    process.cwd = (): string => pretendedFolder?.getStore() ?? real();
  }
  return pretendedFolder.run('/proc', wrap);
}
