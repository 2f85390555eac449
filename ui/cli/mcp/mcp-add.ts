import { type Command, Option } from 'commander';
import {
  type McpScope,
  type McpServers,
  type McpTransport,
  mcpPresets,
  type Project,
  UsageError,
} from '../../../src/index.ts';
import { collect, type Flags } from '../flags.ts';
import { isObject, jsonOrText } from '../json-argument.ts';
import { withCairn } from '../open.ts';
import { print, warn } from '../output.ts';

export type McpFlags = Flags & {
  scope?: McpScope;
  transport?: McpTransport;
  env?: string[];
  header?: string[];
};

const TRANSPORTS: McpTransport[] = ['stdio', 'http', 'sse'];

export function scopeOption(description: string): Option {
  return new Option('-s, --scope <scope>', description).choices(['user', 'project']);
}

/** The error never repeats the text, which may be a secret. */
function pairs(written: string[] | undefined, separator: string, remedy: string): Record<string, string> | undefined {
  const split = (pair: string): [string, string] => {
    const at = pair.indexOf(separator);
    if (at < 1) throw new UsageError(remedy);
    return [pair.slice(0, at).trim(), pair.slice(at + 1).trimStart()];
  };
  return written && Object.fromEntries(written.map(split));
}

function extras(flags: McpFlags): Record<string, Record<string, string>> {
  const env = pairs(flags.env, '=', 'Write -e as NAME=value.');
  const headers = pairs(flags.header, ':', 'Write -H as "Name: value".');
  return { ...(env && { env }), ...(headers && { headers }) };
}

const DASHES_HINT = "Put -- before the server's command, as in: cairn mcp add docs -- npx -y docs-server";

const OWN_FLAG = /^(-[eHst]|--(env|header|scope|transport)(=|$))/;

/** Without `--` before it, a command's flag, such as the `-y` of `npx`, is taken as Cairn's own and lost. */
function refuseLostWords(words: string[]): void {
  const typed = process.argv;
  const start = typed.findLastIndex((_, at) => words.every((word, place) => typed[at + place] === word));
  const after = typed.slice(start + words.length);
  if (start < 0 || after.some((word) => word.startsWith('-') && !OWN_FLAG.test(word)))
    throw new UsageError(`A flag in the server's command is also one of Cairn's. ${DASHES_HINT}`);
}

function entryFrom([target = '', ...args]: string[], flags: McpFlags): Record<string, unknown> {
  const type = flags.transport ?? (/^https?:\/\//i.test(target) ? 'http' : 'stdio');
  if (type === 'stdio') {
    if (flags.header) throw new UsageError('-H is for a server with a URL. Give a command its keys with -e.');
    refuseLostWords([target, ...args]);
    return { command: target, args, ...extras(flags) };
  }
  if (args.length || flags.env) throw new UsageError('A server with a URL takes no arguments and no -e. Use -H.');
  return { type: flags.transport, url: target, ...extras(flags) };
}

/** Without the warnings of a start, which the edit may be about to fix. */
export function editServers(flags: McpFlags, edit: (servers: McpServers, project: Project) => void): Promise<void> {
  return withCairn({ ...flags, json: true, trust: false }, async (cairn) => edit(await cairn.mcp(), cairn.project));
}

function save(name: string, entry: unknown, flags: McpFlags): Promise<void> {
  return editServers(flags, (servers, project) => {
    const { file, transport, unset } = servers.add(name, entry, flags.scope);
    print(`Added ${name} (${transport}) to ${file}.`);
    if (unset.length) warn(`Set ${unset.join(' and ')} in your environment before it starts.`);
    if (flags.scope === 'project' && project.untrusted.length)
      warn('It starts once you trust this project: open cairn here.');
  });
}

async function presetEntry(name: string, flags: McpFlags): Promise<Record<string, unknown>> {
  const presets = await mcpPresets();
  const preset = presets.find((candidate) => candidate.name === name);
  if (preset) return { ...preset.entry, ...extras(flags) };
  throw new UsageError(`There is no preset "${name}". Choose from: ${presets.map((one) => one.name).join(', ')}.`);
}

function jsonEntry(json: string): unknown {
  const entry = jsonOrText(json);
  if (isObject(entry)) return entry;
  throw new UsageError(`That is not a JSON object. Write it like '{"command": "docs-server", "args": []}'.`);
}

export function defineAdding(parent: Command): void {
  const adding = (usage: string, description: string): Command =>
    parent
      .command(usage)
      .description(description)
      .addOption(scopeOption("your settings (the default), or the project's .mcp.json"));
  const withValues = (command: Command): Command =>
    command
      .option('-e, --env <NAME=value>', "a variable for the server's command", collect)
      .option('-H, --header <header>', 'a header, as "Name: value"', collect);

  const add = withValues(adding('add <name> <command-or-url...>', 'add a server; put -- before its command'))
    .addOption(new Option('-t, --transport <transport>', 'found out when not given').choices(TRANSPORTS))
    .showHelpAfterError(DASHES_HINT)
    .action((name: string, words: string[]) => {
      const flags = add.optsWithGlobals<McpFlags>();
      return save(name, entryFrom(words, flags), flags);
    });
  const addJson = adding('add-json <name> <json>', 'add a server from its JSON entry').action(
    (name: string, json: string) => save(name, jsonEntry(json), addJson.optsWithGlobals<McpFlags>()),
  );
  const addPreset = withValues(adding('add-preset <preset> [name]', 'add a well-known server')).action(
    async (preset: string, name: string = preset) => {
      const flags = addPreset.optsWithGlobals<McpFlags>();
      return save(name, await presetEntry(preset, flags), flags);
    },
  );
}
