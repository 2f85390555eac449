import type { ToolInfo, ToolKind } from '../../../../src/index.ts';
import type { FileDiff } from '../../../../src/protocol/display.ts';
import type { AgentEvent } from '../../../../src/protocol/events.ts';
import { type Entry, type ToolMessage, textOf, userMessage } from '../../../../src/protocol/messages.ts';

const cart: FileDiff = {
  path: 'src/cart.ts',
  status: 'modified',
  added: 1,
  removed: 1,
  hunks: [
    {
      oldStart: 5,
      newStart: 5,
      lines: [
        '   for (const item of items) {',
        '-    sum += item.price;',
        '+    sum += item.price * item.qty;',
        '   }',
      ],
    },
  ],
};

const ANSWER = `## Fixed

The total now multiplies each **price** by its \`qty\`; see [the docs](https://example.com/cart).

| Case | Before | After |
|---|--:|--:|
| Two apples at 3 | 3 | 6 |
| 空のカート | 0 | 0 |

1. Changed \`total\`
   - kept the *signature*
2. Ran the tests

- [x] quantity
- [ ] discounts

> Prices are still floats.

\`\`\`ts
// The sum of the cart
export const total = (items: Item[]) => sum(items, 'price', 0);
\`\`\``;

type Result = Omit<ToolMessage, 'role' | 'callId' | 'ok' | 'text'> & Partial<ToolMessage>;

/** A reply that makes calls, and their results. */
export function batch(...results: Result[]): Entry[] {
  return [
    {
      role: 'assistant',
      stop: 'end',
      content: results.map(({ name }, id) => ({ type: 'call', id: `c${id}`, name, arguments: '{}' })),
    },
    ...results.map((result, id): Entry => ({ role: 'tool', callId: `c${id}`, ok: true, text: 'ok', ...result })),
  ];
}

export function answer(text: string): Entry {
  return { role: 'assistant', stop: 'end', content: [{ type: 'text', text }] };
}

const log = `${Array.from({ length: 16 }, (_, line) => `case ${line}`).join('\n')}\n\x1b[31mTests  1 failed\x1b[0m (3)\n`;

export const SAMPLE: Entry[] = [
  userMessage('the cart total ignores quantity, fix it', [{ type: 'text', text: '<file path="notes.md">…</file>' }]),
  { role: 'note', kind: 'mode', text: 'never drawn' },
  { role: 'assistant', stop: 'end', content: [{ type: 'reasoning', text: 'Look at the cart first.\nThen test.' }] },
  ...batch({ name: 'read', subject: 'src/cart.ts' }, { name: 'read', subject: 'src/cart.test.ts' }),
  ...batch({ name: 'read', subject: 'gone.ts', ok: false, text: 'gone.ts does not exist.' }),
  ...batch(
    { name: 'todo', display: { kind: 'todos', items: [{ text: 'Fix total', status: 'in_progress' }] } },
    { name: 'bash', subject: 'npm test', ok: false, ms: 1234, display: { kind: 'output', text: log, exitCode: 1 } },
    { name: 'edit', subject: 'src/cart.ts', display: { kind: 'diff', files: [cart] } },
    { name: 'bash', subject: 'git push', ok: false, refused: true, text: 'Refused. The user said no.' },
    { name: 'mcp__docs__lookup', subject: 'cart', text: 'A cart holds items.' },
  ),
  answer(ANSWER),
  {
    role: 'event',
    event: {
      type: 'checks',
      results: [
        { name: 'typecheck', status: 'passed' },
        { name: 'lint', status: 'missing' },
      ],
    },
  },
  { role: 'event', event: { type: 'changes', files: [cart] } },
];

/** The events that the engine sends while it stores these entries, up to the turn's `done`. */
export function eventsOf(entries: Entry[]): AgentEvent[] {
  return entries.flatMap((entry): AgentEvent[] => {
    if (entry.role === 'user')
      return [{ type: 'user', text: textOf(entry), attachments: entry.content.slice(1).map(() => 'notes.md') }];
    if (entry.role === 'event') return [entry.event];
    if (entry.role === 'tool') return [{ type: 'tool_result', id: entry.callId, ...entry }];
    if (entry.role !== 'assistant') return [];
    const deltas = entry.content.flatMap((part): AgentEvent[] =>
      part.type === 'call' ? [] : (part.text.match(/.{1,7}/gs) ?? []).map((delta) => ({ type: part.type, delta })),
    );
    const calls = entry.content.flatMap((part): AgentEvent[] =>
      part.type === 'call' ? [{ type: 'tool_call', id: part.id, name: part.name, args: {}, subject: '' }] : [],
    );
    return [...deltas, { type: 'usage', input: 1, output: 1, cached: 0 }, ...calls];
  });
}

const KINDS: Record<string, ToolKind> = {
  read: 'read',
  list: 'search',
  search: 'search',
  todo: 'tasks',
  task: 'delegate',
  propose_plan: 'plan',
  ask_user: 'question',
};
const LABELS: Record<string, string> = { propose_plan: 'plan', ask_user: 'ask' };

export function toolInfo(name: string): ToolInfo {
  return { kind: KINDS[name] ?? 'other', label: LABELS[name] ?? name };
}
