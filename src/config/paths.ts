import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../protocol/environment.ts';

export interface UserPaths {
  /** Holds `config.json` and the user's skills, profiles, commands and lessons. */
  config: string;
  data: string;
  cache: string;
  settingsFile: string;
  keysFile: string;
  mcpTokensFile: string;
  database: string;
  checkpoints: string;
  /** Holds each session's output that was too long to send. */
  output: string;
  /** Holds the records and logs of jobs that outlive Cairn. */
  jobs: string;
  worktrees: string;
}

export function homeOf(env: Environment): string {
  return env.HOME || os.homedir();
}

/** The folder that a variable names, or else one in the home folder. */
export function folderFrom(env: Environment, variable: string, inHome: string): string {
  return path.resolve(env[variable]?.replace(/^~(?=\/|$)/, () => homeOf(env)) || path.join(homeOf(env), inHome));
}

/** Where Claude Code keeps the user's own files. */
export function claudeFolder(env: Environment): string {
  return folderFrom(env, 'CLAUDE_CONFIG_DIR', '.claude');
}

export function codexFolder(env: Environment): string {
  return folderFrom(env, 'CODEX_HOME', '.codex');
}

export function opencodeFolder(env: Environment): string {
  return path.join(folderFrom(env, 'XDG_CONFIG_HOME', '.config'), 'opencode');
}

export function userPaths(env: Environment): UserPaths {
  const folder = (variable: string, fallback: string): string => {
    if (env.CAIRN_HOME) return path.resolve(env.CAIRN_HOME);
    const base = env[variable];
    // XDG says to ignore a relative path.
    return path.join(base && path.isAbsolute(base) ? base : path.join(homeOf(env), fallback), 'cairn');
  };
  const config = folder('XDG_CONFIG_HOME', '.config');
  const data = folder('XDG_DATA_HOME', '.local/share');
  return {
    config,
    data,
    cache: path.join(folder('XDG_CACHE_HOME', '.cache'), env.CAIRN_HOME ? 'cache' : ''),
    settingsFile: path.join(config, 'config.json'),
    keysFile: path.join(data, 'keys.json'),
    mcpTokensFile: path.join(data, 'mcp-tokens.json'),
    database: path.join(data, 'cairn.db'),
    checkpoints: path.join(data, 'checkpoints.db'),
    output: path.join(data, 'output'),
    jobs: path.join(data, 'jobs'),
    worktrees: path.join(data, 'worktrees'),
  };
}
