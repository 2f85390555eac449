import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Export } from '../../../src/features/export/records.ts';
import { saveLines } from '../../../src/features/export/save-lines.ts';
import { userMessage } from '../../../src/protocol/messages.ts';
import { call, edit } from '../../support/model-server.ts';
import { KEY } from '../../support/project.ts';
import { tempDir } from '../../support/temp.ts';
import { SCHEMAS } from './formats.ts';
import { sumLesson, working } from './sample.ts';

const ORIGIN = { provider: 'chat', model: 'scripted', wire: 'chat' };
const reply = (text, more = {}) => ({
  role: 'assistant',
  content: [{ type: 'text', text }],
  stop: 'end',
  origin: ORIGIN,
  ...more,
});

function exported(app, format, request = {}) {
  const job = new Export(app, { format, ...request });
  const records = [...job.lines()].map((line) => SCHEMAS[format].parse(JSON.parse(line)));
  return { records, tally: job.tally() };
}

function finish(session, change, entries) {
  for (const entry of entries) session.append(entry);
  session.update(change);
  session.close();
  return session.id;
}

const store = (app, change, entries = [userMessage('ask'), reply('answer')], project = app.project.id) =>
  finish(app.sessions.draft(project, project), change, entries);
const branch = (app, parent, end, outcome, ...entries) =>
  finish(app.sessions.open(app.sessions.fork(parent, end).id), { outcome }, entries);

test('a real session is valid in each format, with the model that replied and none of the harness', async () => {
  const { app, conversation, run, talk } = await working({ 'a.txt': 'alpha' });
  const calls = [
    ['read', { path: 'a.txt' }],
    ['read', '{"path": "cut'],
  ];
  conversation.choice.choose('chat/teacher');
  conversation.agent.note('test', 'a reminder');
  await talk(
    { reasoning: 'Look first.', calls, usage: { input: 100, cached: 40 } },
    { text: 'Read.', usage: { input: 150 } },
  );
  conversation.session.append({ role: 'from-a-later-version', text: 'a reminder' });
  conversation.choice.choose('chat/unused');
  await run('/outcome green');

  const [[plain], [sft], [atif]] = ['default', 'sft', 'atif'].map((format) => exported(app, format).records);
  expect(plain).toMatchObject({
    outcome: 'green',
    outcomeSource: 'manual',
    teacherModel: 'chat/teacher',
    messageCount: 5,
  });
  expect(sft.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'assistant']);
  expect(sft.tools.map((tool) => tool.function.name)).toContain('read');
  expect(atif.steps.map(({ source }) => source)).toEqual(['system', 'user', 'agent', 'agent']);
  expect(atif.steps[2]).toMatchObject({ reasoning_content: 'Look first.', observation: { results: [{}, {}] } });
  expect(atif.final_metrics).toMatchObject({ total_prompt_tokens: 250, total_cached_tokens: 40, total_steps: 4 });
  expect(JSON.stringify([plain, sft, atif])).not.toContain('a reminder');
});

test('an undo, a sub-agent and a compaction lose no message, and sft never ends in half a reply', async () => {
  const { p, app, conversation, run, talk } = await working({ 'a.txt': 'alpha' });
  await talk(edit('a.txt', 'alpha', 'beta'), 'Edited.');
  await run('/undo');
  await talk(call('task', { prompt: 'look' }), 'Looked.', 'Whole.');
  p.model.script = ['The summary.'];
  await run('/compact');
  expect(conversation.session.last('compaction').entry.summary).toContain('The summary.');
  conversation.subscribe(({ type }) => type === 'text' && conversation.send({ type: 'interrupt' }));
  await talk({ text: 'Half a', hang: true });

  const request = { id: conversation.session.id };
  const [[plain], [sft], [atif]] = ['default', 'sft', 'atif'].map((format) => exported(app, format, request).records);
  const said = plain.messages.filter(({ role }) => role !== 'user').map(({ content }) => content);
  expect(said).toEqual([null, expect.stringContaining('a.txt'), 'Edited.', null, 'Looked.', 'Whole.', 'Half a']);
  expect(sft.messages.slice(1)).toEqual(plain.messages.slice(0, -2));
  expect(JSON.stringify([plain, sft, atif])).not.toContain('The summary.');
});

test('keys and secrets are masked everywhere, and arguments stay JSON', async () => {
  const { app, conversation, p } = await working({ '.env': 'DB_PASSWORD=secret-one\n' });
  const script = [
    call('read', { path: '.env' }),
    call('write', { path: 'b', content: 'A_TOKEN="secret-two"\nconst token = next();' }),
    call('login', { password: 'secret-three' }),
    { reasoning: 'Use --password secret-four', text: `It is ${KEY}.` },
  ];
  await p.talk(conversation, script, { prompt: 'Try postgres://me:secret-five@db/x' });
  for (const format of ['default', 'sft', 'atif']) {
    const text = JSON.stringify(exported(app, format, { id: conversation.session.id }).records);
    expect(text).not.toMatch(new RegExp(`secret-(one|two|three|four|five)|${KEY}`));
    expect(text).toContain('const token = next();');
  }
});

