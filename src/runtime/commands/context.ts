import { schemaOf } from '../../agent/calls/tool-schema.ts';
import { compact, describeCompaction } from '../../agent/compaction/compact.ts';
import { limitFor, windowOf } from '../../agent/compaction/token-budget.ts';
import type { Sent } from '../../agent/history.ts';
import { textTokens, tokensOf } from '../../agent/prompt/tokens.ts';
import type { LiveSession } from '../session/session.ts';
import type { CoreCommand } from './command.ts';

const BAR_CELLS = 24;

const KINDS: Record<Sent['role'], string> = {
  user: 'your messages',
  assistant: 'replies',
  tool: 'tool output',
  note: 'notes',
};

/** The estimated tokens of each part of the next request, in the order that they are sent. */
async function partsOf(session: LiveSession): Promise<Map<string, number>> {
  const { sections, tools } = await session.brief();
  const parts = new Map<string, number>();
  const add = (name: string, tokens: number): unknown => parts.set(name, (parts.get(name) ?? 0) + tokens);
  for (const section of sections) {
    const text = await section.render();
    if (text.trim()) add(section.name, textTokens(text));
  }
  for (const tool of tools)
    add(
      tool.name.startsWith('mcp_') ? 'MCP tools' : 'tools',
      tokensOf([{ role: 'epoch', system: '', key: '', tools: [schemaOf(tool)] }]),
    );
  for (const item of session.agent.history.items)
    add(item.role === 'note' && item.kind === 'summary' ? 'summary' : KINDS[item.role], tokensOf([item]));
  return parts;
}

function bar(share: number): string {
  const eighths = Math.max(1, Math.round(Math.min(1, share) * BAR_CELLS * 8));
  return '█'.repeat(Math.floor(eighths / 8)) + (['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'][eighths % 8] ?? '');
}

const count = (tokens: number): string => tokens.toLocaleString('en-US');

export const contextCommands: CoreCommand[] = [
  {
    name: 'compact',
    group: 'Working',
    args: '[focus]',
    description: 'Summarise the conversation to make room',
    idleOnly: true,
    activity: 'compacting',
    async run(focus, context) {
      const { agent } = context.session;
      const outcome = await compact(agent.parts, agent.history, context, { cause: 'request', focus });
      return { notice: describeCompaction(outcome) };
    },
  },
  {
    name: 'context',
    group: 'Working',
    description: 'Show where the tokens go',
    async run(_, { session }) {
      const [parts, window] = await Promise.all([partsOf(session), windowOf(session.agent.parts)]);
      const total = [...parts.values()].reduce((sum, tokens) => sum + tokens, 0);
      const widest = count(Math.max(...parts.values())).length;
      const rows = [...parts].map(([name, tokens]) => [name, count(tokens).padStart(widest), bar(tokens / total)]);
      const share = Math.ceil((100 * total) / window);
      const notice = `About ${count(total)} of ${count(window)} tokens (${share}%). Compacts at ${count(limitFor(window))}.`;
      return { display: { kind: 'table', rows }, notice };
    },
  },
];
