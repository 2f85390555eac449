/** The file tools' arguments as Claude Code, Codex, opencode, Gemini CLI, pi and Cursor have taught models to send them. */

import { isObject, type JsonObject } from '../../protocol/json.ts';
import { FILE_PATH, FOLDER_PATH, renamed, unquoted, without } from '../foreign-arguments.ts';

/** Those of ripgrep's file types that are not just one extension. */
const TYPE_GLOBS = new Map([
  ['c', '*.{c,h}'],
  ['cpp', '*.{cpp,cc,cxx,hpp,hh,hxx,h}'],
  ['csharp', '*.cs'],
  ['css', '*.{css,scss}'],
  ['elixir', '*.{ex,exs}'],
  ['haskell', '*.hs'],
  ['html', '*.{html,htm}'],
  ['javascript', '*.{js,jsx,mjs,cjs,vue}'],
  ['js', '*.{js,jsx,mjs,cjs,vue}'],
  ['kotlin', '*.{kt,kts}'],
  ['markdown', '*.{md,mdx}'],
  ['perl', '*.{pl,pm}'],
  ['py', '*.{py,pyi}'],
  ['python', '*.{py,pyi}'],
  ['ruby', '*.rb'],
  ['rust', '*.rs'],
  ['sh', '*.{sh,bash,zsh}'],
  ['ts', '*.{ts,tsx,mts,cts}'],
  ['typescript', '*.{ts,tsx,mts,cts}'],
  ['yaml', '*.{yaml,yml}'],
]);
const OUTPUTS = new Map([
  ['files_with_matches', 'files'],
  ['content', undefined],
]);
const CONTEXTS = ['context', '-C', '-A', '-B', 'before', 'after', 'context_lines'];

/** Leaves out arguments that ask for what happens anyway. With any other value they fail the call. */
function withoutDefaults(args: JsonObject, defaults: JsonObject): JsonObject {
  const usual = Object.keys(defaults).filter((name) => String(args[name]) === String(defaults[name]));
  return without(args, usual);
}

function oneGlob(globs: unknown): unknown {
  if (!Array.isArray(globs)) return globs;
  return globs.length > 1 ? `{${globs.join(',')}}` : globs[0];
}

export function repairRead(raw: JsonObject): JsonObject {
  const named = renamed(withoutDefaults(raw, { command: 'view', mode: 'slice' }), {
    path: [...FILE_PATH, 'notebook_path'],
    paths: ['files', 'file_paths', 'include'],
    offset: ['start_line', 'startLine', 'line_start', 'start_line_one_indexed'],
    end_line: ['endLine', 'line_end', 'end_line_one_indexed_inclusive'],
    limit: ['max_lines', 'num_lines'],
  });
  const numbers = ['offset', 'limit', 'end_line', 'view_range', 'should_read_entire_file'];
  const { view_range, end_line, should_read_entire_file, ...args } = unquoted(named, numbers);
  if (should_read_entire_file === true) return repairRead(without(args, ['offset', 'limit']));
  if (view_range !== undefined && !Array.isArray(view_range)) return named;
  const [first = args.offset, last = end_line] = view_range ?? [];
  if (first !== undefined) args.offset = first;
  if (last !== undefined && last !== -1) args.limit = Number(last) - (Number(first) || 1) + 1;
  if (typeof args.pages === 'number') args.pages = String(args.pages);
  // Small models fill in every argument, and this one means nothing to a text file.
  if (!/^[1-9]/.test(String(args.pages)) && !/\.pdf/i.test(String([args.path, args.paths]))) delete args.pages;
  if (Array.isArray(args.path)) return { ...args, path: undefined, paths: args.path };
  return typeof args.paths === 'string' ? { ...args, paths: [args.paths] } : args;
}

