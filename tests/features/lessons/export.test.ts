import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Export } from '../../../src/features/export/records.ts';
import { FORMATS } from '../../../src/features/export/request.ts';
import { saveLines } from '../../../src/features/export/save-lines.ts';
import { userMessage } from '../../../src/protocol/messages.ts';
import { ATTEMPT_GROUP } from '../../../src/store/session-info.ts';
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

function exported(cairn, format, request = {}) {
  const job = new Export(cairn.project, { format, ...request });
  const records = [...job.lines()].map((line) => SCHEMAS[format].parse(JSON.parse(line)));
  return { records, tally: job.tally() };
}

const textOf = (cairn, format, request) => [...new Export(cairn.project, { format, ...request }).lines()].join('');

function finish(stored, change, entries) {
  for (const entry of entries) stored.append(entry);
  stored.update(change);
  stored.close();
  return stored.id;
}

const store = (cairn, change, entries = [userMessage('ask'), reply('answer')], project = cairn.project.id) =>
  finish(cairn.sessions.draft(project, project), change, entries);
const branch = (cairn, parent, end, outcome, ...entries) =>
  finish(cairn.sessions.open(cairn.sessions.fork(parent, end).id), { outcome }, entries);

test('a real session is valid in each format, with the model that replied and none of the harness', async () => {
  const { cairn, session, run, talk } = await working({ 'a.txt': 'alpha' });
  const calls = [
    ['read', { path: 'a.txt' }],
    ['read', '{"path": "cut'],
  ];
  session.choice.choose('chat/teacher');
  session.agent.note('test', 'a reminder');
  await talk(
    { reasoning: 'Look first.', calls, usage: { input: 100, cached: 40 } },
    { text: 'Read.', usage: { input: 150 } },
  );
  session.stored.append({ role: 'from-a-later-version', text: 'a reminder' });
  session.choice.choose('chat/unused');
  await run('/outcome green');

  const [[plain], [sft], [atif]] = ['default', 'sft', 'atif'].map((format) => exported(cairn, format).records);
  expect(plain).toMatchObject({
    outcome: 'green',
    outcomeSource: 'manual',
    teacherModel: 'chat/teacher',
    messageCount: 5,
  });
  expect(sft.messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'tool', 'assistant']);
  expect(sft.tools.map((tool) => tool.function.name)).toContain('read');
  const [trl] = exported(cairn, 'trl').records;
  expect(trl.messages[2]).toMatchObject({
    content: '',
    tool_calls: [{ function: { arguments: { path: 'a.txt' } } }, { function: { arguments: {} } }],
  });
  expect([trl.messages.length, trl.tools]).toEqual([6, sft.tools]);
  expect(atif.steps.map(({ source }) => source)).toEqual(['system', 'user', 'agent', 'agent']);
  expect(atif.steps[2]).toMatchObject({ reasoning_content: 'Look first.', observation: { results: [{}, {}] } });
  expect(atif.final_metrics).toMatchObject({ total_prompt_tokens: 250, total_cached_tokens: 40, total_steps: 4 });
  expect(JSON.stringify([plain, sft, atif])).not.toContain('a reminder');
});

test('an undo, a sub-agent and a compaction lose no message, and sft never ends in half a reply', async () => {
  const { p, cairn, session, run, talk } = await working({ 'a.txt': 'alpha' });
  await talk(edit('a.txt', 'alpha', 'beta'), 'Edited.');
  await run('/undo');
  await talk(call('task', { prompt: 'look' }), 'Looked.', 'Whole.');
  p.model.script = ['The summary.'];
  await run('/compact');
  expect(session.stored.last('compaction').entry.summary).toContain('The summary.');
  session.subscribe(({ type }) => type === 'text' && session.send({ type: 'interrupt' }));
  await talk({ text: 'Half a', hang: true });

  const request = { id: session.stored.id };
  const [[plain], [sft], [atif]] = ['default', 'sft', 'atif'].map((format) => exported(cairn, format, request).records);
  const said = plain.messages.filter(({ role }) => role !== 'user').map(({ content }) => content);
  expect(said).toEqual([null, expect.stringContaining('a.txt'), 'Edited.', null, 'Looked.', 'Whole.', 'Half a']);
  expect(sft.messages.slice(1)).toEqual(plain.messages.slice(0, -2));
  expect(JSON.stringify([plain, sft, atif])).not.toContain('The summary.');
});

