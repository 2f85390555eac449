import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

const WINDOW = 16_000;
const filler = (n) => `filler text of file ${n}\n`.repeat(250);
const overflow = (message) => ({ status: 400, body: { error: { message, code: 'context_length_exceeded' } } });
const isSummary = (request) => request.tools.length === 0;
const largest = (p) => Math.max(...p.model.requests.map(({ raw }) => raw.length));

/** Plays `script` to the agent, and `summary` to whatever asks for one. */
async function setUp({ script, summary = 'The gist.', contextWindow = WINDOW, files = {} }) {
  const p = await project({ files, provider: { contextWindow } });
  p.model.always = (request) => {
    const reply = isSummary(request) ? summary : (script.shift() ?? 'Done.');
    return typeof reply === 'function' ? reply(request) : reply;
  };
  return p;
}

const chatter = (count) =>
  Array.from({ length: count }, (_, n) => ({ text: `thought ${n} `.repeat(400), ...call('time', {}) }));

test('old tool output is shrunk before anything is summarised, and the stored history stays whole', async () => {
  const files = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`${n}.txt`, filler(n)]));
  const p = await setUp({ files, script: Object.keys(files).map((path) => call('read', { path })) });
  const session = p.open().start();
  const turn = await p.talk(session, []);
  expect([turn.done.reason, p.model.requests.filter(isSummary)]).toEqual(['finished', []]);
  expect(turn.notices[0]).toContain('Shortened old tool output');
  expect(largest(p)).toBeLessThan(WINDOW * 4);
  const [first, last] = [0, -1].map((at) => p.model.requests.at(-1).results.at(at).length);
  expect([first < 600, last > 5000]).toEqual([true, true]);
  expect(session.stored.since(0).find(({ entry }) => entry.role === 'tool').entry.text).toHaveLength(
    turn.results[0].text.length,
  );
});

test('the request, the plan, the tasks and the mode return word for word after repeated summaries, and after a resume', async () => {
  const script = [
    call('propose_plan', { plan: '1. The exact plan' }),
    call('todo', { items: [{ text: 'The exact task', status: 'pending' }] }),
    ...chatter(24),
  ];
  const p = await setUp({ script });
  const cairn = p.open({ mode: 'plan', attended: true });
  const session = cairn.start();
  const turn = await p.talk(session, [], {
    prompt: 'The exact request',
    answer: () => ({ choice: 'approve', mode: 'edits' }),
  });
  expect(turn.done.reason).toBe('finished');
  expect(p.model.requests.filter(isSummary).length).toBeGreaterThan(1);
  expect(largest(p)).toBeLessThan(WINDOW * 4);
  for (const words of ['The exact request', '1. The exact plan', 'The exact task', 'Plan mode is off', 'The gist.'])
    expect(p.sent()).toContain(words);
  expect(turn.text).not.toContain('The gist.');

  const before = p.model.requests.at(-1).body.messages;
  await session.close();
  await p.talk(cairn.resume(session.stored.id, { mode: 'edits' }), []);
  expect(p.model.requests.at(-1).body.messages.slice(0, before.length)).toEqual(before);
});

test('one result that is larger than the window is cut to fit', async () => {
  const p = await setUp({
    files: { 'big.txt': filler(0).repeat(7) },
    contextWindow: 8000,
    script: [call('read', { path: 'big.txt' })],
  });
  expect((await p.talk(p.open().start(), [])).done.reason).toBe('finished');
  expect(largest(p)).toBeLessThan(8000 * 4);
});

test('an overflow compacts, retries once and remembers the window', async () => {
  const script = [...chatter(8), overflow("This model's maximum context length is 12000 tokens."), 'Recovered.'];
  const p = await setUp({ script, contextWindow: 200_000 });
  const cairn = p.open();
  const turn = await p.talk(cairn.start(), []);
  expect([turn.done.reason, turn.text.endsWith('Recovered.')]).toEqual(['finished', true]);
  expect(await cairn.start().choice.model.contextWindow()).toBe(12_000);
});

test('when the summary and the retry overflow too, attempts are capped and the history is kept', async () => {
  const tooLong = overflow('prompt is too long');
  const p = await setUp({
    script: [...chatter(6), tooLong, tooLong, tooLong],
    summary: tooLong,
    contextWindow: 200_000,
  });
  const session = p.open().start();
  const turn = await p.talk(session, []);
  const sizes = p.model.requests.filter(isSummary).map(({ raw }) => raw.length);
  expect([turn.done.reason, sizes.length, p.model.requests.length]).toEqual(['failed', 3, 11]);
  expect(sizes[2]).toBeLessThan(sizes[0] / 2);
  expect(session.stored.info.messageCount).toBe(13);
});

test('/compact summarises with a focus, and /context shows where the tokens go', async () => {
  const p = await setUp({ script: chatter(2), contextWindow: 200_000 });
  const cairn = p.open();
  const session = cairn.start();
  await expect(slash(session, '/compact')).rejects.toThrow('nothing to compact');
  await p.talk(session, []);
  const parts = async () => (await slash(session, '/context')).display.rows.map(([name]) => name);
  expect(await parts()).toEqual(expect.arrayContaining(['prompt', 'tools', 'replies', 'tool output']));
  const { context } = session.status.totals;
  await slash(session, '/compact the parser');
  expect(p.sent()).toContain('the parser');
  expect(session.status.totals.context).toBeLessThan(context);
  expect((await parts()).filter((name) => ['summary', 'replies'].includes(name))).toEqual(['summary']);
  await p.talk(session, []);
  expect([p.sent().includes('The gist.'), p.sent().includes('thought 0')]).toEqual([true, false]);
});

test('a loaded skill, a sub-agent’s report and a running job outlast two compactions, once each', async () => {
  const script = [
    call('skill', { name: 'ship' }),
    call('task', { prompt: 'look around' }),
    'The parser lives in lib/.',
    call('bash', { command: 'sleep 600', background: true }),
  ];
  const files = { '.cairn/skills/ship/SKILL.md': '---\ndescription: Ships\n---\nTag before you push.' };
  const p = await setUp({ script, files, contextWindow: 200_000 });
  const session = p.open({ mode: 'auto' }).start();
  await p.talk(session, []);
  for (const _ of [1, 2]) {
    await slash(session, '/compact');
    await p.talk(session, []);
    const times = (text) => p.sent().split(text).length - 1;
    expect(['The gist.', 'Tag before you push.', 'The parser lives in lib/.'].map(times)).toEqual([1, 1, 1]);
    expect(p.sent()).toMatch(/<state>[^<]*sleep 600/);
  }
});