test('filters narrow by project, outcome and lesson', async () => {
  const { app } = await working();
  const ids = [store(app, { outcome: 'green', lessonId: 'gone' }), store(app, { outcome: 'red' })];
  const other = store(app, { outcome: 'green' }, undefined, '/elsewhere');
  app.sessions.hide(store(app, {}));
  const idsOf = (request) => exported(app, 'default', request).records.map(({ id }) => id);
  expect(idsOf({})).toEqual(ids);
  expect(idsOf({ all: true, outcomes: ['green'] })).toEqual([ids[0], other]);
  expect(idsOf({ lesson: 'gone' })).toEqual([ids[0]]);
  expect(idsOf({ id: other.slice(0, 9) })).toEqual([other]);
  expect(() => idsOf({ lesson: 'nope' })).toThrow('The lessons are: bfs, dfs, dijkstra, gone.');
});

test('more sessions than a page are each exported once', async () => {
  const { app } = await working();
  const ids = app.db.transaction(() => Array.from({ length: 450 }, () => store(app, {})));
  expect(exported(app, 'default').records.map(({ id }) => id)).toEqual(ids);
});

test('sft leaves out unlabeled and demo sessions unless they are named', async () => {
  const { app } = await working();
  store(app, { outcome: 'green' }, [userMessage('ask'), reply('answer'), userMessage('unanswered')]);
  const unlabeled = store(app, {});
  const demo = store(app, { outcome: 'green' }, [userMessage('ask'), reply('scripted', { origin: undefined })]);
  expect(exported(app, 'sft').tally).toBe(
    'Exported 1 session (1 green). Left out: 1 unlabeled, 1 that no model answered.',
  );
  for (const request of [{ id: unlabeled }, { id: demo }, { outcomes: ['unlabeled'] }])
    expect(exported(app, 'sft', request).records).toHaveLength(1);
});

test('dpo pairs the green and red branches of a fork after what they share', async () => {
  const { app } = await working();
  const parent = store(app, { outcome: 'red' }, [userMessage('ask'), reply('bad')]);
  const good = branch(app, parent, 1, 'green', reply('good'));
  const worse = branch(app, parent, 1, 'red', reply('worse'));
  branch(app, parent, 1, 'unlabeled', reply('unknown'));
  branch(app, parent, 0, 'red', userMessage('another question'), reply('unrelated'));
  store(app, { outcome: 'green' });
  const { records, tally } = exported(app, 'dpo');
  expect(
    records.map((pair) =>
      Object.values(pair)
        .flat()
        .map(({ content }) => content),
    ),
  ).toEqual([
    ['ask', 'good', 'bad'],
    ['ask', 'good', 'worse'],
  ]);
  expect(tally).toContain('Left out: 1 without a shared prompt');
  expect(exported(app, 'dpo', { id: worse }).records).toHaveLength(1);
  expect(exported(app, 'atif', { id: good }).records[0].steps.map((step) => step.is_copied_context)).toEqual([
    true,
    undefined,
  ]);
});

test('dpo never parts a call from its result', async () => {
  const { app } = await working();
  const calling = reply('', { content: [{ type: 'call', id: 'c', name: 'time', arguments: '{}' }] });
  const result = (text) => ({ role: 'tool', callId: 'c', name: 'time', ok: true, text });
  const parent = store(app, { outcome: 'red' }, [userMessage('ask'), calling, result('noon'), reply('bad')]);
  branch(app, parent, 2, 'green', result('one'), reply('good'));
  expect(exported(app, 'dpo').records).toMatchObject([
    { prompt: [{ role: 'user' }], chosen: [{}, { content: 'one' }, {}] },
  ]);
});

test('/export writes this session outside the project, or what its words name', async () => {
  const { p, app, run, talk } = await working(sumLesson());
  store(app, { outcome: 'green', lessonId: 'sum' });
  await talk();
  const [, file] = /Exported 1 session \(1 unlabeled\) to (.*)\.$/.exec((await run('/export')).notice);
  expect([p.read(file).includes('do the task'), fs.readdirSync(p.dir)]).toEqual([true, []]);
  await run('/export SFT Green sum "my data/train.jsonl"');
  expect(JSON.parse(p.read('my data/train.jsonl')).messages).toHaveLength(2);
  await expect(run('/export purple')).rejects.toThrow(/unlabeled, green.*dijkstra, sum.*sft/);
});

test("an export replaces a file only with consent, and never one of Cairn's own", async () => {
  const { p, app, run } = await working({ 'package.json': 'mine' });
  store(app, {});
  await expect(run('/export package.json', { ask: async () => ({ choice: 'no' }) })).rejects.toThrow('Nothing was');
  expect(p.read('package.json')).toBe('mine');
  await run('/export package.json');
  expect(p.read('package.json')).toContain('"messages"');
  await expect(run(`/export ${app.paths.database}`)).rejects.toThrow("one of Cairn's own files");
  expect(p.read(app.paths.database)).toMatch(/^SQLite/);
  await expect(run('/export data/')).rejects.toThrow('is a folder');
  expect(p.has('data')).toBe(false);
});

test('an export that fails or is interrupted leaves the old file, and nothing else', async () => {
  const dir = tempDir({ 'train.jsonl': 'good\n' });
  const controller = new AbortController();
  function* lines(mishap) {
    yield 'half\n';
    mishap();
    yield 'more\n';
  }
  for (const mishap of [() => JSON.parse('{'), () => controller.abort()]) {
    await expect(saveLines(`${dir}/train.jsonl`, lines(mishap), controller.signal)).rejects.toThrow();
    expect([fs.readdirSync(dir), fs.readFileSync(`${dir}/train.jsonl`, 'utf8')]).toEqual([['train.jsonl'], 'good\n']);
  }
});
