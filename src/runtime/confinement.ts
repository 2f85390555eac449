import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { UserPaths } from '../config/paths.ts';
import type { Settings } from '../config/schema.ts';
import { maskKeys } from '../config/secrets.ts';
import { createGate } from '../permissions/gate.ts';
import type { SandboxLimits } from '../platform/sandbox/sandbox.ts';
import { openWorkspace } from '../platform/workspace.ts';
import { CairnError } from '../protocol/errors.ts';
import type { Gate } from '../protocol/gate.ts';
import type { CommandOptions, CommandOutcome, Workspace } from '../protocol/workspace.ts';
import type { RunOptions } from './options.ts';
import type { Host } from './project.ts';
import type { SessionRules } from './session-rules.ts';

/** Where a conversation works, and what it may do there. */
export interface Confinement {
  workspace: Workspace;
  gate: Gate;
  /** Rejects, naming what is missing, when commands could not run as confined as was asked for. */
  ready(): Promise<void>;
}

/** Read at each use, because trusting a project can turn the sandbox on. */
function wantsSandbox({ sandbox }: Settings, options: RunOptions): boolean {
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

function limitsFor({ env, paths, project, providers, settings }: Host, workspace: Workspace): SandboxLimits {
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
    shown: SCRIPT_FOLDERS.map((name) => workspace.resolve(join(paths.config, name))),
    hosts,
    env: Object.fromEntries(Object.entries(env).filter((variable) => !holdsKey(variable))),
  };
}

const loadSandbox = (): Promise<typeof import('../platform/sandbox/sandbox.ts')> =>
  import('../platform/sandbox/sandbox.ts');

export function openConfinement(host: Host, options: RunOptions, rules: SessionRules): Confinement {
  const plain = openWorkspace({ root: options.root ?? host.project.cwd, extraDirs: options.addDirs, env: host.env });
  const sandboxed = (): boolean => wantsSandbox(host.settings, options);
  let tried: Promise<void> | undefined;

  async function ready(): Promise<void> {
    if (!sandboxed()) return;
    tried ??= loadSandbox()
      .then(({ probeSandbox }) => probeSandbox(limitsFor(host, plain)))
      .catch((error: unknown) => {
        tried = undefined;
        throw error;
      });
    await tried;
  }

  async function run(command: string, how: CommandOptions): Promise<CommandOutcome> {
    if (!sandboxed() || how.unconfined) return plain.run(command, how);
    await ready();
    return (await loadSandbox()).runSandboxed(command, how, limitsFor(host, plain));
  }

  const workspace = { ...plain, sandboxed, run };
  const { config, data } = host.paths;
  // A workspace that was put inside one of them is not itself Cairn's.
  const folders = [config, data].filter((folder) => !plain.root.startsWith(`${plain.resolve(folder)}/`));
  const own = { folders, credentials: credentialsOf(host.paths) };
  const gate = createGate({ workspace, rules: () => rules.current(), own });
  const decide: Gate['decide'] = async (tool, touches, mode) => {
    // A write would otherwise make the folder again, and the model would go on in an empty project.
    if (existsSync(plain.root)) return gate.decide(tool, touches, mode);
    throw new CairnError(`The working folder ${plain.root} no longer exists. Restore it, or start Cairn in another.`);
  };
  return { workspace, gate: { ...gate, decide }, ready };
}
