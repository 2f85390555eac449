import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** What in a project can run commands or redirect a key, besides its `.env`. */
const GUARDED = [
  '.cairn/config.json',
  '.cairn/agents',
  '.cairn/lessons',
  '.cairn/extensions',
  '.mcp.json',
  '.claude/agents',
];

/** Larger files count by size and change time, so that a lesson's data cannot slow every start. */
const MAX_HASHED_BYTES = 256 * 1024;

export interface TrustSubject {
  /** The files and folders that need trust. */
  paths: string[];
  /** Changes whenever any of them does. */
  digest: string;
}

function* contentsOf(at: string, visited: Set<string>): Generator<string | Buffer> {
  if (!fs.existsSync(at)) return;
  const stats = fs.statSync(at);
  if (stats.isFile()) {
    yield `\0${at}\0${stats.size}\0`;
    yield stats.size > MAX_HASHED_BYTES ? String(stats.ctimeMs) : fs.readFileSync(at);
  }
  if (!stats.isDirectory() || visited.has(fs.realpathSync(at))) return;
  visited.add(fs.realpathSync(at));
  for (const name of fs.readdirSync(at).sort()) yield* contentsOf(path.join(at, name), visited);
}

/** The sandbox leaves empty folders in place of protected files that are missing. */
function holdsAnything(at: string): boolean {
  return fs.existsSync(at) && (!fs.statSync(at).isDirectory() || fs.readdirSync(at).length > 0);
}

/**
 * `variables` are the provider variables of each `.env` that sets any, by its path. `own` is the user's own
 * folder of profiles, which is no project's even when Cairn works in the home folder.
 */
export function trustSubject(
  folders: string[],
  variables: Record<string, Record<string, string>>,
  own?: string,
): TrustSubject {
  const guarded = folders
    .flatMap((folder) => GUARDED.map((name) => path.join(folder, name)))
    .filter((at) => at !== own && holdsAnything(at));
  const paths = [...guarded, ...Object.keys(variables)];
  if (paths.length === 0) return { paths, digest: '' };
  const hash = createHash('sha256').update(JSON.stringify(variables));
  for (const at of guarded) for (const piece of contentsOf(at, new Set())) hash.update(piece);
  return { paths, digest: hash.digest('hex') };
}