test('keys and secrets are masked everywhere, and arguments stay JSON', async () => {
  const { cairn, session, p } = await working({ '.env': 'DB_PASSWORD=secret-one\n' });
  const script = [
    call('read', { path: '.env' }),
    call('write', { path: 'b', content: 'A_TOKEN="secret-two"\nconst token = next();' }),
    call('login', { password: 'secret-three' }),
    { reasoning: 'Use --password secret-four', text: `It is ${KEY}.` },
  ];
  await p.talk(session, script, { prompt: 'Try postgres://me:secret-five@db/x' });
  for (const format of FORMATS.filter((name) => name !== 'dpo')) {
    const text = textOf(cairn, format, { id: session.stored.id });
    expect(text).not.toMatch(new RegExp(`secret-(one|two|three|four|five)|${KEY}`));
    expect(text).toContain('const token = next();');
  }
});

test('filters narrow by project, outcome and lesson', async () => {
  const { cairn } = await working();
  const ids = [store(cairn, { outcome: 'green', lessonId: 'gone' }), store(cairn, { outcome: 'red' })];
  const other = store(cairn, { outcome: 'green' }, undefined, '/elsewhere');
  cairn.sessions.hide(store(cairn, {}));
  const idsOf = (request) => exported(cairn, 'default', request).records.map(({ id }) => id);
  expect(idsOf({})).toEqual(ids);
  expect(idsOf({ all: true, outcomes: ['green'] })).toEqual([ids[0], other]);
  expect(idsOf({ lesson: 'gone' })).toEqual([ids[0]]);
  expect(idsOf({ id: other.slice(0, 9) })).toEqual([other]);
  await expect(cairn.export({ format: 'default', lesson: 'nope' })).rejects.toThrow(
    'The lessons are: bfs, dfs, dijkstra, gone.',
  );
});

test('more sessions than a page are each exported once', async () => {
  const { cairn } = await working();
  const ids = cairn.project.db.transaction(() => Array.from({ length: 450 }, () => store(cairn, {})));
  expect(exported(cairn, 'default').records.map(({ id }) => id)).toEqual(ids);
});

test('sft leaves out unlabeled and demo sessions unless they are named', async () => {
  const { cairn } = await working();
  store(cairn, { outcome: 'green' }, [userMessage('ask'), reply('answer'), userMessage('unanswered')]);
  const unlabeled = store(cairn, {});
  const demo = store(cairn, { outcome: 'green' }, [userMessage('ask'), reply('scripted', { origin: undefined })]);
  expect(exported(cairn, 'sft').tally).toBe(
    'Exported 1 session (1 green). Left out: 1 unlabeled, 1 that no model answered.',
  );
  for (const request of [{ id: unlabeled }, { id: demo }, { outcomes: ['unlabeled'] }])
    expect(exported(cairn, 'sft', request).records).toHaveLength(1);
});

test('dpo pairs the green and red branches of a fork after what they share', async () => {
  const { cairn } = await working();
  const parent = store(cairn, { outcome: 'red' }, [userMessage('ask'), reply('bad')]);
  const good = branch(cairn, parent, 1, 'green', reply('good'));
  const worse = branch(cairn, parent, 1, 'red', reply('worse'));
  branch(cairn, parent, 1, 'unlabeled', reply('unknown'));
  branch(cairn, parent, 0, 'red', userMessage('another question'), reply('unrelated'));
  store(cairn, { outcome: 'green' });
  const { records, tally } = exported(cairn, 'dpo');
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
  expect(exported(cairn, 'dpo', { id: worse }).records).toHaveLength(1);
  expect(exported(cairn, 'atif', { id: good }).records[0].steps.map((step) => step.is_copied_context)).toEqual([
    true,
    undefined,
  ]);
});

const saidIn = ({ records }) => records.map(({ chosen, rejected }) => `${chosen[0].content}>${rejected[0].content}`);

