import fs from 'node:fs';
import path from 'node:path';
import { readJsonFile } from '../../config/json-file.ts';
import { messageOf } from '../../protocol/errors.ts';
import { isObject, type JsonObject } from '../../protocol/json.ts';

/** A server as someone wrote it down, not yet checked. */
export interface ServerEntry {
  name: string;
  written: unknown;
  /** An editor's servers belong to one `session`. */
  scope: 'user' | 'project' | 'session';
  /** What `${workspaceFolder}` means, and where its command runs. */
  folder: string;
  /** Where it is written. */
  source?: { file: string; key: string[] };
}

export interface EntrySources {
  userSettings: string;
  cwd: string;
  /** The project's, the one that wins last. */
  folders: readonly string[];
  /** False skips the settings files, when they are known to name no server. */
  inSettings: boolean;
}

export interface ServerEntries {
  /** A later one takes the place of an earlier one of the same name. */
  entries: ServerEntry[];
  /** Why a file could not be read. */
  faults: string[];
}

const WRAPPERS = ['mcpServers', 'servers'];

/** The key that a `.mcp.json` keeps its servers under: none, when they are at its top. */
export function wrapperOf(json: JsonObject): string[] {
  const wrapper = WRAPPERS.find((key) => key in json);
  if (wrapper) return [wrapper];
  return Object.values(json).some(isObject) ? [] : ['mcpServers'];
}

function entriesIn(file: string, scope: ServerEntry['scope'], folder: string): ServerEntry[] {
  const json = readJsonFile(file);
  const [wrapper] = path.basename(file) === '.mcp.json' ? wrapperOf(json) : ['mcpServers'];
  const servers = wrapper ? json[wrapper] : json;
  return Object.entries(isObject(servers) ? servers : {})
    .filter(([, written]) => wrapper || isObject(written))
    .map(([name, written]) => ({
      ...{ name, written, scope, folder },
      source: { file, key: wrapper ? [wrapper, name] : [name] },
    }));
}

/** Reads the files themselves: loaded settings no longer show which values came from variables. */
export function readEntries({ userSettings, cwd, folders, inSettings }: EntrySources): ServerEntries {
  const found: ServerEntries = { entries: [], faults: [] };
  const read = (file: string, scope: ServerEntry['scope'], folder: string): void => {
    try {
      if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) found.entries.push(...entriesIn(file, scope, folder));
    } catch (error) {
      found.faults.push(messageOf(error));
    }
  };
  if (inSettings) read(userSettings, 'user', cwd);
  for (const folder of folders) {
    read(path.join(folder, '.mcp.json'), 'project', folder);
    if (inSettings) read(path.join(folder, '.cairn/config.json'), 'project', folder);
  }
  return found;
}

export function isDisabled({ written }: ServerEntry): boolean {
  return isObject(written) && (written.disabled === true || written.enabled === false);
}

/** The last of each name, in the order of their names. */
export function winners<Item extends { name: string }>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [item.name, item])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
