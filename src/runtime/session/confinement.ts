import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { UserPaths } from '../../config/paths.ts';
import { maskKeys } from '../../config/secrets.ts';
import { createGate } from '../../permissions/gate.ts';
import { isWithin } from '../../platform/fs/paths.ts';
import type { SandboxLimits } from '../../platform/sandbox/sandbox.ts';
import { openWorkspace } from '../../platform/workspace.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { CommandOptions, CommandOutcome, SandboxView, Workspace } from '../../protocol/workspace.ts';
import type { LiveProject } from '../project/project.ts';
import type { Settings } from '../settings.ts';
import type { SessionRules } from './rules.ts';

/** Where a session works, and what it may do there. */
export interface Confinement {
  workspace: Workspace;
  gate: Gate;
  /** Rejects, naming what is missing, when commands could not run as confined as was asked for. */
  ready(): Promise<void>;
}

/** Read at each use, because trusting a project can turn the sandbox on. */
function wantsSandbox({ sandbox }: Settings, options: SessionOptions): boolean {
  return options.sandbox === true || (typeof sandbox === 'object' ? sandbox.enabled !== false : sandbox === true);
}

/** Under `CAIRN_HOME` these lie among the private files, and hold scripts that commands run. */
const SCRIPT_FOLDERS = ['skills', 'lessons'];

function credentialsOf({ keysFile, mcpTokensFile }: UserPaths): string[] {
  return [keysFile, mcpTokensFile];
}

/** The files are named as well as their folder, in case they are links or the folder holds the workspace. */
function privatePaths(paths: UserPaths): string[] {
  const databases = [paths.database, paths.checkpoints].flatMap((file) => [file, `${file}-wal`]);
  return [paths.data, ...credentialsOf(paths), ...databases, paths.settingsFile, '~/.ssh'];
}

function limitsFor(project: LiveProject, workspace: Workspace, readable: readonly string[] = []): SandboxLimits {
  const { env, paths, providers, settings } = project;
  const { hosts = [], writable = [] } = typeof settings.sandbox === 'object' ? settings.sandbox : {};
  const [secrets, variables] = [providers.secrets(), providers.variables()];
  const holdsKey = ([name, value = '']: [string, string | undefined]): boolean =>
    maskKeys(value, secrets) !== value || (variables.includes(name) && secrets.includes(value.trim()));
  const ofProject = project.folders.flatMap((folder) => [`${folder}/.cairn`, `${folder}/.mcp.json`]);
  return {
    root: workspace.root,
    folders: workspace.folders,
    writable: writable.map(workspace.resolve),
    readOnly: [paths.config, paths.data, paths.cache, ...ofProject].map(workspace.resolve),
    hidden: privatePaths(paths).map(workspace.resolve),
    shown: [...SCRIPT_FOLDERS.map((name) => workspace.resolve(join(paths.config, name))), ...readable],
    hosts,
    env: Object.fromEntries(Object.entries(env).filter((variable) => !holdsKey(variable))),
  };
}

function withView(limits: SandboxLimits, { hidden = [], shown = [], hosts = [] }: SandboxView = {}): SandboxLimits {
  const stillShown = limits.shown.filter((path) => !hidden.some((folder) => isWithin(folder, path)));
  return {
    ...limits,
    hiddenAround: hidden,
    shown: [...stillShown, ...shown],
    hosts: [...new Set([...limits.hosts, ...hosts])],
  };
}

const loadSandbox = (): Promise<typeof import('../../platform/sandbox/sandbox.ts')> =>
  import('../../platform/sandbox/sandbox.ts');

interface SessionAccess {
  /** The folders of Cairn's own that it may read. */
  readable?(): readonly string[];
  /** Awaited before each command. It gives shell text to put in front. */
  prepare?(signal: AbortSignal): Promise<string> | undefined;
}

export function openConfinement(
  project: LiveProject,
  options: SessionOptions,
  rules: SessionRules,
  { readable = () => [], prepare }: SessionAccess = {},
): Confinement {
  const plain = openWorkspace({ root: options.root ?? project.cwd, extraDirs: options.addDirs, env: project.env });
  const sandboxed = (): boolean => wantsSandbox(project.settings, options);
  let tried: Promise<void> | undefined;

  async function ready(): Promise<void> {
    if (!sandboxed()) return;
    tried ??= loadSandbox()
      .then(({ probeSandbox }) => probeSandbox(limitsFor(project, plain)))
      .catch((error: unknown) => {
        tried = undefined;
        throw error;
      });
    await tried;
  }

  async function run(given: string, how: CommandOptions): Promise<CommandOutcome> {
    const command = prepare ? `${await prepare(how.signal)}${given}` : given;
    if (!sandboxed() || how.unconfined) return plain.run(command, how);
    await ready();
    const limits = withView(limitsFor(project, plain, readable()), how.sandboxView ?? options.sandboxView);
    return (await loadSandbox()).runSandboxed(command, how, limits);
  }

  const workspace = { ...plain, sandboxed, run };
  const { config, data } = project.paths;
  // A workspace that was put inside one of them is not itself Cairn's.
  const folders = [config, data].filter((folder) => !plain.root.startsWith(`${plain.resolve(folder)}/`));
  const own = { folders, credentials: credentialsOf(project.paths), readable };
  const gate = createGate({ workspace, rules: () => rules.current(plain.root), own });
  const decide: Gate['decide'] = async (tool, touches, mode) => {
    // A write would otherwise make the folder again, and the model would go on in an empty project.
    if (existsSync(plain.root)) return gate.decide(tool, touches, mode);
    throw new CairnError(`The working folder ${plain.root} no longer exists. Restore it, or start Cairn in another.`);
  };
  return { workspace, gate: { ...gate, decide }, ready };
}