test('dpo uses every graded attempt at a lesson, in as few pairs as that takes', async () => {
  const { cairn } = await working();
  const attempt = (outcome, said, change = {}, project = undefined) =>
    store(
      cairn,
      { outcome, outcomeSource: 'lesson_evaluate', lessonId: 'sum', ...change },
      [userMessage('ask'), reply(said)],
      project,
    );
  for (const said of ['g1', 'g2', 'g3']) attempt('green', said);
  for (const said of ['r1', 'r2']) attempt('red', said);
  attempt('error', 'no verdict');
  attempt('red', 'only inferred', { outcomeSource: 'bash_infer' });
  attempt('red', 'another lesson', { lessonId: 'other' });
  attempt('red', 'another project', {}, '/elsewhere');
  expect(saidIn(exported(cairn, 'dpo', { all: true }))).toEqual(['g1>r1', 'g2>r2', 'g3>r1']);
});

test('dpo pairs the sessions of an attempt group only with each other, though they have one parent', async () => {
  const { cairn } = await working();
  const parent = store(cairn, { outcome: 'green' });
  for (const group of ['one', 'two'])
    for (const outcome of ['green', 'red']) {
      const stored = cairn.sessions.open(cairn.sessions.fork(parent).id);
      stored.set(ATTEMPT_GROUP, group);
      finish(stored, { outcome }, [userMessage(`race ${group}`), reply(`${outcome} ${group}`)]);
    }
  expect(saidIn(exported(cairn, 'dpo'))).toEqual(['green one>red one', 'green two>red two']);
});

test('md and html show what was said and done, and /export takes the format from the file name', async () => {
  const { p, run, talk } = await working({ 'a.txt': 'alpha\n' });
  await talk(edit('a.txt', 'alpha', 'beta'), call('bash', { command: 'echo it-$((6*7))' }), 'It is **done**.');
  await run('/export chat.md');
  await run('/export chat.html');
  for (const file of ['chat.md', 'chat.html'])
    for (const text of ['do the task', 'edit a.txt', '-alpha', '+beta', 'it-42', 'chat/scripted'])
      expect(p.read(file)).toContain(text);
  expect(p.read('chat.md')).toContain('> It is **done**.');
  expect(p.read('chat.html')).toContain('It is <strong>done</strong>.');
});

test('dpo never parts a call from its result', async () => {
  const { cairn } = await working();
  const calling = reply('', { content: [{ type: 'call', id: 'c', name: 'time', arguments: '{}' }] });
  const result = (text) => ({ role: 'tool', callId: 'c', name: 'time', ok: true, text });
  const parent = store(cairn, { outcome: 'red' }, [userMessage('ask'), calling, result('noon'), reply('bad')]);
  branch(cairn, parent, 2, 'green', result('one'), reply('good'));
  expect(exported(cairn, 'dpo').records).toMatchObject([
    { prompt: [{ role: 'user' }], chosen: [{}, { content: 'one' }, {}] },
  ]);
});

test('/export writes this session outside the project, or what its words name', async () => {
  const { p, cairn, run, talk } = await working(sumLesson());
  store(cairn, { outcome: 'green', lessonId: 'sum' });
  await talk();
  const [, file] = /Exported 1 session \(1 unlabeled\) to (.*)\.$/.exec((await run('/export')).notice);
  expect([p.read(file).includes('do the task'), fs.readdirSync(p.dir)]).toEqual([true, []]);
  await run('/export SFT Green sum "my data/train.jsonl"');
  expect(JSON.parse(p.read('my data/train.jsonl')).messages).toHaveLength(2);
  await expect(run('/export purple')).rejects.toThrow(/unlabeled, green.*dijkstra, sum.*sft/);
});

test("an export replaces a file only with consent, and never one of Cairn's own", async () => {
  const { p, cairn, run } = await working({ 'package.json': 'mine' });
  store(cairn, {});
  await expect(run('/export package.json', { answer: async () => ({ choice: 'no' }) })).rejects.toThrow('Nothing was');
  expect(p.read('package.json')).toBe('mine');
  await run('/export package.json');
  expect(p.read('package.json')).toContain('"messages"');
  await expect(run(`/export ${cairn.paths.database}`)).rejects.toThrow("one of Cairn's own files");
  expect(p.read(cairn.paths.database)).toMatch(/^SQLite/);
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
