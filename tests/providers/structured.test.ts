import { expect, test } from 'vitest';
import { parseReply, visibleText } from '../../src/providers/structured/reply.ts';
import { project } from '../support/project.ts';

const READ = { name: 'read', arguments: { path: 'a.txt' } };
const said = (text, calls = []) => JSON.stringify({ text, calls });
const rejection = (message, status = 400) => ({ status, body: { error: { message } } });

test.each([
  [400, 'registry.ollama.ai/library/gemma does not support tools'],
  [500, 'tools param requires --jinja flag'],
  [404, 'No endpoints found that support tool use.'],
])('after a %i "%s" the calls go as structured output, until the next run', async (status, message) => {
  const p = await project({ files: { 'a.txt': 'alpha\n' } });
  const cairn = p.open();
  const turn = await p.talk(cairn.start(), [
    rejection(message, status),
    `<think>hm</think>${said('Looking. ', [READ])}`,
    said('It says "alpha".'),
  ]);
  expect([turn.text, turn.results[0].ok, turn.of('reasoning').length > 0]).toEqual([
    'Looking. It says "alpha".',
    true,
    true,
  ]);
  expect(p.model.requests[1].body.response_format.type).toBe('json_schema');
  expect(p.sent()).toMatch(/<tool-result name=\\"read\\".*alpha/);
  await p.talk(cairn.start(), ['Plain words.']);
  await p.talk(p.open().start(), ['Plain words.']);
  expect(p.model.requests.map(({ tools }) => tools.length > 0)).toEqual([true, false, false, false, true]);
});

test("a model's settings can say so, and a server that takes no schema goes without", async () => {
  const p = await project({ provider: { models: { scripted: { tools: false } } } });
  const touch = { name: 'bash', arguments: { command: 'touch made' } };
  const turn = await p.talk(p.open().start(), [
    rejection('response_format is not supported'),
    said('', [touch]),
    said('Refused, then.'),
  ]);
  expect([turn.text, turn.results[0].refused, p.has('made')]).toEqual(['Refused, then.', true, false]);
  expect(p.model.requests.map(({ body }) => [body.tools, 'response_format' in body])).toEqual([
    [undefined, true],
    [undefined, false],
    [undefined, false],
  ]);
});

test.each([
  [said('Line\n"two" é 😀', [READ]), 'Line\n"two" é 😀', ['{"path":"a.txt"}']],
  [`\`\`\`json\n${said('Fenced', [READ])}\n\`\`\``, 'Fenced', ['{"path":"a.txt"}']],
  [JSON.stringify(READ), '', ['{"path":"a.txt"}']],
  [`First a < b.\n<tool_call>${JSON.stringify(READ)}</tool_call>`, 'First a < b.', ['{"path":"a.txt"}']],
  [said('Cut', [READ]).slice(0, -8), 'Cut', ['']],
  ['{"name": "shop", "version": "1"}', '{"name": "shop", "version": "1"}', []],
  ['Use:\n```js\nx()\n```', 'Use:\n```js\nx()\n```', []],
])('%j is read rightly, and what streams is the start of its text', (raw, text, args) => {
  const parsed = parseReply(raw);
  expect([parsed.text, parsed.calls.map((call) => call.arguments)]).toEqual([text, args]);
  for (let end = 0; end <= raw.length; end++) expect(text.startsWith(visibleText(raw.slice(0, end)))).toBe(true);
});
