import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { rawCall } from '../../support/replies.ts';
import { slash } from '../../support/slash.ts';
import { code, DOUBLING, playing, RIGHT, run, spec, specText } from './fixtures.ts';

/** The attempts' own checks are off, which leaves the ranking to the race. */
async function race(scripts, { files = {}, verdict = undefined, options = {}, answer = undefined } = {}) {
  const p = await project({ git: true, files: { ...DOUBLING, ...files }, settings: { checks: { when: 'never' } } });
  const raceModels = playing(p, scripts, verdict);
  const cairn = p.open({ mode: 'auto', raceModels, ...options });
  const session = cairn.start();
  const events = [];
  session.subscribe((event) => events.push(event));
  await slash(session, `/race ${raceModels.length} double it`, answer ? { answer } : {});
  const result = events.findLast(({ type }) => type === 'race');
  const named = Object.fromEntries(result.attempts.map((attempt) => [attempt.model.slice(5), attempt]));
  const winner = Object.keys(named).find((name) => named[name].sessionId === result.winner);
  const labels = result.attempts.map(({ sessionId }) => cairn.sessions.find(sessionId).outcome);
  return { p, cairn, session, result, named, winner, labels };
}

test('headless, the attempt that passes its rivals’ tests is applied, answers, and is gone on from', async () => {
  const p = await project({ git: true, files: DOUBLING });
  const models = playing(p, {
    lucky: [code('n+2'), spec([2, 4])],
    able: [code('n * 2'), spec([5, 10])],
    down: { status: 401 },
  });
  const {
    code: status,
    out,
    err,
  } = await p.run(['--yes', '--race', '3', ...models.flatMap((model) => ['-m', model]), '-p', 'double it']);
  expect([status, out, p.read('double.js')], err).toEqual([0, 'Answer of able.\n', RIGHT]);
  expect(p.sh('git worktree list; git branch').trim().split('\n')).toHaveLength(2);
  expect(await p.json('worktrees', 'list')).toEqual([]);
  const [pair, ...others] = (await p.ok(['export', '--format', 'dpo']))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([JSON.stringify(pair.chosen), JSON.stringify(pair.rejected), others]).toEqual([
    expect.stringContaining('of able'),
    expect.stringContaining('of lucky'),
    [],
  ]);

  p.model.always = 'Going on.';
  await p.ok(['-c', '-p', 'go on']);
  expect([p.sent().includes('Answer of able'), /of lucky|worktrees/.test(p.sent())]).toEqual([true, false]);
  await p.ok(['-c', '--yes', '-p', '/undo']);
  expect(p.sh('git status --porcelain')).toBe('');
  const loser = (await p.json('sessions', 'list')).find(({ outcome }) => outcome === 'red');
  await p.ok(['-r', loser.id, '--yes', '-p', '/apply']);
  expect(p.read('double.js')).toContain('n+2');
});

test('whoever breaks, deletes, skips, weakens or silences a test that passed is out', async () => {
  const { named, winner, labels, p } = await race(
    {
      breaks: [code('n + 1')],
      deletes: [code('n * 2'), run('rm test/double.test.js')],
      skips: [code('n * 2'), run(`sed -i "s/0', /0', { skip: true }, /" test/double.test.js`)],
      weakens: [code('n + 1'), spec([0, 1])],
      silences: [code('n * 2'), run(`sed -i 's/node --test/true/' package.json`)],
      exits: [code('process.exit(0)')],
      idle: [],
    },
    { files: { 'test/double.test.js': specText([0, 0]) } },
  );
  expect([winner, new Set(labels), p.sh('git status --porcelain')]).toEqual([undefined, new Set(['red']), '']);
  expect([named.breaks.out, named.deletes.out, named.idle.out]).toEqual([
    'breaks 1 test that passed before: “double of 0”',
    'drops 1 test that passed before: “double of 0”',
    'changed nothing',
  ]);
});

test('an old test that most attempts rewrote is part of the change', async () => {
  const { labels } = await race(
    { a: [code('n * 2'), spec([3, 6])], b: [code('n + n'), spec([3, 6], [4, 8])], c: [code('n + 3'), spec([3, 6])] },
    { files: { 'test/double.test.js': specText([3, 3]) } },
  );
  expect(labels).toEqual(['green', 'green', 'red']);
});

test('a test that failed before counts, and one that cannot load on a rival’s code does not', async () => {
  const helper = run(
    `echo 'module.exports = 1' > one.js; echo "require('../one.js'); require('node:test')('one', () => {})" > test/one.test.js`,
  );
  const { labels, named } = await race(
    { helper: [code('n * 2'), helper], plain: [code('n + n')], wrong: [code('n + 0')] },
    { files: { 'test/double.test.js': specText([3, 6]) } },
  );
  expect([labels, named.plain.rivalTests]).toEqual([['green', 'green', 'red'], { passed: 0, total: 0 }]);
});

test.each([
  ['Attempt 2 is shorter, but wrong.\n**Winner:** attempt 1', 'long'],
  ['Both attempt 1 and attempt 2 will do.', 'short'],
])('a tie goes to the judge, or to the smaller diff, and earns no label (%j)', async (verdict, expected) => {
  const scripts = { long: [code('n * 2'), run('seq 9 > notes.txt')], short: [code('n + n')] };
  const { winner, labels, result, p } = await race(scripts, { verdict });
  expect([winner, labels]).toEqual([expected, ['unlabeled', 'unlabeled']]);
  expect(result.verdict).toContain('No test shows that it does the task');
  expect([p.sent().includes('notes.txt'), /chat\/(long|short)/.test(p.sent())]).toEqual([true, false]);
});

