/** Where other agents keep things. Every start looks at these, so nothing here reads a file. */

import fs from 'node:fs';
import path from 'node:path';
import { foldersDown } from '../../config/catalogue/bounds.ts';
import { othersInProject, othersOfUser } from '../../config/catalogue/sources.ts';
import { claudeFolder, codexFolder, folderFrom, homeOf, opencodeFolder } from '../../config/paths.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { ProjectContext } from '../context.ts';
import { RULE_SOURCES, RULES_IN_PLACE } from '../instructions/index.ts';
import type { ImportScope } from './item.ts';

export type Dialect = 'claude' | 'claude-state' | 'vscode' | 'cursor' | 'codex' | 'gemini' | 'opencode';

/** Settings in an agent's dialect, or something that Cairn has no use for, with what to do instead. */
type Holds = { dialect: Dialect } | { advice: string };

export type Place = Holds & {
  file: string;
  scope: ImportScope;
  /** The project's folder that it belongs to. */
  folder: string;
};

export type Surroundings = Pick<ProjectContext, 'id' | 'root' | 'cwd' | 'folders' | 'env' | 'keyValues'>;

const HOOKS = { advice: "Only Claude Code's hooks are imported. Write these in the hooks setting." };
const IGNORED = { advice: 'The model can read these files. Add a deny rule for each, such as "read(.env*)".' };
const COMMANDS = { advice: 'Save these prompts as Markdown in .cairn/commands.' };
const AGENTS = { advice: 'Save these as profiles in .cairn/agents.' };
const MEMORY = { advice: 'Cairn keeps its own memory. To copy this, give its folder to "cairn memory import".' };
const RULES = { advice: 'Write these rules in the permissions setting.' };

const IN_PROJECT: Record<string, Holds> = {
  '.claude/settings.json': { dialect: 'claude' },
  '.claude/settings.local.json': { dialect: 'claude' },
  '.vscode/mcp.json': { dialect: 'vscode' },
  '.cursor/mcp.json': { dialect: 'cursor' },
  '.codex/config.toml': { dialect: 'codex' },
  '.roo/mcp.json': { dialect: 'cursor' },
  '.kiro/settings/mcp.json': { dialect: 'cursor' },
  '.gemini/settings.json': { dialect: 'gemini' },
  'opencode.json': { dialect: 'opencode' },
  'opencode.jsonc': { dialect: 'opencode' },
  '.cursor/hooks.json': HOOKS,
  '.codex/hooks.json': HOOKS,
  '.github/hooks': HOOKS,
  '.cursorignore': IGNORED,
  '.geminiignore': IGNORED,
  '.codeiumignore': IGNORED,
  '.clineignore': IGNORED,
  '.rooignore': IGNORED,
  '.aiderignore': IGNORED,
  '.gemini/commands': COMMANDS,
  '.github/prompts': COMMANDS,
  '.windsurf/workflows': COMMANDS,
  '.github/agents': AGENTS,
  '.cursor/agents': AGENTS,
  '.codex/agents': AGENTS,
  '.gemini/agents': AGENTS,
  '.claude/output-styles': AGENTS,
  '.opencode/agent': AGENTS,
  '.opencode/agents': AGENTS,
  '.codex/rules': RULES,
  '.cursor/cli.json': RULES,
};

/** What Claude Code's folder for a project is called. A longer name is cut, and given a hash. */
export const claudeSlug = (root: string): string => root.replace(/[^a-z\d]/gi, '-').slice(0, 200);

const claudeProject = ({ id, env }: Surroundings): string => path.join(sessionFolders(env).claude, claudeSlug(id));

function ofUser(env: Environment): Array<[string, Holds]> {
  const opencode = opencodeFolder(env);
  const applications =
    process.platform === 'darwin'
      ? path.join(homeOf(env), 'Library/Application Support')
      : folderFrom(env, 'XDG_CONFIG_HOME', '.config');
  return [
    [path.join(claudeFolder(env), 'settings.json'), { dialect: 'claude' }],
    [path.join(folderFrom(env, 'CLAUDE_CONFIG_DIR', ''), '.claude.json'), { dialect: 'claude-state' }],
    [path.join(homeOf(env), '.cursor/mcp.json'), { dialect: 'cursor' }],
    [path.join(codexFolder(env), 'config.toml'), { dialect: 'codex' }],
    [path.join(homeOf(env), '.gemini/settings.json'), { dialect: 'gemini' }],
    [path.join(opencode, 'opencode.json'), { dialect: 'opencode' }],
    [path.join(opencode, 'opencode.jsonc'), { dialect: 'opencode' }],
    [path.join(applications, 'Code/User/mcp.json'), { dialect: 'vscode' }],
    [path.join(homeOf(env), '.cursor/hooks.json'), HOOKS],
    [path.join(codexFolder(env), 'hooks.json'), HOOKS],
    [path.join(codexFolder(env), 'rules'), RULES],
    [path.join(homeOf(env), '.gemini/commands'), COMMANDS],
  ];
}

/** The user's own instructions for other agents. */
export function userRuleSources(env: Environment): string[] {
  const ofClaude = ['CLAUDE.md', 'rules'].map((name) => path.join(claudeFolder(env), name));
  const agents = [codexFolder(env), opencodeFolder(env)].map((folder) => path.join(folder, 'AGENTS.md'));
  return [...ofClaude, ...agents, path.join(homeOf(env), '.gemini/GEMINI.md')];
}

export function sessionFolders(env: Environment): { claude: string; codex: string } {
  return { claude: path.join(claudeFolder(env), 'projects'), codex: path.join(codexFolder(env), 'sessions') };
}

/** Those that exist. In the home folder a file is the user's, and not also the project's. */
export function findPlaces(surroundings: Surroundings): Place[] {
  const { folders, root, env } = surroundings;
  const user = ofUser(env).map(([file, holds]): Place => ({ ...holds, file, scope: 'user', folder: root }));
  const project = folders
    .flatMap((folder) =>
      Object.entries(IN_PROJECT).map(
        ([name, holds]): Place => ({ ...holds, file: path.join(folder, name), scope: 'project', folder }),
      ),
    )
    .filter(({ file }) => !user.some((own) => own.file === file));
  const memory: Place = {
    ...MEMORY,
    file: path.join(claudeProject(surroundings), 'memory/MEMORY.md'),
    scope: 'project',
    folder: root,
  };
  return [...project, memory, ...user].filter(({ file }) => fs.existsSync(file));
}

/** Changes when there may be something new to name. Empty when there is nothing of another agent's. */
export function stampOf(project: Surroundings): string {
  const { root, cwd, env } = project;
  const folders = foldersDown(root, cwd);
  const names = [...RULE_SOURCES.filter((name) => !RULES_IN_PLACE.includes(name)), '.claude/agents'];
  const watched = [
    ...folders.flatMap((folder) => names.map((name) => path.join(folder, name))),
    ...userRuleSources(env),
    ...(['skills', 'commands'] as const).flatMap((kind) => [
      ...folders.flatMap((folder) => othersInProject(kind, folder)),
      ...othersOfUser(kind, env),
    ]),
    ...findPlaces(project).map(({ file }) => file),
  ];
  // These change all the time.
  const busy = [
    claudeProject(project),
    ...Object.values(sessionFolders(env)),
    ...watched.filter((file) => /\/(\.claude\.json|MEMORY\.md)$/.test(file)),
  ];
  return [...new Set([...watched, ...busy])]
    .filter((file) => fs.existsSync(file))
    .map((file) => `${file} ${busy.includes(file) ? '' : fs.statSync(file).mtimeMs}`)
    .join('\n');
}
