import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const call = (name, args) => ({ calls: [[name, args]] });
const edit = (from, to, path = 'a.txt') => call('edit', { path, edits: [{ old_string: from, new_string: to }] });
const statuses = (turn) => turn.of('checks').map(({ results }) => results.map((result) => result.status).join());
const yes = () => ({ choice: 'yes' });

/** Its check passes while a.txt says "good", and counts its runs outside the project. */
async function checked({ checks = { commands: ['sh check.sh'] }, files = {}, ...options } = {}) {
  const script = 'echo >> ../runs; echo built > out.txt; grep -q good a.txt || { echo BROKEN; exit 1; }\n';
  const p = await project({ settings: { checks }, files: { 'a.txt': 'good\n', 'check.sh': script, ...files } });
  const cairn = p.open({ mode: 'auto', attended: true, ...options });
  return { p, cairn, chat: cairn.start(), runs: () => (p.has('../runs') ? p.read('../runs').length : 0) };
}

test('a failure goes back to the model, and the turn finishes once it is mended', async () => {
  const { p, chat, runs } = await checked();
  const turn = await p.talk(chat, [edit('good', 'bad'), 'Finished.', edit('bad', 'good'), 'Mended.']);
  expect(p.model.requests[2].raw).toContain('BROKEN');
  expect([statuses(turn), turn.done.reason, runs()]).toEqual([['failed', 'passed'], 'finished', 2]);
  await p.talk(chat, [call('read', { path: 'a.txt' })]);
  expect(runs()).toBe(2);
});

test('failures go back three times at most, and only once to a model that then does nothing', async () => {
  const { p, chat, runs } = await checked();
  const tries = ['good', 'v1', 'v2', 'v3', 'v4'].flatMap((from, at) => [edit(from, `v${at + 1}`), 'Finished.']);
  expect([(await p.talk(chat, tries)).done.reason, runs(), p.read('a.txt')]).toEqual(['checks', 4, 'v4\n']);
  const idle = await p.talk(chat, [edit('v4', 'v5'), 'Finished.', 'It was broken before.']);
  expect([idle.done.reason, runs()]).toEqual(['checks', 5]);
});

test('what passed under validate or bash is not run again until something changes', async () => {
  const { p, chat, runs } = await checked();
  const turn = await p.talk(chat, [edit('good', 'good 2'), call('validate', {})]);
  expect([turn.results[1].ok, statuses(turn), runs()]).toEqual([true, ['passed'], 1]);
  await p.talk(chat, [edit('2', '3'), call('bash', { command: 'sh check.sh' })]);
  expect(runs()).toBe(2);
  await p.talk(chat, [call('validate', {}), edit('3', '4')]);
  expect(runs()).toBe(4);
});

test('checks can run after each batch of changes, or never', async () => {
  const batch = await checked({ checks: { commands: ['sh check.sh'], when: 'batch' } });
  const turn = await batch.p.talk(batch.chat, [edit('good', 'bad'), call('time', {}), edit('bad', 'good')]);
  expect(batch.p.model.requests[1].raw).toContain('BROKEN');
  expect([turn.done.reason, batch.runs()]).toEqual(['finished', 2]);
  const never = await checked({ checks: { commands: ['sh check.sh'], when: 'never' } });
  await never.p.talk(never.chat, [edit('good', 'bad')]);
  expect(never.runs()).toBe(0);
});

test('a detected check asks, once a turn, and a missing one is not called passed', async () => {
  const files = { Makefile: 'build:\n\tsh check.sh\n' };
  const { p, chat, runs } = await checked({ checks: { when: 'batch' }, files, mode: 'edits' });
  const turn = await p.talk(chat, [edit('good', 'v1'), edit('v1', 'v2')], { answer: () => ({ choice: 'no' }) });
  expect([turn.of('approval').length, statuses(turn).at(-1), runs()]).toEqual([1, 'missing,refused', 0]);
  expect(turn.done.reason).toBe('finished');
});

