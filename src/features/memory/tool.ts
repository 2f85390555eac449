import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type Tool } from '../../protocol/tool.ts';
import { indexText } from './prompt-index.ts';
import { type Fact, MEMORY_SCOPES, type Memory, type MemoryScope, topicName } from './store.ts';

const input = z.object({
  action: z.enum(['write', 'read', 'remove']),
  fact: z.string().optional(),
  topic: z.string().optional(),
  notes: z.string().optional(),
  scope: z.enum(MEMORY_SCOPES).optional(),
});
type Args = z.infer<typeof input>;

const scopesOf = ({ scope }: Args): readonly MemoryScope[] => (scope ? [scope] : MEMORY_SCOPES);

function write(memory: Memory, { fact, topic, notes, scope = 'project' }: Args): string {
  if (notes && !topic) throw new CairnError('Notes need a topic. Name one.');
  if (!fact && !notes) throw new CairnError('Give a fact, or a topic and its notes.');
  return memory.atOnce(() => {
    const noted = topic && notes && memory.addNotes(scope, topic, notes);
    const pointer = topic && memory.notes(scope, topic) ? ` (topic: ${topicName(topic)})` : '';
    const added = fact && memory.add(scope, { text: fact + pointer });
    return noted || added ? `Saved in ${scope} memory.` : `Already in ${scope} memory.`;
  });
}

/** The scopes that have the topic; at least one. */
function scopesWith(memory: Memory, topic: string, args: Args): MemoryScope[] {
  const scopes = scopesOf(args).filter((scope) => memory.notes(scope, topic) !== undefined);
  if (scopes.length) return scopes;
  const known = scopesOf(args).flatMap((scope) => memory.topics(scope));
  throw new CairnError(
    `There is no topic "${topic}". ${known.length ? `The topics are: ${known.join(', ')}.` : 'None is saved.'}`,
  );
}

function read(memory: Memory, args: Args): string {
  const { topic } = args;
  if (!topic) return indexText(memory, scopesOf(args)) || 'Nothing is remembered yet.';
  const scopes = scopesWith(memory, topic, args);
  return scopes.map((scope) => `${topicName(topic)} (${scope})\n${memory.notes(scope, topic)}`).join('\n\n');
}

function onlyFact(memory: Memory, text: string, args: Args): Fact {
  const [fact, ...others] = memory.matching(text, scopesOf(args));
  if (!fact) throw new CairnError(`No fact holds "${text}". Read the memory to see them.`);
  if (others.length === 0) return fact;
  const candidates = [fact, ...others].map((candidate) => `- (${candidate.scope}) ${candidate.text}`);
  throw new CairnError(
    `Several facts match, so none was removed. Give one in full, with its scope:\n${candidates.join('\n')}`,
  );
}

/** What a removal would take: a fact, a topic, or both. */
function removal(memory: Memory, args: Args): { text: string; perform(): void } {
  const { topic } = args;
  if (!args.fact && !topic) throw new CairnError('Give the fact or the topic to remove.');
  const fact = args.fact ? onlyFact(memory, args.fact, args) : undefined;
  const [scope, other] = topic ? scopesWith(memory, topic, args) : [];
  if (other) throw new CairnError(`Both scopes have the topic "${topic}", so nothing was removed. Give the scope.`);
  return {
    text: [fact?.text ?? [], topic ? `the topic ${topicName(topic)}` : []].flat().join(', and '),
    perform(): void {
      if (fact) memory.remove(fact);
      if (topic && scope) memory.removeTopic(scope, topic);
    },
  };
}

export function memoryTool(memory: Memory): Tool<Args> {
  return defineTool({
    name: 'memory',
    description: 'Keep a one-line fact for later sessions, or longer notes under a topic. Never secrets or task state.',
    input,
    subject: ({ action, scope, fact, topic }) =>
      [action, scope === 'global' && scope, fact || topic].filter(Boolean).join(' '),
    touches: ({ action }) => (action === 'read' ? {} : { stored: true }),
    async preview(args) {
      const { action, fact, topic, notes, scope = 'project' } = args;
      if (action === 'remove') return { kind: 'output', text: `Forget: ${removal(memory, args).text}` };
      const lines = [`Remember in ${scope} memory:`, fact, notes && `Topic ${topic}:\n${notes}`];
      return { kind: 'output', text: lines.filter(Boolean).join('\n') };
    },
    async run(args) {
      if (args.action !== 'remove') return { text: (args.action === 'read' ? read : write)(memory, args) };
      const { text, perform } = removal(memory, args);
      memory.atOnce(perform);
      return { text: `Removed: ${text}` };
    },
  });
}
