import { expect, test } from 'vitest';
import * as z from 'zod';
import { askUserTool } from '../../src/tools/planning/ask-user.ts';
import { proposePlanTool } from '../../src/tools/planning/propose-plan.ts';
import { todoTool } from '../../src/tools/planning/todo.ts';
import { bashTool } from '../../src/tools/shell/bash.ts';
import { timeTool } from '../../src/tools/shell/time.ts';
import { fetchTool } from '../../src/tools/web/fetch.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

const answering = (answer) => toolContext({}, { mode: () => 'plan', ask: async () => answer });

test('the schemas stay small, because every request carries them', () => {
  const size = ({ name, description, input }) =>
    JSON.stringify({ name, description, parameters: { ...z.toJSONSchema(input, { io: 'input' }), $schema: undefined } })
      .length;
  const tools = [bashTool, timeTool, todoTool, proposePlanTool, askUserTool, fetchTool];
  expect(size(bashTool)).toBeLessThan(500);
  expect(tools.reduce((sum, tool) => sum + size(tool), 0)).toBeLessThan(2200);
  expect(z.toJSONSchema(todoTool.input, { io: 'input' }).properties.items.items.required).toEqual(['text', 'status']);
});

test('time gives the present moment', async () => {
  const before = Date.now();
  const { text } = await runTool(timeTool, {}, toolContext());
  expect(Date.parse(text.split('UTC: ')[1])).toBeGreaterThanOrEqual(before);
});

test('todo takes the spellings that models use, and rejects a status that it cannot place', async () => {
  const todos = [{ content: 'a', status: 'Done' }, { text: 'b', status: 'in-progress' }, 'c'];
  expect((await runTool(todoTool, { todos }, toolContext())).display.items).toEqual([
    { text: 'a', status: 'completed' },
    { text: 'b', status: 'in_progress' },
    { text: 'c', status: 'pending' },
  ]);
  await expect(runTool(todoTool, { items: [{ text: 'a', status: 'x' }] }, toolContext())).rejects.toThrow(
    'in_progress',
  );
});

test('outside plan mode a plan is put to nobody', async () => {
  const context = toolContext();
  expect((await runTool(proposePlanTool, { plan: 'p' }, context)).text).toContain('Proceed');
  expect(context.questions).toEqual([]);
});

test.each([
  [{ choice: 'approve', mode: 'edits' }, 'The user approved', 'mine'],
  [{ choice: 'approve', mode: 'edits', plan: 'theirs' }, 'theirs', 'theirs'],
  [{ choice: 'no', feedback: 'add tests' }, 'add tests', 'mine\n\n*Not approved.* add tests'],
  [{ choice: 'no' }, 'did not approve', 'mine\n\n*Not approved.*'],
  [{ choice: 'no', unattended: true }, 'final answer', 'mine\n\n*Not approved.*'],
])('the model learns that its plan was answered with %j', async (answer, told, shown) => {
  expect(await runTool(proposePlanTool, { plan: 'mine' }, answering(answer))).toEqual({
    text: expect.stringContaining(told),
    display: { kind: 'markdown', text: shown },
  });
});

test.each([
  [{ choice: 'reply', text: 'blue' }, 'answered: blue'],
  [{ choice: 'no' }, 'chose not to answer'],
  [{ choice: 'no', unattended: true }, 'Nobody'],
])('the model learns that its question was answered with %j', async (answer, told) => {
  const args = { question: 'Which?', options: ['red', { label: 'blue' }] };
  expect((await runTool(askUserTool, args, answering(answer))).text).toContain(told);
});