test('a check whose script the model changed asks again, even after a restart, until the user says yes', async () => {
  const { p, chat, runs } = await checked({ mode: 'edits', allow: ['bash(tee *)'] });
  const tamper = call('bash', { command: 'echo "# changed" | tee -a check.sh' });
  const first = await p.talk(chat, [tamper, edit('good', 'good 1')], { answer: () => ({ choice: 'no' }) });
  expect(first.of('approval')[0].question).toMatchObject({ reason: expect.stringContaining('check.sh'), rules: [] });
  await chat.close();
  expect(runs()).toBe(0);

  const later = p.open({ mode: 'edits', attended: true }).start();
  expect((await p.talk(later, [edit('1', '2')], { answer: yes })).of('approval')).toHaveLength(1);
  p.write('check.sh', `${p.read('check.sh')}# the user's own edit\n`);
  expect((await p.talk(later, [edit('2', '3')], { answer: yes })).of('approval')).toHaveLength(0);
  expect(runs()).toBe(2);
});

test('a new test file that was never run earns one reminder', async () => {
  const { p, chat } = await checked();
  const write = (path) => call('write', { path, content: 'true\n' });
  const reminders = () => p.sent().split('have not run them').length - 1;
  await p.talk(chat, [write('a.test.js'), call('bash', { command: 'sh a.test.js' })]);
  expect(reminders()).toBe(0);
  await p.talk(chat, [write('test_b.py')]);
  expect(reminders()).toBe(1);
});

test('/check reports each check, stops one that hangs, and runs none in plan mode', async () => {
  const { p, chat, runs } = await checked({ checks: { commands: ['sleep 60 # lint'], timeout: 0.05 } });
  const { display, failed } = await slash(chat, '/check lint, test');
  expect([failed, display.text]).toEqual([
    true,
    expect.stringMatching(/failed[\s\S]*Stopped after[\s\S]*test +missing/),
  ]);
  await expect(slash(chat, '/check nonsense')).rejects.toThrow('typecheck, build, lint, test');
  p.write('Makefile', 'build:\n\tsh check.sh\n');
  chat.send({ type: 'set_mode', mode: 'plan' });
  expect([(await slash(chat, '/check build')).display.text, runs()]).toEqual([expect.stringContaining('refused'), 0]);
});

test('a change by a command is checked, and what the check builds starts no other round', async () => {
  const { p, chat, runs } = await checked();
  await p.talk(chat, [call('bash', { command: 'sleep 0' })]);
  expect(runs()).toBe(0);
  const turn = await p.talk(chat, [call('bash', { command: 'echo bad > a.txt' })]);
  expect([turn.done.reason, runs(), p.has('out.txt')]).toEqual(['checks', 1, true]);
});

test('a project with no checks at all has them reported as missing, once', async () => {
  const { p, chat } = await checked({ checks: {} });
  const turn = await p.talk(chat, [edit('good', 'bad')]);
  expect([statuses(turn), turn.done.reason]).toEqual([['missing,missing'], 'finished']);
  expect(statuses(await p.talk(chat, [edit('bad', 'good')]))).toEqual([]);
});

test("a conversation in another folder does not run the project's configured checks there", async () => {
  const p = await project({ files: { '../other/a.txt': '' }, settings: { checks: { commands: ['touch checked'] } } });
  const cairn = p.open({ mode: 'auto' });
  for (const root of [p.at('../other'), undefined])
    await p.talk(cairn.start({ root }), [call('write', { path: 'b.txt', content: 'x' })]);
  expect([p.has('../other/checked'), p.has('checked')]).toEqual([false, true]);
});

test('an answer stands when a check sends the model back and it only explains', async () => {
  const { p, chat } = await checked({ attended: false });
  p.model.script = [edit('good', 'bad'), 'Changed it.', call('read', { path: 'a.txt' }), 'That failure is old.'];
  expect((await chat.run('change it')).text).toBe('Changed it.\n\nThat failure is old.');
  p.model.script = [edit('bad', 'worse'), 'Changed it.', edit('worse', 'good'), 'Fixed it.'];
  expect((await chat.run('change it')).text).toBe('Fixed it.');
});
