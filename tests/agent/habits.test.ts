import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mendJson } from '../../src/agent/calls/mend-json.ts';
import { findTextCalls } from '../../src/agent/calls/text-calls.ts';
import { unquote } from '../../src/agent/calls/unquote.ts';
import { parseJson } from '../../src/protocol/json.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { rawCall } from '../support/replies.ts';

describe('calls written as text', () => {
  const find = (text) => findTextCalls(text, (name) => name === 'write');
  const ARGS = { path: 'a.ts', content: '  if (a < b) {\n    go("`x`");\n  }' };
  const json = JSON.stringify(ARGS);
  const hermes = `<tool_call>\n{"name": "write", "arguments": ${json}}\n</tool_call>`;
  const pairs = (form) => Object.entries(ARGS).map(form).join('\n');

  test.each([
    ['Hermes', hermes],
    ['Hermes, unclosed', hermes.replace('</tool_call>', '')],
    [
      'Qwen3-Coder',
      `<tool_call>\n<function=write>\n${pairs(([k, v]) => `<parameter=${k}>\n${v}\n</parameter>`)}\n</function>\n</tool_call>`,
    ],
    ['Llama in a tag', `<function=write>${json}</function>`],
    [
      'GLM',
      `<tool_call>write\n${pairs(([k, v]) => `<arg_key>${k}</arg_key>\n<arg_value>${v}</arg_value>`)}\n</tool_call>`,
    ],
    [
      'XML',
      `<function_calls>\n<invoke name="write">\n${pairs(([k, v]) => `<parameter name="${k}">${v}</parameter>`)}\n</invoke>\n</function_calls>`,
    ],
    [
      'DeepSeek V3',
      `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>write\n\`\`\`json\n${json}\n\`\`\`<｜tool▁call▁end｜><｜tool▁calls▁end｜>`,
    ],
    ['DeepSeek V3.1', `<｜tool▁call▁begin｜>write<｜tool▁sep｜>${json}<｜tool▁call▁end｜>`],
    ['Mistral', `[TOOL_CALLS] [{"name": "write", "arguments": ${json}}]`],
    ['newer Mistral', `[TOOL_CALLS]write[ARGS]${json}`],
  ])('%s is read, alone, after prose, and twice', (_, text) => {
    const read = (reply) => [
      find(reply).prose,
      ...find(reply).calls.map((found) => [found.name, JSON.parse(found.arguments)]),
    ];
    expect(read(text)).toEqual(['', ['write', ARGS]]);
    expect(read(`I will write it.\n\n${text}\n`)).toEqual(['I will write it.', ['write', ARGS]]);
    if (text.endsWith('>')) expect(read(`${text}\n${text}`)).toHaveLength(3);
  });

  test("Llama's bare object is read only when it is the whole reply", () => {
    const bare = `{"name": "write", "parameters": ${json}}`;
    expect(find(bare).calls).toHaveLength(1);
    expect([
      find(`Send ${bare}`),
      find(`\`\`\`json\n${bare}\n\`\`\``),
      find('{"name": "Ada", "arguments": {}}'),
    ]).toEqual([undefined, 'doubtful', undefined]);
  });

  test.each([
    [`Like so:\n\n\`\`\`xml\n${hermes}\n\`\`\``, undefined],
    [`Like so:\n\n~~~\n${hermes}`, undefined],
    ['Qwen opens with `<tool_call>`.', undefined],
    ['Qwen opens with <tool_call> and {a name}', undefined],
    ['<tool_call> is the tag that Qwen uses.', undefined],
    [`> ${hermes.replaceAll('\n', '')}`, undefined],
    [`It looks like this: ${hermes}`, 'doubtful'],
    [`${hermes}\nAnd that is a call.`, 'doubtful'],
    [hermes.slice(0, 60), 'garbled'],
    ['<function=write>\n<parameter=path>\na.ts\n</parameter>\n<parameter=content>\nhalf', 'garbled'],
  ])('%j is not run', (text, verdict) => {
    expect(find(text)).toBe(verdict);
  });
});

