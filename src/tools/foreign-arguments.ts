import { type JsonObject, parseJson } from '../protocol/json.ts';

/** One of a tool's arguments, and what other agents call it. */
export type Synonyms = Record<string, readonly string[]>;

export const FILE_PATH = ['file_path', 'filePath', 'filepath', 'target_file', 'absolute_path', 'filename', 'file'];
export const FOLDER_PATH = ['dir_path', 'directory', 'dir', 'target_directory', 'relative_workspace_path'];

/** Gives arguments Cairn's names. One that contradicts another keeps its own, so that the call fails and names it. */
export function renamed(raw: JsonObject, synonyms: Synonyms): JsonObject {
  const args = { ...raw };
  for (const [name, others] of Object.entries(synonyms))
    for (const other of others) {
      if (args[other] === undefined || (args[name] ?? args[other]) !== args[other]) continue;
      args[name] = args[other];
      delete args[other];
    }
  return args;
}

/** Leaves out arguments that change nothing here. */
export function without(args: JsonObject, names: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));
}

/** Reads numbers, booleans and lists that were sent as strings. */
export function unquoted(args: JsonObject, names: readonly string[]): JsonObject {
  const read = (name: string, value: unknown): unknown =>
    names.includes(name) && typeof value === 'string' ? (parseJson(value) ?? value) : value;
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, read(name, value)]));
}
