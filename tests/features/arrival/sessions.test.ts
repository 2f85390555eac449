import fs from 'node:fs';
import { expect, test } from 'vitest';
import { textOf } from '../../../src/protocol/messages.ts';
import { KEY, project } from '../../support/project.ts';
import { claudeChat, claudeFile, claudeLine, jsonl } from './transcripts.ts';

const use = (id, command) => [{ type: 'tool_use', id, name: 'Bash', input: { command } }];
const result = (tool_use_id, content, is_error) => [{ type: 'tool_result', tool_use_id, content, is_error }];
const rollout = (rows) => jsonl(rows.map(([type, payload]) => ({ timestamp: '2026-10-01T10:00:00Z', type, payload })));
const codexFile = (p, name) => `${p.home}/.codex/sessions/2026/10/01/rollout-${name}`;
const said = (role, text) => ['response_item', { type: 'message', role, content: [{ type: 'output_text', text }] }];

function outline(cairn, id) {
  return cairn.sessions.entries(id).map(({ entry }) => {
    if (entry.role === 'compaction') return `summary: ${entry.summary}`;
    const calls = entry.content?.flatMap(({ type, name }) => (type === 'call' ? name : [])) ?? [];
    return [`${entry.ok === false ? 'failed' : entry.role}:`, textOf(entry), ...calls].filter(Boolean).join(' ');
  });
}

/** A Zstandard frame of one block that is stored as it is. */
function zstd(text) {
  const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x50, 0, 0, 0]);
  head.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([head, Buffer.from(text)]);
}

test("Claude Code's latest branch is taken whole, and can be searched, exported and resumed on any wire", async () => {
  const p = await project();
  const line = (...parts) => claudeLine(p, ...parts);
  const rows = [
    { type: 'file-history-snapshot' },
    line(1, null, 'user', 'Caveat', { isMeta: true }),
    line(2, 1, 'user', [
      { type: 'text', text: '<ide_opened_file>x</ide_opened_file>' },
      { type: 'text', text: 'count\u2028otters' },
    ]),
    line(3, 2, 'assistant', 'A dead branch.'),
    line(4, 2, 'assistant', [{ type: 'thinking', thinking: 'Hm.', signature: 'sealed' }, ...use('t1', 'wc otters')], {
      id: 'both',
    }),
    line(5, 4, 'assistant', use('t2', 'env'), { id: 'both' }),
    line(6, 5, 'user', result('t2', [{ type: 'text', text: KEY }], true)),
    line(7, 4, 'user', result('t1', '12 kelp')),
    { type: 'attachment', uuid: 'u8', parentUuid: 'u7' },
    line(9, 8, 'assistant', 'API Error', { isApiErrorMessage: true }),
    line(10, 9, 'assistant', 'Twelve.'),
    line(11, null, 'user', 'A side job.', { isSidechain: true }),
    { type: 'ai-title', aiTitle: 'Otter count' },
  ];
  p.write(claudeFile(p), `\ufeff${jsonl(rows).replaceAll('\n', '\r\n')}{"torn`);
  const cairn = p.open();
  const [{ id }] = await cairn.importSessions();
  expect(outline(cairn, id)).toEqual([
    'user: count\u2028otters',
    'assistant: Bash Bash',
    expect.stringMatching(/^failed: (?!test-key)/),
    'tool: 12 kelp',
    'assistant: Twelve.',
  ]);
  expect((await cairn.search('kelp')).sessions).toMatchObject([
    { id, title: 'Otter count', messageCount: 5, updatedAt: Date.UTC(2026, 10, 1, 10, 0, 10) },
  ]);
  expect(await p.ok(['export'])).toContain('12 kelp');
  for (const wire of ['chat', 'responses', 'messages']) {
    const { done } = await p.talk(cairn.fork(id, undefined, { model: `${wire}/scripted` }), ['Yes.']);
    expect([done.reason, p.sent().match(/12 kelp|Twelve|sealed/g)]).toEqual(['finished', ['12 kelp', 'Twelve']]);
  }
});

test('what came before a summary is kept, and only the summary is sent', async () => {
  const p = await project();
  const after = [
    { type: 'system', subtype: 'compact_boundary', uuid: 'u3', parentUuid: null, logicalParentUuid: 'u2' },
    claudeLine(p, 4, 3, 'user', 'All about mustelids.', { isCompactSummary: true }),
    claudeLine(p, 5, 4, 'user', '<command-name>/ship</command-name>\n<command-args>now</command-args>'),
    claudeLine(p, 6, 5, 'assistant', 'Shipped.'),
  ];
  p.write(claudeFile(p), claudeChat(p, 'count otters') + jsonl(after));
  const cairn = p.open();
  const [{ id }] = await cairn.importSessions();
  expect(outline(cairn, id)).toEqual([
    'user: count otters',
    'assistant: Yes.',
    'summary: All about mustelids.',
    'user: /ship now',
    'assistant: Shipped.',
  ]);
  await p.talk(cairn.resume(id), ['Yes.']);
  expect(p.sent().match(/otters|mustelids|Shipped/g)).toEqual(['mustelids', 'Shipped']);
});

