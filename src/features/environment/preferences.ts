import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../protocol/environment.ts';

export interface Preference {
  command: string;
  /** The standard command whose place it takes. */
  insteadOf?: string;
  path: string;
}

/** Of each list, the first that is installed counts. Debian renames `fd` and `bat`. */
const CANDIDATES: Array<[commands: string[], insteadOf?: string]> = [
  [['rg', 'ag'], 'grep'],
  [['fd', 'fdfind'], 'find'],
  [['bat', 'batcat'], 'cat'],
  [['eza', 'exa', 'lsd'], 'ls'],
  [['sd'], 'sed'],
  [['dust'], 'du'],
  [['procs'], 'ps'],
  [['uv'], 'pip'],
  [['jq']],
  [['yq']],
  [['gh']],
  [['fzf']],
];

function isProgram(file: string): boolean {
  if (!fs.existsSync(file)) return false;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The user's preferred commands, going by what is in PATH. No process is started. */
export function findPreferences(env: Environment): Preference[] {
  // WSL adds Windows' folders to PATH, and each look into one takes milliseconds.
  const folders = [...new Set(env.PATH?.split(path.delimiter))].filter(
    (folder) => path.isAbsolute(folder) && !/^\/mnt\/[a-z]\//.test(folder) && fs.existsSync(folder),
  );
  return CANDIDATES.flatMap(([commands, insteadOf]) => {
    const found = commands.flatMap((command) => folders.map((folder) => `${folder}/${command}`)).find(isProgram);
    return found ? [{ command: path.basename(found), insteadOf, path: found }] : [];
  });
}
