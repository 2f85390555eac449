import { expect, test } from 'vitest';
import { exportMemory, importMemory, parseIndexFile } from '../../../src/features/memory/files.ts';
import { memoryOf } from '../../../src/features/memory/open.ts';
import { call } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { slash } from '../../support/slash.ts';

const tool = (action, args) => call('memory', { action, ...args });

async function setUp(options) {
  const p = await project(options);
  const cairn = p.open({ mode: 'auto' });
  const session = cairn.start();
  const memory = memoryOf(cairn.project);
  return {
    p,
    cairn,
    session,
    memory,
    run: (line, context) => slash(session, line, context),
    facts: (scope = 'project') => memory.facts(scope).map(({ text }) => text),
  };
}

test('a fact keeps to its scope, and topic notes stay out of the prompt until they are read', async () => {
  const { p, cairn, session } = await setUp({ files: { '../other/x': '' } });
  await p.talk(session, [
    tool('write', { fact: 'deploys are odd', topic: 'Deploy Notes', notes: 'the-detail' }),
    tool('write', { fact: 'likes tabs', scope: 'global' }),
  ]);
  const { results } = await p.talk(cairn.start(), [tool('read', { topic: 'deploy notes' })]);
  const { raw } = p.model.requests.at(-2);
  expect(raw).toMatch(/- \[\d{4}-\d\d-\d\d \d\d:\d\d\] deploys are odd \(topic: deploy-notes\).*likes tabs/);
  expect([raw.includes('the-detail'), results[0].text.includes('the-detail')]).toEqual([false, true]);
  await p.talk(p.open({}, { cwd: p.at('../other') }).start(), []);
  expect([p.sent().includes('deploys'), p.sent().includes('likes tabs')]).toEqual([false, true]);
});

test('changes reach a resumed session as notes, once, and its prompt stays the same', async () => {
  const { p, cairn, session, run, memory } = await setUp();
  await run('/remember old fact');
  const { id } = await p.talk(session, []);
  const [prompt] = p.model.requests[0].body.messages;
  await run('/forget old');
  await session.close();
  memoryOf(p.open().project).add('global', { text: 'new fact' });
  const resumed = cairn.resume(id);
  await p.talk(resumed, []);
  memory.add('project', { text: 'third fact' });
  await p.talk(resumed, []);
  await p.talk(cairn.fork(id), []);
  expect(p.model.requests.at(-1).body.messages[0]).toEqual(prompt);
  const notes = [...p.sent().matchAll(/(Forgotten|Remembered) \(\w+\): \[.*?\] (\w+)/g)].map(([, a, b]) => `${a} ${b}`);
  expect(notes).toEqual(['Forgotten old', 'Remembered new', 'Remembered third']);
});

test('writing asks in manual mode and is refused in plan mode, while reading runs', async () => {
  const { p, cairn, facts } = await setUp();
  for (const mode of ['manual', 'plan']) {
    const { results } = await p.talk(cairn.start({ mode }), [tool('write', { fact: 'x' }), tool('read')]);
    expect([results[0].refused, results[1].ok]).toEqual([true, true]);
  }
  expect(facts()).toEqual([]);
});

test('a duplicate is skipped, a fact is one line, and a key is masked', async () => {
  const { run, facts } = await setUp();
  await run('/remember Uses\n  pnpm.');
  expect((await run('/remember uses PNPM')).notice).toContain('Already');
  await run(`/remember --global install --global with ${KEY}`);
  expect([facts(), facts('global')]).toEqual([['Uses pnpm.'], ['install --global with [masked key]']]);
});

test.each([
  ['200 lines', 200, 1],
  ['25 KB', 27, 900],
])('an index that is full at %s says so and drops nothing', async (limit, count, size) => {
  const { p, session, memory, facts } = await setUp();
  for (let n = 0; n < count; n++) memory.add('project', { text: `${n} ${'x'.repeat(size)}` });
  const before = facts();
  const { results } = await p.talk(session, [tool('write', { fact: 'y'.repeat(980), topic: 't', notes: 'n' })]);
  expect(results[0]).toMatchObject({ ok: false, text: expect.stringContaining(`full (${limit})`) });
  expect([facts(), memory.topics('project')]).toEqual([before, []]);
});