test("Codex's prompts come from its events, in a plain or a packed file, and only this project's", async () => {
  const p = await project({ git: true });
  const typed = (text) => [
    'event_msg',
    { type: 'item_completed', item: { type: 'UserMessage', content: [{ type: 'text', text }] } },
  ];
  const body = [
    said('user', '<environment_context>'),
    ['event_msg', { type: 'user_message', message: 'count herons' }],
    typed('count herons'),
    ['response_item', { type: 'function_call', name: 'shell', call_id: 'a', arguments: '{"command":["ls"]}' }],
    ['response_item', { type: 'custom_tool_call', name: 'apply_patch', call_id: 'b', input: '*** Begin Patch' }],
    [
      'response_item',
      { type: 'function_call_output', call_id: 'a', output: '{"output":"none","metadata":{"exit_code":1}}' },
    ],
    [
      'response_item',
      { type: 'custom_tool_call_output', call_id: 'b', output: [{ type: 'input_text', text: 'Done' }] },
    ],
    typed('a mistake'),
    said('assistant', 'Taken back.'),
    ['event_msg', { type: 'thread_rolled_back', num_turns: 1 }],
    typed('again'),
    said('assistant', 'Three.'),
  ];
  const session = (id, cwd, source) => rollout([['session_meta', { id, cwd, source }], ...body]);
  p.write(codexFile(p, 'a.jsonl'), session('a', p.dir));
  p.write(codexFile(p, 'b.jsonl.zst'), zstd(session('b', p.at('sub'))));
  p.write(codexFile(p, 'c.jsonl'), session('c', `${p.dir}-two`));
  p.write(codexFile(p, 'd.jsonl'), session('d', p.dir, { subagent: 'review' }));
  const cairn = p.open();
  const expected = [
    'user: count herons',
    'assistant: shell apply_patch',
    'failed: none',
    'tool: Done',
    'user: again',
    'assistant: Three.',
  ];
  expect((await cairn.importSessions()).map(({ id }) => outline(cairn, id))).toEqual([expected, expected]);
});

test('a Codex session is found however far into its first line the folder is', async () => {
  const p = await project();
  const chat = [['event_msg', { type: 'user_message', message: 'hi' }], said('assistant', 'Ho.')];
  const instructions = '{"cwd":"/elsewhere"} '.repeat(200);
  p.write(codexFile(p, 'a.jsonl'), rollout([['session_meta', { instructions, id: 'a', cwd: p.dir }], ...chat]));
  p.write(codexFile(p, 'b.jsonl'), rollout([['session_meta', { instructions, id: 'b', cwd: '/other' }], ...chat]));
  expect(await p.open().start().importNotice()).toContain('1 session from');
});

test('a session that has grown is copied again, unless it has gone on in Cairn too', async () => {
  const p = await project();
  p.write(claudeFile(p), claudeChat(p, 'count otters'));
  const grow = (number) =>
    fs.appendFileSync(claudeFile(p), jsonl([claudeLine(p, number, number - 1, 'user', `seal ${number}`)]));
  const cairn = p.open();
  const run = async () => (await cairn.importSessions())[0];
  const { id } = await run();
  cairn.sessions.rename(id, 'Mine');
  expect((await run()).status).toBe('already there');
  grow(3);
  expect(await run()).toMatchObject({ status: 'updated', id, title: 'Mine' });
  expect((await cairn.search('seal')).sessions).toMatchObject([{ id }]);
  const session = cairn.resume(id);
  await p.talk(session, ['In Cairn.']);
  await session.close();
  grow(4);
  expect(await run()).toMatchObject({ status: 'skipped', reason: expect.stringContaining('both there and in Cairn') });
  expect(cairn.sessions.list({})).toMatchObject([{ id, messageCount: 5 }]);
});

test('a damaged file is skipped by name, and leaves nothing behind', async () => {
  const p = await project();
  p.write(claudeFile(p, 'bad'), `${claudeChat(p, 'first')}\0\0\n${claudeChat(p, 'second')}`);
  p.write(claudeFile(p, 'good'), claudeChat(p, 'count otters'));
  p.write(claudeFile(p, 'unanswered'), jsonl([claudeLine(p, 1, null, 'user', 'hello')]));
  p.write(codexFile(p, 'a.jsonl.zst'), 'not packed at all');
  const { code, err } = await p.run(['sessions', 'import']);
  expect([code, err]).toEqual([
    0,
    expect.stringMatching(/bad\.jsonl\. It is damaged: line 3 .*\n.*a\.jsonl\.zst.*\nImported 1 session/),
  ]);
  expect(p.open().project.db.all('SELECT title FROM sessions')).toEqual([{ title: 'count otters' }]);
});

test('a session of 100 MB is imported with a heap that could not hold it', async () => {
  const p = await project();
  const content = 'otter '.repeat(85_000);
  p.write(claudeFile(p), jsonl([claudeLine(p, 1, null, 'user', 'count')]));
  for (let n = 2; n < 402; n += 2) {
    const use = claudeLine(p, n, n - 1, 'assistant', [{ type: 'tool_use', id: `t${n}`, name: 'Bash', input: {} }]);
    const result = claudeLine(p, n + 1, n, 'user', [{ type: 'tool_result', tool_use_id: `t${n}`, content }]);
    fs.appendFileSync(claudeFile(p), jsonl([use, result]));
  }
  await p.ok(['sessions', 'import'], { env: { NODE_OPTIONS: '--max-old-space-size=64' } });
  expect(JSON.parse(await p.ok(['sessions', 'list', '--json']))).toMatchObject([{ messageCount: 401 }]);
});
