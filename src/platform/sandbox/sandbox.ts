import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { CommandOptions, CommandOutcome } from '../../protocol/workspace.ts';
import { followLinks, isWithin } from '../fs/paths.ts';
import { shellQuote } from '../process/quote.ts';
import { runShell } from '../process/shell.ts';
import { findProgram, findShell } from '../process/spawn-shell.ts';
import { guardFolders } from './guard.ts';
import { commitAccess } from './linked-worktree.ts';
import { cannotStart, withRuntime } from './runtime-pool.ts';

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
  /** Hidden even when it holds the workspace, which alone stays. */
  hiddenAround?: readonly string[];
  /** Readable, even inside a folder that is hidden. */
  shown: readonly string[];
  hosts: readonly string[];
  env: NodeJS.ProcessEnv;
}

const PROBE_MS = 30_000;

/** How programs report what the sandbox does to them. */
const SIGNS_OF_BLOCKING =
  /read-only file system|operation not permitted|permission denied|resource busy|\b(EROFS|EPERM|EACCES|EAI_AGAIN|ENETUNREACH|E403)\b|network allowlist|tunnel.*(403|failed|error)|403.*(proxy|forbidden)|error: 403|could not resolve host|name resolution|network is unreachable/i;

/** Runs a command in the sandbox, or rejects: it never runs one unconfined. */
export async function runSandboxed(
  command: string,
  options: CommandOptions,
  limits: SandboxLimits,
): Promise<CommandOutcome> {
  const { root, env } = limits;
  const temporary = followLinks(env.TMPDIR && isAbsolute(env.TMPDIR) ? env.TMPDIR : '/tmp');
  return withRuntime(runtimeConfig(limits), async (runtime) => {
    const guard = await guardFolders(limits.folders);
    try {
      const filesystem = filesystemRules(limits, temporary, guard.paths, await runtime.defaultWritePaths());
      const wrapped = await runtime.wrap(
        preamble(temporary, limits.hosts, options.cwd) + (options.terminal ? inOwnTerminal(command, env) : command),
        findShell(env),
        filesystem,
      );
      // This shell is outside the sandbox, so it must not be one that a command could have put on the PATH.
      const running = runShell(wrapped, { ...options, cwd: root, env, shell: '/bin/sh' });
      const outcome = await running.finally(() => runtime.cleanUp());
      return { ...outcome, blocked: Boolean(outcome.exitCode) && SIGNS_OF_BLOCKING.test(outcome.output) };
    } finally {
      guard.release();
    }
  });
}

/**
 * bubblewrap starts a session with no controlling terminal, where `/dev/tty` fails and Ctrl+C would end the sandbox
 * itself. `script` makes one inside.
 */
function inOwnTerminal(command: string, env: NodeJS.ProcessEnv): string {
  if (process.platform !== 'linux') return command;
  const shell = findShell(env);
  const inner = `SHELL=${shellQuote(env.SHELL ?? shell)}; ${command}`;
  return `SHELL=${shellQuote(shell)} exec script -qec ${shellQuote(inner)} /dev/null`;
}

/** Being installed is not enough: a container or a security policy may forbid what the sandbox needs. */
export async function probeSandbox(limits: SandboxLimits): Promise<void> {
  const { exitCode, output } = await runSandboxed('true', { signal: AbortSignal.timeout(PROBE_MS) }, limits);
  if (exitCode === 0) return;
  const needs = process.platform === 'linux' ? 'Let bubblewrap (bwrap) make user namespaces' : 'Let sandbox-exec run';
  throw cannotStart(output.trim().split('\n').at(-1) || 'a trial command failed', needs);
}

function linuxPrograms({ PATH = '' }: NodeJS.ProcessEnv): Pick<SandboxRuntimeConfig, 'bwrapPath' | 'socatPath'> {
  if (process.platform !== 'linux') return {};
  const [bwrapPath, socatPath] = [findProgram('bwrap', PATH), findProgram('socat', PATH)];
  if (bwrapPath && socatPath) return { bwrapPath, socatPath };
  const missing = [bwrapPath ? [] : 'bubblewrap', socatPath ? [] : 'socat'].flat();
  throw cannotStart(`it needs ${missing.join(' and ')}`, `Install that (sudo apt install ${missing.join(' ')})`);
}

/** What commands must have in common to share a runtime. File rules are given for each command. */
function runtimeConfig({ env, hosts }: SandboxLimits): SandboxRuntimeConfig {
  return {
    ...linuxPrograms(env),
    network: {
      allowedDomains: [...hosts],
      deniedDomains: [],
      // On macOS this opens every port of the machine itself.
      allowLocalBinding: hosts.includes('localhost'),
    },
    filesystem: { allowWrite: [], denyWrite: [], denyRead: [] },
    // The runtime would search the current folder for files to protect. `guardFolders` searches the right ones.
    ripgrep: { command: 'true' },
  };
}

function filesystemRules(
  limits: SandboxLimits,
  temporary: string,
  guarded: string[],
  defaultWritePaths: string[],
): SandboxRuntimeConfig['filesystem'] {
  // macOS always sets TMPDIR, and programs use /tmp all the same.
  const usual = process.platform === 'darwin' ? [followLinks('/tmp')] : [];
  const commits = commitAccess(limits.root);
  const allowWrite = [...limits.folders, ...limits.writable, ...commits.writable, temporary, ...usual];
  const pattern = [...allowWrite, ...limits.readOnly, ...limits.hidden, ...(limits.hiddenAround ?? [])].find((path) =>
    /[*?[\]]/.test(path),
  );
  if (pattern) throw cannotStart(`it would take ${pattern} for a pattern`, 'Use a path without * ? [ or ]');
  // The runtime lets every command write in a few folders of its own choosing.
  const extras = defaultWritePaths.filter(
    (path) =>
      !path.startsWith('/dev/') && !allowWrite.some((folder) => isWithin(folder, path) || isWithin(path, folder)),
  );
  // A folder that holds the workspace cannot be read-only or hidden as a whole.
  const isApart = (path: string): boolean => !isWithin(path, limits.root);
  const hidden = [...limits.hidden.filter(isApart), ...(limits.hiddenAround ?? [])];
  const denyRead = hidden.filter((path) => path !== limits.root);
  const present = [...[...limits.readOnly, ...denyRead].filter(isApart), ...commits.readOnly, ...extras].filter(
    (path) => existsSync(path),
  );
  return {
    allowWrite,
    denyWrite: [...guarded, ...present],
    denyRead,
    allowRead: [...limits.shown, ...(denyRead.every(isApart) ? [] : [limits.root])],
  };
}

/** The runtime starts its relay to the proxy alongside the command, whose first connection could be refused. */
const AWAIT_PROXY = `socat -u /dev/null "TCP4:127.0.0.1:\${HTTP_PROXY##*:},retry=250,interval=0.02" 2>/dev/null; `;

/** The runtime sets a TMPDIR of its own, and keeps local addresses from the proxy, which alone can reach them. */
function preamble(temporary: string, hosts: readonly string[], cwd?: string): string {
  const listsLocal = hosts.some((host) => /^(localhost|[\d.]+|\[.+\])(:\d+)?$/.test(host));
  // Entered from inside, so that a hidden folder stays hidden.
  const enter = cwd ? `cd ${shellQuote(cwd)} || exit; ` : '';
  const wait = hosts.length > 0 && process.platform === 'linux' ? AWAIT_PROXY : '';
  return `export TMPDIR=${shellQuote(temporary)}; ${listsLocal ? 'unset NO_PROXY no_proxy; ' : ''}${wait}${enter}`;
}
