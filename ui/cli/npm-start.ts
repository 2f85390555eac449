// `npm start` moves to Cairn's own checkout and adds to the environment. This takes both back.

import path from 'node:path';
import type { Environment } from '../../src/index.ts';

const ADDED_BY_NPM =
  /^(INIT_CWD|NODE|COLOR|npm_(package_.*|lifecycle_.*|command|(node_)?execpath|config_(\w*prefix|(global|user)config|cache|init_module|node_gyp|noproxy|npm_version|user_agent)))$/;

function viaNpmStart(env: Environment): boolean {
  return env.npm_package_name === 'cairn-agent' && env.npm_lifecycle_event === 'start';
}

/** The folder that the user typed the command in; empty for the current one. */
export function startFolder(env: Environment): string {
  return (viaNpmStart(env) && env.INIT_CWD) || '';
}

/** The user's own environment. What npm added would steer the npm and the PATH of their project. */
export function ownEnvironment(env: Environment): Environment {
  if (!viaNpmStart(env)) return { ...env };
  const folders = env.PATH?.split(path.delimiter) ?? [];
  const own = folders.slice(folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1);
  const kept = Object.entries(env).filter(([name]) => !ADDED_BY_NPM.test(name));
  return { ...Object.fromEntries(kept), PATH: own.join(path.delimiter) };
}
