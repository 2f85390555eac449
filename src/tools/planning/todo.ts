import * as z from 'zod';
import { TODO_STATUSES, type Todo } from '../../protocol/display.ts';
import { defineTool } from '../../protocol/tool.ts';

const SPELLINGS: Array<[RegExp, Todo['status']]> = [
  [/^(pending|to.?do|open|new|not.?started|waiting|blocked|)$/i, 'pending'],
  [/^(in.?progress|active|doing|started|current|working|running|wip)$/i, 'in_progress'],
  [/^(completed?|done|finished|closed|cancell?ed)$/i, 'completed'],
];

const looseItem = z.looseObject({ status: z.string().nullish() });

function mendItem(item: unknown): unknown {
  if (typeof item === 'string') return { text: item, status: 'pending' };
  const { data } = looseItem.safeParse(item);
  if (!data) return item;
  const status = SPELLINGS.find(([spelling]) => spelling.test(data.status?.trim() ?? ''))?.[1] ?? data.status;
  return { text: data.text ?? data.content ?? data.title ?? data.step ?? data.description, status };
}

function progress(items: Todo[]): string {
  return `${items.filter((item) => item.status === 'completed').length} of ${items.length} done`;
}

export const todoTool = defineTool({
  name: 'todo',
  kind: 'tasks',
  audience: 'main',
  description: 'Replace the task list that the user sees. Use it for work of 3+ steps, with one item in_progress.',
  input: z.object({
    items: z.array(z.preprocess(mendItem, z.object({ text: z.string(), status: z.enum(TODO_STATUSES) }))),
  }),
  repair: ({ todos, plan, merge: _merge, ...rest }) => ({ items: todos ?? plan, ...rest }),
  subject: ({ items }) => progress(items),
  touches: () => ({}),
  async run({ items }) {
    return { text: `Task list updated: ${progress(items)}.`, display: { kind: 'todos', items } };
  },
});
