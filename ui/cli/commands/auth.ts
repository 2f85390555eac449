import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import type { Command } from 'commander';
import { type Cairn, type ProviderInfo, UsageError } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { print, printListing } from '../output.ts';
import { readStdin } from '../stdin.ts';

type AuthFlags = Flags & { list?: boolean; remove?: boolean };

function keyState({ key, keyEnv, needsKey }: ProviderInfo): string {
  if (key === 'environment') return `from ${keyEnv}`;
  if (key === 'command') return 'from apiKeyCommand';
  if (key === 'saved') return 'saved';
  return needsKey ? `none (${keyEnv})` : 'not needed';
}

/** Never from an argument, where the shell's history and `ps` would show it. */
async function readKey(provider: string): Promise<string> {
  if (!process.stdin.isTTY) return (await readStdin({ optional: false })).trim();
  process.stderr.write(`Key for ${provider} (not shown): `);
  const silent = new Writable({ write: (_chunk, _encoding, next) => next() });
  const lines = createInterface({ input: process.stdin, output: silent, terminal: true });
  const key = await lines.question('').catch(() => '');
  lines.close();
  process.stderr.write('\n');
  return key.trim();
}

async function changeKey(cairn: Cairn, name: string, { remove }: AuthFlags): Promise<void> {
  const known = cairn.providers();
  const provider = known.find((candidate) => candidate.name === name);
  // The word is not repeated back: it may be a key, typed in the wrong place.
  if (!provider)
    throw new UsageError(`That is not a provider. Choose one of: ${known.map((other) => other.name).join(', ')}.`);
  const key = remove ? undefined : await readKey(name);
  if (key !== undefined && !/^[\x21-\x7e]+$/.test(key))
    throw new UsageError('A key is one word of printable ASCII. Nothing was saved; copy it again.');
  cairn.saveKey(name, key);
  print(remove ? `Removed the saved key for ${name}.` : `Saved the key for ${name} in ${cairn.paths.keysFile}.`);
  if (provider.key === 'environment') print(`${provider.keyEnv} is set, and is used first.`);
  if (provider.key === 'command') print(`providers.${name}.apiKeyCommand is set, and is used first.`);
}

export function define(command: Command): void {
  command
    .argument('[provider]', 'save a key for it, typed or piped in')
    .allowExcessArguments()
    .option('--list', 'show the providers and where their keys come from')
    .option('--remove', "remove the provider's saved key")
    .action(async (provider: string | undefined) => {
      const flags = command.optsWithGlobals<AuthFlags>();
      // Commander's own error would repeat the words, and the second is most likely a key.
      if (command.args.length > 1)
        throw new UsageError(
          'A key is never an argument: run "cairn auth <provider>" and type it, or pipe it in. To send these words as a prompt, put them in quotes.',
        );
      if (provider) return withCairn(flags, (cairn) => changeKey(cairn, provider, flags));
      if (flags.remove) throw new UsageError('Name the provider: cairn auth <provider> --remove');
      if (process.stdin.isTTY && process.stdout.isTTY && !flags.list && !flags.json) {
        process.exitCode = await (await import('../interactive.ts')).runInteractive('/auth', flags);
        return;
      }
      const row = (info: ProviderInfo): string[] => [info.name, keyState(info), info.baseUrl];
      const header = ['provider', 'key', 'address'];
      await withCairn(flags, (cairn) => printListing({ items: cairn.providers(), header, row, empty: '' }, flags.json));
    });
}
