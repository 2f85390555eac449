import fs from 'node:fs';
import { expect, test } from 'vitest';
import { attemptsOf } from '../../../src/features/lessons/batch/plan.ts';
import { ProviderWatch } from '../../../src/features/lessons/batch/provider-watch.ts';
import { runBatch } from '../../../src/features/lessons/batch/run-batch.ts';
import { passAtK, scoresOf } from '../../../src/features/lessons/batch/scores.ts';
import { findLessons } from '../../../src/features/lessons/lesson.ts';
import { bash, call, edit } from '../../support/model-server.ts';
import { sumLesson, working } from './sample.ts';

const solve = ({ results }) => (results.length ? 'Solved.' : edit('answer.txt', '0', '42'));

function batch(cairn, plan, { signal = new AbortController().signal, jobs = 2, resumption = 'interrupted' } = {}) {
  const whole = { lessons: findLessons(cairn.project, ['su*']), models: [], attempts: 1, seconds: 600, ...plan };
  return runBatch(cairn, whole, { jobs, resumption, signal, watcher: { began() {}, working() {}, finished() {} } });
}

test('each attempt is a labelled session of the project, and a provider failure is an error', async () => {
  const { p, cairn } = await working(sumLesson());
  const behaviours = { able: solve, idle: () => 'No.', down: () => ({ status: 401 }) };
  p.model.always = (request) => behaviours[request.body.model](request);
  const results = await batch(cairn, { models: ['chat/able', 'chat/idle', 'chat/down'] });
  expect(results.map(({ model, outcome }) => `${model} ${outcome}`)).toEqual([
    'chat/able green',
    'chat/idle red',
    'chat/down error',
  ]);
  for (const { sessionId, outcome } of results)
    expect(cairn.sessions.find(sessionId)).toMatchObject({ outcome, lessonId: 'sum', project: p.dir });
  expect([fs.readdirSync(p.dir), fs.existsSync(cairn.sessions.find(results[0].sessionId).cwd)]).toEqual([[], false]);
});

test("an attempt is told nothing of the project's own, and cannot write to its memory", async () => {
  const { p, cairn, run } = await working({
    ...sumLesson({ files: { 'starter/AGENTS.md': 'starter-rule' } }),
    'AGENTS.md': 'leak',
  });
  await run('/remember leak');
  await batch(cairn, {});
  const [{ raw, tools }] = p.model.requests;
  expect([raw.includes('starter-rule'), /\bleak\b/.test(raw)]).toEqual([true, false]);
  expect(tools.filter((name) => ['bash', 'memory', 'recall'].includes(name))).toEqual(['bash']);
});

test('an attempt that reaches its step limit is graded on what it has done', async () => {
  const { p } = await working(sumLesson());
  p.model.always = ({ results }) => (results.length ? call('time', {}) : edit('answer.txt', '0', '42'));
  expect(await batch(p.open({ mode: 'auto', maxSteps: 2 }), {})).toMatchObject([{ outcome: 'green' }]);
  expect(p.model.requests).toHaveLength(2);
});

test('a provider that is silent until the time limit is an error', async () => {
  const { p, cairn } = await working(sumLesson());
  p.model.always = { hang: true };
  expect(await batch(cairn, { seconds: 0.2 })).toMatchObject([
    { outcome: 'error', note: expect.stringContaining('time limit') },
  ]);
});

const [ASKED, RUNNING] = ['streaming', 'executing'].map((state) => ({ type: 'state', state }));
const [TEXT, USAGE, RETRY] = ['text', 'usage', 'retry'].map((type) => ({ type }));

test.each([
  ['went silent after its first reply', true, { 0: ASKED, 1: USAGE, 2: RUNNING, 3: ASKED }],
  ['went silent within a reply', true, { 0: ASKED, 1: TEXT }],
  ['is being tried again', true, { 0: ASKED, 97: USAGE, 98: ASKED, 99: RETRY }],
  ['has only just been asked', false, { 0: ASKED, 1: USAGE, 2: RUNNING, 98: ASKED }],
  ['is still giving its first reply', false, { 0: ASKED, 1: RETRY, 99: TEXT }],
  ['is waiting for a slow command', false, { 0: ASKED, 1: USAGE, 2: RUNNING }],
])('at the time limit, whether a provider that %s is to blame is %s', (_, blamed, timeline) => {
  const watch = new ProviderWatch();
  for (const [time, event] of Object.entries(timeline)) watch.hear(event, Number(time));
  expect(watch.isToBlame(100, 100)).toBe(blamed);
});

