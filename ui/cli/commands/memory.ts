import type { Command } from 'commander';
import type { Cairn, MemoryScope } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import type { Flags } from '../flags.ts';
import { withStore } from '../open.ts';
import { print, printJson, printListing, warn } from '../output.ts';

type MemoryFlags = Flags & { global?: boolean };

interface Row {
  scope: MemoryScope;
  fact?: string;
  noted?: string;
  topic?: string;
  notes?: string;
}

const MAX_PROBLEMS = 10;

const scopeOf = (flags: MemoryFlags): MemoryScope => (flags.global ? 'global' : 'project');

async function rowsOf(cairn: Cairn, scope: MemoryScope): Promise<Row[]> {
  const memory = await cairn.memory(scope);
  return [
    ...memory.facts().map(({ text, noted }) => ({ scope, fact: text, noted })),
    ...memory.topics().map((topic) => ({ scope, ...topic })),
  ];
}

async function list(cairn: Cairn, flags: MemoryFlags): Promise<void> {
  const items = [...(flags.global ? [] : await rowsOf(cairn, 'project')), ...(await rowsOf(cairn, 'global'))];
  const row = ({ scope, noted, fact, topic }: Row): string[] => [scope, noted ?? 'topic', fact ?? topic ?? ''];
  await printListing({ items, row, empty: 'Nothing is remembered yet. Try /remember <fact>.' }, flags.json);
}

async function write(cairn: Cairn, flags: MemoryFlags, folder?: string): Promise<void> {
  const memory = await cairn.memory(scopeOf(flags));
  if (!folder) {
    print(memory.text());
    if (memory.topics().length) warn('Topics were left out. Name a folder to export them too.');
    return;
  }
  const files = memory.export(folder, { overwrite: flags.yes });
  if (flags.json) printJson(files);
  else print(`Wrote ${plural(memory.facts().length, 'fact')} and ${plural(files.length - 1, 'topic')} to ${folder}.`);
}

async function read(cairn: Cairn, flags: MemoryFlags, source: string): Promise<void> {
  const result = (await cairn.memory(scopeOf(flags))).import(source);
  const { facts, topics, known, problems } = result;
  const skipped = known ? `; ${known} already there` : '';
  if (flags.json) printJson(result);
  else
    print(`Added ${plural(facts, 'fact')} and ${plural(topics, 'topic')} to the ${scopeOf(flags)} memory${skipped}.`);
  for (const problem of problems.slice(0, MAX_PROBLEMS)) warn(`Left out ${problem}`);
  if (problems.length > MAX_PROBLEMS) warn(`${problems.length - MAX_PROBLEMS} more were left out.`);
  if (problems.length) process.exitCode = 1;
}

export function define(command: Command): void {
  function run(sub: Command, action: (cairn: Cairn, flags: MemoryFlags) => Promise<void>): Promise<void> {
    const flags = sub.optsWithGlobals<MemoryFlags>();
    return withStore(flags, (cairn) => action(cairn, flags));
  }

  command.option('--global', "the memory that every project shares, not this project's");
  command
    .command('list', { isDefault: true })
    .description('the facts and topics')
    .action((_, sub: Command) => run(sub, list));
  command
    .command('export [folder]')
    .description('write MEMORY.md and a file for each topic; with no folder, print the facts')
    .action((folder: string | undefined, _, sub: Command) => run(sub, (cairn, flags) => write(cairn, flags, folder)));
  command
    .command('import <folder>')
    .description('add what such a folder, or one file of facts, holds')
    .action((source: string, _, sub: Command) => run(sub, (cairn, flags) => read(cairn, flags, source)));
}