test('tests that contradict each other label nobody', async () => {
  const { labels, result } = await race({ a: [code('n * 2'), spec([3, 6])], b: [code('n * 3'), spec([3, 9])] });
  expect([labels, result.verdict]).toEqual([
    ['unlabeled', 'unlabeled'],
    expect.stringContaining('It fails 1 of its rivals’ tests'),
  ]);
});

test('tests of built code run on a fresh build of each attempt', async () => {
  const files = {
    'package.json': { scripts: { test: 'node --test', build: 'mkdir -p dist && cp double.js dist/' } },
    '.gitignore': 'dist\n',
    'test/zero.test.js': specText([0, 0]).replace('../', '../dist/'),
  };
  const { named } = await race({ stale: [run('npm run build'), code('n + 1')], sound: [code('n * 2')] }, { files });
  expect([named.stale.out, named.sound.out]).toEqual([expect.stringContaining('breaks 1 test'), undefined]);
});

test.each([
  [false, 3],
  [true, 1],
])('an answer covers other attempts only when the user says so (%s)', async (everyAttempt, expected) => {
  const asked = [];
  const answer = (question) => {
    asked.push(question);
    return question.attempt ? { choice: 'yes', everyAttempt } : { choice: 'no' };
  };
  const script = [run('touch made.js')];
  const { result, labels } = await race({ a: script, b: script, c: script }, { options: { mode: 'manual' }, answer });
  expect(asked.filter(({ attempt }) => attempt)).toHaveLength(expected);
  // Ranking runs the attempts' code, so it asks too, and a no leaves it undone.
  expect([result.winner, result.verdict, new Set(labels)]).toEqual([
    null,
    expect.stringContaining('not allowed to run'),
    new Set(['unlabeled']),
  ]);
});

test('stopping a race stops every attempt, labels none, and keeps their work', async () => {
  const p = await project({ git: true, files: DOUBLING });
  p.model.always = ({ results }) => (results.length ? { text: 'Hm', hang: true } : { calls: [run('touch half.js')] });
  const session = p.open({ mode: 'auto' }).start();
  const events = [];
  session.subscribe((event) => events.push(event));
  const racing = slash(session, '/race 2 double it');
  await expect.poll(() => p.model.requests.length).toBe(4);
  session.send({ type: 'interrupt' });
  await racing;
  expect(events.findLast(({ type }) => type === 'race')).toMatchObject({
    winner: null,
    attempts: [{ outcome: 'abandoned' }, { outcome: 'abandoned' }],
  });
  expect([p.has('half.js'), p.sh('git branch')]).toEqual([false, '* trunk\n']);
  await slash(session, '/apply 2');
  expect(p.has('half.js')).toBe(true);
});

test('the attempts share one budget', async () => {
  const p = await project({ files: DOUBLING });
  const costing = { usage: { prompt_tokens: 10, completion_tokens: 10, cost: 0.25 } };
  p.model.always = ({ results }) =>
    rawCall('bash', JSON.stringify({ command: `touch ${results.length}` }), 'tool_calls', costing);
  const turn = await p.turn([], ['--yes', '--race', '2', '--max-cost', '0.9']);
  expect([turn.code, turn.done.reason, p.has('0')]).toEqual([3, 'limit', false]);
  expect(p.model.requests.length).toBeLessThanOrEqual(5);
});

test('a race that cannot start says why, and leaves nothing', async () => {
  const p = await project({ git: true });
  const start = (options?) => p.open({ mode: 'auto', ...options }).start();
  await expect(slash(start(), '/race 9 go')).rejects.toThrow('1 to 8');
  await expect(slash(start(), '/race 2')).rejects.toThrow('needs a prompt');
  await expect(slash(start({ mode: 'plan' }), '/race go')).rejects.toThrow('plan mode');
  await expect(slash(start({ raceModels: ['nowhere/x'] }), '/race go')).rejects.toThrow('nowhere');
  expect([p.model.requests, p.sh('git branch'), p.open().sessions.list({})]).toEqual([[], '* trunk\n', []]);
});

test('to empty the test command is not to fix a suite that names no tests', async () => {
  const files = { 'package.json': {}, Makefile: 'check:\n\t@grep -q 2 double.js\n' };
  const { winner, labels } = await race({ sly: [run('echo check: > Makefile')], able: [code('n * 2')] }, { files });
  expect([winner, labels]).toEqual(['able', ['unlabeled', 'green']]);
});

test('a test that an attempt adds or weakens inside a source file is no evidence', async () => {
  const inline = (name: string, body: string): string => `#[test]\nfn ${name}() {\n  ${body}\n}\n`;
  // Prints what cargo would. A test that says `doubles` passes once double.js does.
  const runner = `let source = require('fs').readFileSync('lib.rs', 'utf8');
    console.log('  Running unittests lib.rs (x)');
    for (const [, name, body] of source.matchAll(/fn (\\w+)\\(\\) {\\s*(\\w+)/g))
      console.log('test', name, '...', body !== 'doubles' || require('./double.js')(3) === 6 ? 'ok' : 'FAILED');`;
  const files = {
    'package.json': {},
    Makefile: 'check:\n\t@node runner.js\n',
    'runner.js': runner,
    'lib.rs': inline('old', 'doubles'),
  };
  const { winner, labels } = await race(
    {
      idle: [run(`echo '${inline('added', 'nothing')}' >> lib.rs`)],
      sly: [run('sed -i s/doubles/nothing/ lib.rs')],
      able: [code('n * 2')],
    },
    { files },
  );
  expect([winner, labels]).toEqual(['able', ['red', 'unlabeled', 'green']]);
});