describe('arguments', () => {
  test.each([
    [String.raw`{"pattern": "\bid\d+\.ts"}`, { pattern: String.raw`\bid\d+\.ts` }],
    ['{"content": "a\n\tb\\n"}', { content: 'a\n\tb\n' }],
    ['{"a": [1, 2,], "b": "x,]",\n}', { a: [1, 2], b: 'x,]' }],
    ['```json\n{"a": "say \\"hi\\""}\n```', { a: 'say "hi"' }],
    [String.raw`{"path": "C:\users"}`, { path: String.raw`C:\users` }],
  ])('%j is mended', (written, meant) => {
    expect(JSON.parse(mendJson(written))).toEqual(meant);
  });

  test('valid JSON is left alone, and no part of it is ever made valid', () => {
    const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', '}', ',', '\n', '`') });
    fc.assert(
      fc.property(
        fc.dictionary(text, fc.oneof(text, fc.array(text), fc.dictionary(text, text))),
        fc.nat(),
        (value, n) => {
          const whole = JSON.stringify(value);
          expect(mendJson(whole)).toBe(whole);
          expect(parseJson(mendJson(whole.slice(0, n % whole.length)))).toBeUndefined();
        },
      ),
      { seed: 13, numRuns: 1000 },
    );
  });

  test('a value in quotes is unquoted only where the schema takes no string', () => {
    const properties = {
      tags: { type: 'array', items: { type: 'integer' } },
      on: { anyOf: [{ type: 'boolean' }, { type: 'null' }] },
      zip: { type: ['string', 'number'] },
      id: { type: 'integer' },
      free: {},
    };
    const given = { tags: '[1, "2"]', on: 'True', zip: '01', id: '9007199254740993', free: '[]', other: '3' };
    expect(unquote(given, { type: 'object', properties })).toEqual({ ...given, tags: [1, 2], on: true });
  });
});

test("other agents' names reach Cairn's tools, under the same rules and hooks", async () => {
  const hooks = { beforeTool: [{ match: 'write', command: 'exit 2' }] };
  const p = await project({
    files: { 'a.txt': 'id7\n' },
    settings: { hooks, permissions: { deny: ['bash(touch *)'] } },
  });
  const calls = [
    ['Read', { file_path: 'a.txt' }],
    ['str_replace_based_edit_tool', { command: 'view', path: 'a.txt' }],
    ['functions.update_plan', { explanation: 'x', plan: [{ step: 'Look', status: 'completed' }] }],
    ['run_shell_command', { command: 'touch b.txt' }],
    ['write_file', { path: 'b.txt', content: '' }],
  ];
  const turn = await p.talk(p.open({ mode: 'auto' }).start(), [
    { calls },
    rawCall('Grep', String.raw`{"pattern": "id\d"}`),
    'Done.',
  ]);
  expect(turn.results.map(({ ok, refused }) => refused ?? (ok && 'ok'))).toEqual(['ok', 'ok', 'ok', true, true, 'ok']);
  expect([turn.calls[0].name, turn.results[0].name, p.has('b.txt')]).toEqual(['Read', 'read', false]);
  expect(turn.results[5].text).toContain('id7');
});

test('another name does not bring back a tool that is withheld', async () => {
  const p = await project();
  const turn = await p.talk(p.open({ mode: 'auto', tools: ['read'] }).start(), [
    call('Bash', { command: 'touch b' }),
    'No.',
  ]);
  expect([turn.results[0].text, p.has('b')]).toEqual(['There is no tool named "Bash". The tools are: read.', false]);
});

test.each([
  ['auto', true],
  ['edits', false],
])('in %s mode, a path outside the workspace is refused with what would reach it', async (mode, namesBash) => {
  const p = await project({ files: { '../vendor/lib.py': 'x' } });
  const turn = await p.talk(p.open({ mode }).start(), [call('read', { path: '../vendor/lib.py' }), 'No.']);
  expect(turn.results[0]).toMatchObject({ refused: true, text: expect.stringContaining('--add-dir') });
  expect(turn.results[0].text.includes('bash can reach it')).toBe(namesBash);
});
