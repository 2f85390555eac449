import { expect, test } from 'vitest';
import { bash, call } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

async function hooked(hooks, settings = {}) {
  const p = await project({ settings: { hooks, ...settings } });
  const events = () =>
    p
      .read('../events')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { p, events, chat: p.open({ mode: 'auto' }).start() };
}

test('each hook gets its event as JSON, with keys masked, and match picks the tools', async () => {
  const log = { command: 'cat >> ../events' };
  const tools = [{ ...log, match: 'Edit|ba*' }];
  const { p, chat, events } = await hooked({ prompt: [log], beforeTool: tools, afterTool: tools, turnEnd: [log] });
  await p.talk(chat, [{ calls: [['time', {}]] }, bash('echo $TEST_KEY')], { prompt: 'go' });
  expect(events()).toMatchObject([
    { event: 'prompt', prompt: 'go', cwd: p.dir, sessionId: chat.id },
    { event: 'beforeTool', tool: 'bash', args: { command: 'echo $TEST_KEY' } },
    { event: 'afterTool', result: { ok: true } },
    { event: 'turnEnd', reason: 'finished' },
  ]);
  expect(p.read('../events')).not.toContain(KEY);
});

test.each([
  [{ command: 'echo not-today >&2; exit 2' }, 'not-today'],
  [{ command: './missing.sh' }, 'exited with 127'],
  [{ command: 'kill -9 $$' }, 'SIGKILL'],
  [{ command: 'sleep 60', timeout: 0.05 }, 'timed out'],
])('the beforeTool hook %j refuses the call', async (hook, why) => {
  const { p, chat } = await hooked({ beforeTool: [hook] });
  const { results } = await p.talk(chat, [bash('touch made')]);
  expect(results[0]).toMatchObject({ refused: true, text: expect.stringContaining(why) });
  expect(p.has('made')).toBe(false);
});

test('a hook covers checks too', async () => {
  const { p, chat } = await hooked(
    { beforeTool: [{ match: 'bash', command: 'exit 2' }] },
    { checks: { commands: ['touch made'] } },
  );
  const turn = await p.talk(chat, [{ calls: [['write', { path: 'a', content: 'a' }]] }]);
  expect([turn.of('checks')[0].results[0].status, p.has('made')]).toEqual(['refused', false]);
});

test("an afterTool hook's objection reaches the model, and its crash only the user", async () => {
  const { p, chat } = await hooked({ afterTool: [{ command: 'exit 1' }, { command: 'echo untidy >&2; exit 2' }] });
  const { notices } = await p.talk(chat, [bash('true')]);
  expect(notices[0]).toContain('exited with 1');
  expect(p.sent()).toContain('untidy');
  expect(p.sent()).not.toContain('exited with 1');
});

test('a prompt hook can add context, or keep the prompt from being sent', async () => {
  const { p, chat } = await hooked({ prompt: [{ command: 'grep -q private && exit 2; echo ticket-42' }] });
  expect((await p.talk(chat, [], { prompt: 'private' })).done.reason).toBe('failed');
  await p.talk(chat, []);
  expect(p.sent()).toContain('ticket-42');
  expect(p.sent()).not.toContain('private');
});

test('a turnEnd hook sends the model back three times at most', async () => {
  const { p, chat } = await hooked({ turnEnd: [{ command: 'echo keep-going >&2; exit 2' }] });
  expect([(await p.talk(chat, [])).done.reason, p.model.requests.length]).toEqual(['checks', 4]);
  expect(p.model.requests[1].raw).toContain('keep-going');
});

test("a sub-agent's calls go through the hooks, and its changes are checked", async () => {
  const guard = { command: 'if grep -q forbidden; then exit 2; fi', match: 'bash' };
  const { p, chat } = await hooked({ beforeTool: [guard] }, { checks: { commands: ['touch checked'] } });
  const task = { calls: [['task', { prompt: 'work', agent: 'coder' }]] };
  await p.talk(chat, [task, bash('touch forbidden'), bash('touch fine')]);
  expect(['forbidden', 'fine', 'checked'].map(p.has)).toEqual([false, true, true]);
});

test('what a formatter hook does to a written file is undone with the write', async () => {
  const p = await project({
    settings: { hooks: { afterTool: [{ match: 'write', command: 'echo formatted >> a.txt' }] } },
  });
  const cairn = p.open({ mode: 'auto' });
  const chat = cairn.start();
  await p.talk(chat, [call('write', { path: 'a.txt', content: 'raw\n' })]);
  expect(p.read('a.txt')).toBe('raw\nformatted\n');
  await slash(chat, '/undo');
  expect(p.has('a.txt')).toBe(false);
});
