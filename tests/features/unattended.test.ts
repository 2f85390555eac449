import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { cutText, ending, rawCall } from '../support/replies.ts';

const write = (path) => call('write', { path, content: 'x' });
const costing = (cost) => ({
  usage: { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 50 }, cost },
});
const paid = (n) => rawCall('bash', `{"command": "echo ${n} >> log"}`, 'tool_calls', costing(0.4));

describe('--until', () => {
  const COMMAND = 'date +%N > stamp; test -e goal || { echo missing-$((6*7)); exit 1; }';

  test('sends the model back with the output, for as long as it changes files', async () => {
    const p = await project();
    const rounds = ['a', 'b', 'c', 'd', 'goal'].flatMap((name) => [write(name), 'Done.']);
    const turn = await p.turn(rounds, ['--mode', 'edits', '--until', COMMAND]);
    expect([turn.code, p.has('goal'), p.sent().includes('missing-42')]).toEqual([0, true, true]);
  });

  test('is not met by passing on an old build', async () => {
    const p = await project({
      files: { '.gitignore': 'dist\n', 'dist/out': 'good', source: 'good' },
      settings: { checks: { commands: ['cp source dist/out'] } },
    });
    const turn = await p.turn([bash('echo bad > source'), 'Done.'], ['--yes', '--until', 'grep good dist/out']);
    expect([turn.code, turn.done.reason]).toEqual([3, 'checks']);
    expect(turn.notices).toContainEqual(expect.stringContaining('fails now that the checks have run'));
  });

  test('gives up after three rounds that change nothing, whatever the command writes', async () => {
    const p = await project();
    const turn = await p.turn(Array(9).fill('Done.'), ['--until', COMMAND]);
    expect([turn.code, turn.done.reason, p.model.requests.length]).toEqual([3, 'checks', 3]);
  });

  test.each([
    [{ mode: 'plan' }, {}],
    [{}, { permissions: { deny: ['bash(touch *)'] } }],
  ])('is not met by a command that may not run', async (options, settings) => {
    const p = await project({ settings });
    const turn = await p.talk(p.open({ ...options, until: 'touch ran' }).start(), ['Done.']);
    expect([turn.done.reason, p.has('ran')]).toEqual(['checks', false]);
  });

  test('as a command, stays with its session until it is turned off', async () => {
    const p = await project();
    const cairn = p.open();
    const first = cairn.start();
    await p.talk(first, ['Hello.']);
    await first.command('/until false');
    await first.close();
    const session = cairn.resume(first.id);
    expect(session.status.badges).toContain('until false');
    expect((await p.talk(session, ['a', 'b', 'c'])).done.reason).toBe('checks');
    await session.command('/until off');
    expect((await p.talk(session, ['d'])).done.reason).toBe('finished');
  });
});

describe('budgets', () => {
  test('a turn stops before the request after its cost is reached, and the next turn starts afresh', async () => {
    const p = await project();
    const session = p.open({ mode: 'auto', maxCost: 1 }).start();
    const turn = await p.talk(session, [1, 2, 3, 4].map(paid));
    expect([turn.done.reason, turn.done.error, p.read('log')]).toEqual([
      'limit',
      expect.stringContaining('$1.2 spent'),
      '1\n2\n3\n',
    ]);
    expect(turn.notices).toEqual([expect.stringContaining('no price for chat/scripted')]);
    expect((await p.talk(session, [ending({ content: 'Dear.' }, 'stop', costing(5))])).done.reason).toBe('finished');
  });

  test("a sub-agent's cost counts, in the budget and in the stats", async () => {
    const p = await project();
    const cairn = p.open({ mode: 'auto', maxCost: 1 });
    const turn = await p.talk(cairn.start(), [
      call('task', { agent: 'coder', prompt: 'go' }),
      ...[1, 2, 3, 4, 5].map(paid),
    ]);
    expect([turn.done.reason, p.model.requests.length]).toEqual(['limit', 4]);
    expect(cairn.stats().rows).toMatchObject([{ model: 'chat/scripted', cost: expect.closeTo(1.2) }]);
  });

  test('running out of time stops the command, keeps the work, and can be resumed', async () => {
    const p = await project();
    const turn = await p.turn([bash('touch kept; sleep 600')], ['--yes', '--max-time', '4s']);
    expect([turn.code, turn.done.reason, turn.done.error]).toEqual([3, 'limit', expect.stringContaining('--max-time')]);
    expect((await p.turn(['Going on.'], ['-c'])).code).toBe(0);
    expect(p.sent()).toContain('a limit that the user set');
  });

  test.each([
    ['--max-time', 'soon'],
    ['--max-time', '1.2.3m'],
    ['--max-cost', '0'],
    ['--until', ' '],
  ])('%s %j is refused before any request', async (flag, value) => {
    const p = await project();
    const { code, err } = await p.run([flag, value, '-p', 'go']);
    expect([code, err, p.model.requests]).toEqual([2, expect.stringContaining('It must be'), []]);
  });
});