export function repairList(raw: JsonObject): JsonObject {
  const defaults = { no_ignore: false, respect_git_ignore: true, recursive: false, offset: 1 };
  const named = renamed(withoutDefaults(raw, defaults), {
    path: [...FOLDER_PATH, ...FILE_PATH],
    glob: ['pattern', 'glob_pattern', 'include'],
    depth: ['max_depth', 'maxDepth'],
    ignore: ['ignore_globs', 'exclude'],
  });
  // These only make a listing shorter, and one is capped anyway.
  const idle = ['limit', 'head_limit', 'case_sensitive', 'file_filtering_options', 'respect_gemini_ignore', 'ignore'];
  const { recursive, ...args } = without(unquoted(named, ['depth']), idle);
  const glob = oneGlob(args.glob) ?? (recursive ? '*' : undefined);
  return glob === undefined ? without(args, ['glob']) : { ...args, glob };
}

export function repairSearch(raw: JsonObject): JsonObject {
  const named = renamed(withoutDefaults(raw, { offset: 0, no_ignore: false, head_limit: 0, '-o': false }), {
    pattern: ['query', 'regex'],
    path: [...FOLDER_PATH, ...FILE_PATH],
    glob: ['include', 'include_pattern', 'file_pattern', 'glob_pattern'],
    ignore_case: ['-i', 'ignoreCase', 'case_insensitive'],
    literal: ['-F', 'fixed_strings'],
    output: ['output_mode'],
    limit: ['head_limit', 'max_results', 'total_max_matches'],
  });
  const switches = ['ignore_case', 'literal', 'case_sensitive', 'multiline', 'names_only'];
  const read = unquoted(named, [...switches, ...CONTEXTS, 'limit']);
  const { case_sensitive, multiline, names_only, ...args } = without(read, [...CONTEXTS, '-n', 'max_matches_per_file']);
  const around = CONTEXTS.flatMap((name) => read[name] ?? []);
  if (around.length > 0) args.context = Math.max(...around.map(Number));
  if (typeof case_sensitive === 'boolean') args.ignore_case ??= !case_sensitive;
  if (multiline === true && !args.literal && typeof args.pattern === 'string') args.pattern = `(?s)${args.pattern}`;
  if (names_only === true) args.output ??= 'files';
  if (OUTPUTS.has(String(args.output))) args.output = OUTPUTS.get(String(args.output));
  if (args.glob !== undefined) return { ...without(args, ['type']), glob: oneGlob(args.glob) };
  const { type, ...untyped } = args;
  return typeof type === 'string' ? { ...untyped, glob: TYPE_GLOBS.get(type) ?? `*.${type}` } : args;
}

function repairReplacement(raw: JsonObject): JsonObject {
  const named = renamed(without(raw, ['instruction', 'instructions']), {
    old_string: ['old_str', 'oldString', 'oldText', 'old_text', 'old'],
    new_string: ['new_str', 'newString', 'newText', 'new_text', 'new'],
    replace_all: ['replaceAll', 'allow_multiple', 'expected_replacements'],
  });
  return unquoted(named.replace_all === null ? without(named, ['replace_all']) : named, ['replace_all']);
}

export function repairEdit(raw: JsonObject): JsonObject {
  const named = renamed(withoutDefaults(raw, { command: 'str_replace' }), { path: [...FILE_PATH, 'notebook_path'] });
  const { edits, ...flat } = repairReplacement(named);
  const { old_string, new_string, replace_all, ...rest } = flat;
  const listed = [edits ?? []].flat().map((edit) => (isObject(edit) ? repairReplacement(edit) : edit));
  if (old_string !== undefined) return { ...rest, edits: [...listed, { old_string, new_string, replace_all }] };
  return edits == null ? flat : { ...flat, edits: listed };
}

export function repairWrite(raw: JsonObject): JsonObject {
  return renamed(withoutDefaults(raw, { command: 'create' }), {
    path: FILE_PATH,
    content: ['file_text', 'contents', 'text', 'file_content'],
  });
}

export function repairMove(raw: JsonObject): JsonObject {
  return renamed(withoutDefaults(raw, { overwrite: false }), {
    from: ['source', 'src', 'source_path', 'old_path', 'oldPath', 'path', ...FILE_PATH],
    to: ['destination', 'dest', 'dst', 'destination_path', 'new_path', 'newPath', 'target'],
  });
}

export function repairDelete(raw: JsonObject): JsonObject {
  return renamed(withoutDefaults(raw, { recursive: true }), { path: [...FILE_PATH, ...FOLDER_PATH] });
}
