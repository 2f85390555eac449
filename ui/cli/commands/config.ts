import path from 'node:path';
import type { Command } from 'commander';
import { valueAt } from '../../../src/config/json-file.ts';
import { userPaths } from '../../../src/config/paths.ts';
import { maskSettings } from '../../../src/config/secrets.ts';
import { shownEntry } from '../../../src/features/mcp/secrets.ts';
import { checkRule } from '../../../src/permissions/rules.ts';
import { CairnError, messageOf } from '../../../src/protocol/errors.ts';
import { isObject } from '../../../src/protocol/json.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import { findProject } from '../../../src/runtime/project-location.ts';
import { saveSetting, splitKey } from '../../../src/runtime/settings-file.ts';
import type { Flags } from '../flags.ts';
import { cairnOptions, withCairn } from '../open.ts';
import { print, printJson, printListing } from '../output.ts';

type ConfigFlags = Flags & { project?: boolean };

function flatten(value: unknown, key: string[] = []): Array<{ key: string; value: unknown }> {
  if (!isObject(value)) return [{ key: key.join('.'), value }];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, [...key, name]));
}

/** Servers are shown as they were written: once their variables are expanded, any argument may be a secret. */
function shownSettings({ project: { settings, servers, providers } }: LiveCairn): unknown {
  const entries = servers
    .list()
    .filter(({ name, held }) => held !== 'untrusted' && name in (settings.mcpServers ?? {}));
  const mcpServers =
    settings.mcpServers && Object.fromEntries(entries.map(({ name, written }) => [name, shownEntry(written)]));
  return maskSettings({ ...settings, mcpServers }, providers.secrets());
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** JSON where it parses, so that `4` and `true` keep their types; otherwise the text. */
function parseValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Works without opening the app, so that a wrong value can be mended with it. */
function save(key: string, value: unknown, flags: ConfigFlags): void {
  const { cwd, env } = cairnOptions(flags);
  const paths = userPaths(env);
  const file = flags.project
    ? path.join(findProject(cwd, paths.config).root, '.cairn/config.json')
    : paths.settingsFile;
  if (saveSetting(file, splitKey(key), value, env))
    print(`${value === undefined ? 'Removed' : 'Saved'} ${key} in ${file}.`);
  else print(`${key} is not set in ${file}.`);
}

function set(key: string, text: string, flags: ConfigFlags): void {
  const value = parseValue(text);
  // A rule that does not parse would stop every later start.
  if (splitKey(key)[0] === 'permissions')
    for (const rule of flatten(value).flatMap((item) => (Array.isArray(item.value) ? item.value : [])))
      checkRule(String(rule));
  try {
    save(key, value, flags);
  } catch (error) {
    // Where a setting is text, as a header is, `123` was meant as text.
    if (typeof value === 'object' || !messageOf(error).includes('expected string')) throw error;
    save(key, text, flags);
  }
}

export function define(command: Command): void {
  const flags = (): ConfigFlags => command.optsWithGlobals<ConfigFlags>();
  command.option('--project', "write to the project's settings instead of yours");
  command
    .command('list', { isDefault: true })
    .description('the settings in force')
    .action(() =>
      withCairn(flags(), (cairn) => {
        const items = flatten(shownSettings(cairn));
        const empty = `Nothing is set. Settings go in ${cairn.paths.settingsFile}.`;
        return printListing({ items, row: ({ key, value }) => [key, asText(value)], empty }, flags().json);
      }),
    );
  command
    .command('get <key>')
    .description('one setting, by dotted key')
    .action((key: string) =>
      withCairn(flags(), (cairn) => {
        const value = valueAt(shownSettings(cairn), splitKey(key));
        if (value === undefined) throw new CairnError(`${key} is not set. "cairn config list" shows what is.`);
        if (flags().json) printJson(value);
        else print(asText(value));
      }),
    );
  command
    .command('set <key> <value>')
    .description('save a setting; the value is JSON or plain text')
    .action((key: string, value: string) => set(key, value, flags()));
  command
    .command('unset <key>')
    .description('remove a setting')
    .action((key: string) => save(key, undefined, flags()));
}