test('an ambiguous removal lists the candidates and removes none', async () => {
  const { p, session, run, facts } = await setUp();
  for (const fact of ['port 80', 'port 8080']) await run(`/remember ${fact}`);
  const { results } = await p.talk(session, [tool('remove', { fact: 'port' })]);
  expect(results[0].text).toMatch(/port 80\n.*port 8080/);
  const { choices, failed } = await run('/forget port', { interactive: false });
  expect([failed, facts().length]).toEqual([true, 2]);
  await run(choices.items[0].command);
  expect(facts()).toEqual(['port 8080']);
});

test("a bare /forget confirms, and then takes only this project's memory", async () => {
  const { run, facts, memory } = await setUp();
  await run('/remember here');
  await run('/remember --global everywhere');
  memory.addNotes('project', 'topic', 'notes');
  await expect(run('/forget', { answer: async () => ({ choice: 'no' }) })).rejects.toThrow('Nothing was done');
  expect(facts()).toEqual(['here']);
  await run('/forget');
  expect([facts(), memory.topics('project'), facts('global')]).toEqual([[], [], ['everywhere']]);
});

test('/memory edit applies the edit, keeps what was saved meanwhile, and never loses the text', async () => {
  const { p, run, facts, memory } = await setUp();
  for (const fact of ['stays', 'goes']) await run(`/remember ${fact}`);
  const edit = async (text) => {
    memory.add('project', { text: 'meanwhile' });
    return `${text.replace(/.*goes\n/, '')}typed\n`;
  };
  await run('/memory edit', { edit });
  expect(facts()).toEqual(['stays', 'meanwhile', 'typed']);
  await expect(run('/memory edit', { edit: async () => 'x'.repeat(2000) })).rejects.toThrow('unsaved-memory.md');
  expect([facts().length, p.read('../home/cairn/unsaved-memory.md').length]).toEqual([3, 2000]);
});

test('an export comes back whole, times and topics included', async () => {
  const { p, memory } = await setUp();
  memory.add('project', { text: '# 1 [x] <!-- rule -->', noted: '2020-01-02 03:04' });
  memory.addNotes('project', '../MEMORY', '# Notes\n\nText.');
  const before = await p.json('memory', 'list');
  await p.ok(['memory', 'export', 'out']);
  memory.clear('project');
  expect(await p.ok(['memory', 'import', 'out'])).toContain('1 fact and 1 topic');
  expect(importMemory(memory, 'project', p.at('out'))).toMatchObject({ facts: 0, topics: 0, known: 2 });
  expect(await p.json('memory', 'list')).toEqual(before);
});

test('a handwritten MEMORY.md imports however it was saved, and is not exported over', async () => {
  const { p, memory, facts } = await setUp();
  for (const save of SAVED_FORMS) {
    p.write('in/MEMORY.md', save('# Memory\n\n* café\n- wrapped\n  line\n  - nested\n1. [2024-05-06] dated\nbare\n'));
    importMemory(memory, 'project', p.at('in'));
    expect(facts()).toEqual(['café', 'wrapped line', 'nested', 'dated', 'bare']);
    memory.clear('project');
  }
  const before = p.read('in/MEMORY.md');
  expect(() => exportMemory(memory, 'project', p.at('in'), false)).toThrow('--yes');
  expect(p.read('in/MEMORY.md')).toBe(before);
});

test('a time that was pasted with no-break spaces is still a time', () => {
  expect(parseIndexFile('-\u00a0[2026-01-03\u00a011:00]\u00a0Slow')).toEqual([
    { text: 'Slow', noted: '2026-01-03 11:00' },
  ]);
});

test('colour codes in a file of facts leave nothing behind', () => {
  expect(parseIndexFile('\x1b[32m- Tests\x1b[0m pass')).toMatchObject([{ text: 'Tests pass' }]);
});