describe('--output-schema', () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    type: 'object',
    required: ['total'],
    properties: { total: { type: 'integer' } },
  };
  const ARGS = ['--output-schema', 'schema.json', '-p', 'count'];

  test('prints one value, from a schema as Windows saves it and an answer that was cut', async () => {
    const p = await project({
      files: { 'schema.json': Buffer.from(`\ufeff${JSON.stringify(schema)}\r\n`, 'utf16le') },
    });
    p.model.script = ['{"total": "many"}', cutText('Here:\n```json\n{"tot'), 'al": 7}\n```'];
    expect(JSON.parse(await p.ok(ARGS))).toEqual({ total: 7 });
    expect(p.sent()).toContain('/total must be integer');
  });

  test('fails with nothing on stdout after three returns', async () => {
    const p = await project({ files: { 'schema.json': schema } });
    p.model.script = Array(9).fill('Seven.');
    expect(await p.run(ARGS)).toMatchObject({ code: 1, out: '', err: expect.stringContaining('not JSON') });
    expect(p.model.requests).toHaveLength(4);
  });

  test.each([[{}], [{ 'schema.json': '{' }], [{ 'schema.json': { type: 'thing' } }]])(
    'refuses the schema in %j before any request',
    async (files) => {
      const p = await project({ files });
      expect(await p.run(ARGS)).toMatchObject({ code: 2, err: expect.stringContaining('schema.json cannot be used') });
      expect(p.model.requests).toEqual([]);
    },
  );

  test('gives a program the value, even a null', async () => {
    const p = await project();
    p.model.script = ['null'];
    expect(
      await p
        .open({ outputSchema: { type: 'null' } })
        .start()
        .run('go'),
    ).toMatchObject({ reason: 'finished', output: null });
  });
});

test('--append-system adds to the prompt, and replaces none of it', async () => {
  const p = await project();
  await p.turn(['Oui.'], ['--append-system', 'Answer in French.']);
  expect(JSON.parse(p.sent()).messages[0].content).toMatch(/^You are Cairn[\s\S]*Answer in French\.$/);
});

describe('stats', () => {
  test('add up by model, for this project unless all are asked for', async () => {
    const p = await project({ files: { '../other/a': '' } });
    await p.turn([paid(1), ending({ content: 'Done.' }, 'stop', costing(0.1))]);
    await p.turn([ending({ content: 'Hi.' }, 'stop', costing())], ['--cwd', '../other', '-m', 'chat/free']);
    expect(await p.json('stats')).toEqual([
      {
        day: expect.stringMatching(/^\d{4}-\d\d-\d\d$/),
        model: 'chat/scripted',
        input: 200,
        output: 20,
        cached: 100,
        cost: 0.5,
      },
    ]);
    expect(await p.ok(['-p', '/stats 7 --all'])).toMatch(
      /chat\/free +100 +50% +10 +unknown\n.*\ntotal +300 +50% +30 +at least \$0\.50/,
    );
  });

  test('start from the sessions that an older release stored, with a fork counted once', async () => {
    const p = await project();
    const db = new Sqlite(`${p.env.CAIRN_HOME}/cairn.db`);
    db.exec(`${MIGRATIONS.slice(0, 2).join('\n')}; PRAGMA user_version = 2`);
    const reply = JSON.stringify({
      role: 'assistant',
      content: [],
      origin: { provider: 'a', model: 'b' },
      usage: { input: 9, output: 2, cached: 1 },
    });
    const now = Date.now();
    for (const [id, at, data] of [
      ['parent', now, reply],
      ['fork', now, reply],
      ['old', now - 40 * 86_400_000, reply],
      ['torn', now, '{'],
    ]) {
      db.prepare(
        "INSERT INTO sessions (id, project, cwd, title, created_at, updated_at) VALUES (?, 'p', '', '', 0, 0)",
      ).run(id);
      db.prepare("INSERT INTO entries (session_id, seq, role, created_at, data) VALUES (?, 0, 'assistant', ?, ?)").run(
        id,
        at,
        data,
      );
    }
    db.close();
    expect(await p.json('stats', '--all')).toMatchObject([
      { model: 'a/b', input: 9, output: 2, cached: 1, cost: null },
    ]);
    expect(await p.json('stats', '--all', '--days', '50')).toHaveLength(2);
  });
});

test('tests that --until has run count in the receipt', async () => {
  const p = await project({ files: { Makefile: 'check:\n\t@test -f a.js\n' } });
  const turn = await p.turn(
    [{ calls: [['write', { path: 'a.js', content: '' }]] }],
    ['--yes', '--until', 'make check'],
  );
  expect(turn.of('receipt').at(-1).checks.at(-1)).toMatchObject({ name: 'tests', status: 'passed' });
});
