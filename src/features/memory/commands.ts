import fs from 'node:fs';
import path from 'node:path';
import type { CommandContext, CommandResult, SlashCommand } from '../../protocol/command.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { takeFirstFlag } from '../command-flags.ts';
import { confirm } from '../command-input.ts';
import type { ProjectContext } from '../context.ts';
import { applyEdit, indexFileText, parseIndexFile } from './files.ts';
import { memoryOf } from './open.ts';
import { MEMORY_SCOPES, type Memory, type MemoryScope } from './store.ts';

const EDITING_HINT = '<!-- One fact a line. Delete a line to forget it; a new one needs no time. -->\n';

type Context = CommandContext & { project: ProjectContext };

function storedMemory(project: ProjectContext): Memory {
  if (project.storeError) throw project.storeError;
  return memoryOf(project);
}

function list(memory: Memory, scopes: readonly MemoryScope[]): CommandResult {
  const rows = scopes.flatMap((scope) =>
    [
      ...memory.facts(scope).map(({ noted, text }) => [noted.slice(0, 10), text]),
      ...memory.topics(scope).map((name) => ['topic', name]),
    ].map((row, at) => [at ? '' : scope, ...row]),
  );
  return rows.length
    ? { display: { kind: 'table', rows } }
    : { notice: 'Nothing is remembered yet. Try /remember <fact>.' };
}

function showTopic(memory: Memory, topic: string, scopes: readonly MemoryScope[]): CommandResult {
  const notes = scopes.flatMap((scope) => memory.notes(scope, topic) ?? []);
  if (notes.length === 0)
    throw new CairnError(`There is no topic "${topic}". /memory lists them, and /memory edit opens the facts.`);
  return { display: { kind: 'markdown', text: notes.join('\n\n---\n\n') }, viewer: `Memory: ${topic}` };
}

async function edit(scope: MemoryScope, context: Context): Promise<CommandResult> {
  const { project } = context;
  if (!context.edit)
    throw new CairnError('/memory edit needs the full-screen app. Use "cairn memory export" and "import".');
  const memory = storedMemory(project);
  const before = EDITING_HINT + indexFileText(memory, scope);
  const after = await context.edit(before);
  if (parseIndexFile(before).length && !parseIndexFile(after).length)
    await confirm(context, { title: `Forget every ${scope} fact?`, reason: 'The editor left none.' });
  try {
    const { added, removed } = applyEdit(memory, scope, before, after);
    return { notice: added || removed ? `Memory saved: ${added} added, ${removed} removed.` : 'Memory is unchanged.' };
  } catch (error) {
    const kept = path.join(project.paths.data, 'unsaved-memory.md');
    fs.writeFileSync(kept, after, { mode: 0o600 });
    throw new CairnError(`${messageOf(error)} Your text is in ${kept}.`);
  }
}

async function forgetAll(memory: Memory, scope: MemoryScope, context: Context): Promise<CommandResult> {
  const [facts, topics] = [memory.facts(scope).length, memory.topics(scope).length];
  if (facts + topics === 0) return { notice: `The ${scope} memory is empty.` };
  await confirm(context, {
    title: `Forget all of ${scope === 'global' ? 'the global' : "this project's"} memory?`,
    reason: `Its facts (${facts}) and topics (${topics}) cannot be brought back.`,
  });
  memory.clear(scope);
  return { notice: `Forgot all of the ${scope} memory.` };
}

function forget(memory: Memory, text: string, scopes: readonly MemoryScope[], interactive: boolean): CommandResult {
  const topics = scopes.flatMap((scope) => memory.topics(scope).map((name) => ({ scope, name })));
  const named = topics.filter(({ name }) => [name, `topic ${name}`].includes(text.toLowerCase()));
  const candidates = [
    ...memory.matching(text, scopes).map((fact) => ({ ...fact, remove: () => memory.remove(fact) })),
    ...named.map(({ scope, name }) => ({
      scope,
      text: `topic ${name}`,
      remove: () => memory.removeTopic(scope, name),
    })),
  ];
  const exact = candidates.filter((candidate) => candidate.text === text);
  const [first, second] = exact.length ? exact : candidates;
  if (!first) throw new CairnError(`Nothing remembered holds "${text}". /memory lists the facts.`);
  if (!second) {
    first.remove();
    return { notice: `Forgot: ${first.text}` };
  }
  const items = candidates.map(({ scope, text }) => ({
    label: text,
    hint: scope,
    command: `/forget --${scope} ${text}`,
  }));
  const choices = { title: 'Forget which?', items };
  return interactive ? { choices } : { choices, notice: 'Several match, so nothing was forgotten.', failed: true };
}

export const memoryCommands: SlashCommand<Context>[] = [
  {
    name: 'memory',
    group: 'Knowledge',
    args: '[edit]',
    description: 'List what is remembered, edit it, or read a topic',
    run(args, context) {
      const words = args.split(/\s+/);
      const flag = MEMORY_SCOPES.find((scope) => words.includes(`--${scope}`));
      const text = words.filter((word) => word !== `--${flag}`).join(' ');
      if (text === 'edit') return edit(flag ?? 'project', context);
      const [memory, scopes] = [storedMemory(context.project), flag ? [flag] : MEMORY_SCOPES];
      return text ? showTopic(memory, text, scopes) : list(memory, scopes);
    },
  },
  {
    name: 'remember',
    group: 'Knowledge',
    args: '<fact>',
    description: 'Keep a fact; with --global first, for every project',
    run(args, { project }) {
      const { flag: scope = 'project', text } = takeFirstFlag(args, MEMORY_SCOPES);
      const where = scope === 'global' ? 'every project' : 'this project';
      return {
        notice: `${storedMemory(project).add(scope, { text }) ? 'Remembered' : 'Already remembered'} for ${where}.`,
      };
    },
  },
  {
    name: 'forget',
    group: 'Knowledge',
    args: '[text]',
    description: "Forget one fact, or all of this project's",
    run(args, context) {
      const { flag, text } = takeFirstFlag(args, MEMORY_SCOPES);
      const memory = storedMemory(context.project);
      return text
        ? forget(memory, text, flag ? [flag] : MEMORY_SCOPES, context.interactive)
        : forgetAll(memory, flag ?? 'project', context);
    },
  },
];
