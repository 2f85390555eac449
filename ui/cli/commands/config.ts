import type { Command } from 'commander';
import { CairnError, editSetting, messageOf } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { isObject, jsonOrText } from '../json-argument.ts';
import { cairnOptions, withCairn } from '../open.ts';
import { print, printJson, printListing } from '../output.ts';

type ConfigFlags = Flags & { project?: boolean };

function flatten(value: unknown, key: string[] = []): Array<{ key: string; value: unknown }> {
  if (!isObject(value)) return [{ key: key.join('.'), value }];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, [...key, name]));
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** Works without opening the app, so that a wrong value can be mended with it. */
async function save(key: string, value: unknown, flags: ConfigFlags): Promise<void> {
  const { cwd, env } = cairnOptions(flags);
  const { file, changed } = await editSetting(key, value, { cwd, env, scope: flags.project ? 'project' : 'user' });
  if (changed) print(`${value === undefined ? 'Removed' : 'Saved'} ${key} in ${file}.`);
  else print(`${key} is not set in ${file}.`);
}

async function set(key: string, text: string, flags: ConfigFlags): Promise<void> {
  const value = jsonOrText(text);
  try {
    await save(key, value, flags);
  } catch (error) {
    // Where a setting is text, as a header is, `123` was meant as text.
    if (typeof value === 'object' || !messageOf(error).includes('expected string')) throw error;
    await save(key, text, flags);
  }
}

export function define(command: Command): void {
  const flags = (): ConfigFlags => command.optsWithGlobals<ConfigFlags>();
  command.option('--project', "write to the project's settings instead of yours");
  command
    .command('list', { isDefault: true })
    .description('the settings in force')
    .action(() =>
      withCairn(flags(), async (cairn) => {
        const items = flatten(await cairn.shownSettings());
        const empty = `Nothing is set. Settings go in ${cairn.paths.settingsFile}.`;
        return printListing({ items, row: ({ key, value }) => [key, asText(value)], empty }, flags().json);
      }),
    );
  command
    .command('get <key>')
    .description('one setting, by dotted key')
    .action((key: string) =>
      withCairn(flags(), async (cairn) => {
        const value = await cairn.shownSettings(key);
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
