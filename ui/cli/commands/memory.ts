import path from 'node:path';
import type { Command } from 'commander';
import { exportMemory, importMemory, indexFileText } from '../../../src/features/memory/files.ts';
import { memoryOf } from '../../../src/features/memory/open.ts';
import { MEMORY_SCOPES, type MemoryScope } from '../../../src/features/memory/store.ts';
import { plural } from '../../../src/protocol/wording.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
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

function list(cairn: LiveCairn, flags: MemoryFlags): Promise<void> {
  const memory = memoryOf(cairn.project);
  const items = (flags.global ? [scopeOf(flags)] : MEMORY_SCOPES).flatMap((scope): Row[] => [
    ...memory.facts(scope).map(({ text, noted }) => ({ scope, fact: text, noted })),
    ...memory.topics(scope).map((topic) => ({ scope, topic, notes: memory.notes(scope, topic) })),
  ]);
  const row = ({ scope, noted, fact, topic }: Row): string[] => [scope, noted ?? 'topic', fact ?? topic ?? ''];
  return printListing({ items, row, empty: 'Nothing is remembered yet. Try /remember <fact>.' }, flags.json);
}

function write(cairn: LiveCairn, flags: MemoryFlags, folder?: string): void {
  const [memory, scope] = [memoryOf(cairn.project), scopeOf(flags)];
  if (!folder) {
    print(indexFileText(memory, scope));
    if (memory.topics(scope).length) warn('Topics were left out. Name a folder to export them too.');
    return;
  }
  const files = exportMemory(memory, scope, path.resolve(cairn.project.cwd, folder), Boolean(flags.yes));
  if (flags.json) printJson(files);
  else
    print(`Wrote ${plural(memory.facts(scope).length, 'fact')} and ${plural(files.length - 1, 'topic')} to ${folder}.`);
}

function read(cairn: LiveCairn, flags: MemoryFlags, source: string): void {
  const result = importMemory(memoryOf(cairn.project), scopeOf(flags), path.resolve(cairn.project.cwd, source));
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
  function run(sub: Command, action: (cairn: LiveCairn, flags: MemoryFlags) => void | Promise<void>): Promise<void> {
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
