import { expect, test } from 'vitest';
import { bash, call } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const task = (prompt, agent = 'coder') => call('task', { prompt, agent });

test('a sub-agent has a fresh context, returns only its report, and its tokens count', async () => {
  const p = await project({ files: { 'a.txt': 'bulky-content\n' } });
  const cairn = p.open();
  const session = cairn.start();
  const turn = await p.talk(session, [task('look around'), call('read', { path: 'a.txt' }), 'child-report'], {
    prompt: 'parent-prompt',
  });
  expect(p.model.requests[1].raw).not.toContain('parent-prompt');
  expect(p.model.requests[1].tools).not.toContain('task');
  expect([p.model.requests[3].results, turn.text]).toEqual([['child-report'], 'Done.']);
  expect(turn.calls.map(({ parentCallId }) => parentCallId)).toEqual([undefined, turn.calls[0].id]);
  expect(session.status.totals.input).toBe(turn.of('usage').reduce((sum, { input }) => sum + input, 0));
  expect([turn.of('usage').length, cairn.sessions.list({}).length]).toEqual([4, 1]);
});

test("it has its parent's mode and no tool that its parent lacks", async () => {
  const p = await project();
  await p.talk(p.open({ mode: 'plan', allow: ['bash(touch *)'] }).start(), [task('go'), bash('touch made')]);
  await p.talk(p.open({ mode: 'auto', tools: ['task', 'read'] }).start(), [task('go'), bash('touch made')]);
  expect([p.has('made'), p.model.requests.at(-2).tools]).toEqual([false, ['read']]);
});

test('its refused calls are listed with the turn, and its retries are heard', async () => {
  const p = await project();
  const busy = { status: 429, headers: { 'retry-after': '0' } };
  const turn = await p.talk(p.open().start(), [task('go'), busy, bash('touch made')]);
  expect([turn.done.refused, p.has('made')]).toMatchObject([[{ name: 'bash', subject: 'touch made' }], false]);
  expect(turn.of('retry')).toMatchObject([{ parentCallId: turn.calls[0].id }]);
});

test('its approvals reach the user, and a change of mode reaches it', async () => {
  const p = await project();
  const session = p.open({ attended: true }).start();
  const reasons = [];
  const answer = ({ reason }) => {
    if (reasons.push(reason) === 2) session.send({ type: 'set_mode', mode: 'plan' });
    return { choice: 'yes' };
  };
  await p.talk(session, [task('go'), bash('touch first'), bash('touch second')], { answer });
  expect([p.has('first'), p.has('second')]).toEqual([true, false]);
  expect(reasons[0]).toContain('sub-agent "coder"');
});

test('read-only ones run side by side', async () => {
  const p = await project();
  let arrived = 0;
  const meet = async () => {
    arrived++;
    await expect.poll(() => arrived).toBe(2);
    return 'met';
  };
  const both = { calls: ['one', 'two'].map((prompt) => ['task', { prompt }]) };
  expect((await p.talk(p.open().start(), [both, meet, meet])).results.map(({ text }) => text)).toEqual(['met', 'met']);
});

test('an interrupt stops it, and what it was running', async () => {
  const p = await project();
  const session = p.open({ mode: 'auto' }).start();
  session.subscribe((event) => event.type === 'tool_output' && session.send({ type: 'interrupt' }));
  const turn = await p.talk(session, [task('go'), bash('echo began; sleep 60; touch late')]);
  expect([turn.done.reason, turn.results.map(({ ok }) => ok), p.has('late'), p.model.requests.length]).toEqual([
    'interrupted',
    [false, false],
    false,
    2,
  ]);
});

test('a profile sets the prompt, model and tools, narrows the mode and cannot widen it', async () => {
  const profile = (mode) =>
    `---\r\ndescription: Checks: carefully\r\nmodel: chat/careful\r\ntools: Read, Grep, Bash\r\nmode: ${mode}\r\n---\r\nOwn prompt.\r\n`;
  const p = await project({
    files: { '.cairn/agents/narrow.md': profile('plan'), '.cairn/agents/wide.md': profile('auto') },
  });
  expect(() => p.open().start({ agent: 'narrow' })).toThrow(/no profile named "narrow".*trust/);
  const cairn = p.open({}, { trust: true });
  await p.talk(cairn.start({ agent: 'narrow', mode: 'auto' }), [bash('touch made')]);
  const session = cairn.start();
  await slash(session, '/agent wide');
  await p.talk(session, [bash('touch made')]);
  expect(p.model.requests.at(-1)).toMatchObject({ tools: ['read', 'search', 'bash'], body: { model: 'careful' } });
  expect([p.sent().includes('Own prompt.'), p.has('made'), session.status.badges]).toEqual([true, false, ['wide']]);
});