test('a lesson with no task is refused before any attempt', async () => {
  const { p, cairn } = await working(sumLesson({ files: { 'lesson.md': '---\nevaluate: true\n---' } }));
  await expect(batch(cairn, {})).rejects.toThrow(/"sum" has no task/);
  expect([p.model.requests, cairn.sessions.list({})]).toEqual([[], []]);
});

test('a failed setup is an error with a session to show for it, and costs no request', async () => {
  const { p, cairn } = await working(sumLesson({ fields: 'evaluate: true\nsetup: echo offline; false' }));
  const [{ sessionId }] = await batch(cairn, {});
  expect(cairn.sessions.find(sessionId)).toMatchObject({
    outcome: 'error',
    outcomeNote: expect.stringContaining('offline'),
  });
  expect(p.model.requests).toEqual([]);
});

test('an interrupted run resumes with the attempts that are left, and a finished one starts again', async () => {
  const { p, cairn } = await working(sumLesson());
  const controller = new AbortController();
  p.model.script = ['No.', () => controller.abort() ?? bash('true')];
  const [first, ...none] = await batch(cairn, { attempts: 3 }, { jobs: 1, signal: controller.signal });
  expect([none, cairn.sessions.list({}).map(({ outcome }) => outcome)]).toEqual([[], ['abandoned', 'red']]);

  p.model.script = [{ status: 401 }];
  const resumed = await batch(p.open({ mode: 'auto' }), { attempts: 3 }, { jobs: 1 });
  expect([resumed[0], resumed[1].outcome, p.model.requests.length]).toEqual([first, 'error', 4]);
  const mended = await batch(cairn, { attempts: 3 }, { resumption: 'always' });
  expect([mended[1].outcome, p.model.requests.length]).toEqual(['red', 5]);
  await batch(cairn, { attempts: 3 });
  expect(p.model.requests).toHaveLength(8);
});

test('shards share out every attempt exactly once', () => {
  const plan = { lessons: [{ task: 'a' }, { task: 'b' }], models: ['m', 'n'], attempts: 4 };
  const shards = [1, 2, 3].map((index) => attemptsOf({ ...plan, shard: { index, count: 3 } }));
  expect(shards.map(({ length }) => length)).toEqual([6, 5, 5]);
  expect(shards.flat()).toEqual(expect.arrayContaining(attemptsOf(plan)));
});

test('pass@k is the share of k-subsets that hold a green, and errors count in no rate', () => {
  expect(passAtK(5, 2, 2)).toBeCloseTo(7 / 10);
  expect([passAtK(4, 0, 2), passAtK(4, 3, 2), passAtK(4, 1, 1)]).toEqual([0, 1, 0.25]);
  const results = ['a green', 'a red', 'a error', 'b red', 'b red'].map((text) => {
    const [lessonId, outcome] = text.split(' ');
    return {
      model: 'm',
      lessonId,
      outcome,
      inputTokens: outcome === 'error' ? 0 : 90,
      outputTokens: 10,
      cost: null,
      ms: 5,
    };
  });
  expect(scoresOf(results, 2)).toMatchObject([
    { model: 'm', green: 1, graded: 4, errors: 1, passRate: 0.25, passAtK: 0.5, tokens: 100, ms: 5 },
  ]);
});

test("the interval is Wilson's, and no narrower for repeating lessons that always end alike", () => {
  const intervalOf = (lessons: string[]): number[] | undefined => {
    const results = lessons.flatMap((marks, lessonId) =>
      [...marks].map((mark) => ({ model: 'm', lessonId, outcome: mark === '+' ? 'green' : 'red' })),
    );
    return scoresOf(results, 1)[0]?.interval?.map((share) => Math.round(share * 1000) / 10);
  };
  expect(intervalOf(['++++++++--'])).toEqual([49, 94.3]);
  expect(intervalOf([...'++++++++--'])).toEqual([49, 94.3]);
  expect(intervalOf([...'++++++++--'].map((mark) => mark.repeat(20)))).toEqual([49, 94.3]);
  expect(intervalOf(['++++-', '++++-'])).toEqual([49, 94.3]);
});
