import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const failing = (status, message) => ({ status, body: { error: { message } } });
const asked = (p) => p.model.requests.map(({ body }) => body.model).join(' ');
const setUp = () => project({ provider: { retries: 0 }, settings: { fallbackModel: 'messages/spare' } });

test.each([failing(529, 'Overloaded'), failing(429, 'You exceeded your current quota')])(
  'after %j the fallback is named, and takes over for that turn alone',
  async (failure) => {
    const p = await setUp();
    const session = p.open().start();
    const turn = await p.talk(session, [failure, call('list', {}), 'Done.']);
    expect([turn.done.reason, turn.notices]).toEqual([
      'finished',
      [expect.stringContaining('messages/spare takes over')],
    ]);
    await p.talk(session, ['Back.']);
    expect(asked(p)).toBe('scripted spare spare scripted');
  },
);

test('what the failed model had streamed is not part of the answer', async () => {
  const p = await setUp();
  p.model.script = [{ text: 'Half an ans', drop: true }, 'Whole.'];
  expect(await p.ok(['-p', 'hi'])).toBe('Whole.\n');
});

test('a bad key is not hidden by the fallback, and a fallback that fails too ends the turn', async () => {
  const p = await setUp();
  expect((await p.talk(p.open().start(), [failing(401, 'Bad key')])).done.reason).toBe('failed');
  expect((await p.talk(p.open().start(), [failing(503, 'Down'), failing(503, 'Down too')])).done.error).toMatch(
    /Down too/,
  );
  expect(asked(p)).toBe('scripted scripted spare');
});

test('a fallback that names no model is refused before any request', async () => {
  const p = await setUp();
  const { code, err } = await p.run(['--fallback-model', 'nowhere/x', '-p', 'hi']);
  expect([code, err.includes('nowhere/x'), asked(p)]).toEqual([2, true, '']);
});
