import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { userMessage } from '../../src/protocol/messages.ts';
import { bash, call, edit } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';
import { shell } from '../support/slash.ts';

const YES = { choice: 'yes' };
const oks = (turn) => turn.results.map((result) => result.ok);
const edits = (path, from, to) => ['edit', { path, edits: [{ old_string: from, new_string: to }] }];

/** Calls `action` the first time that an event of this type arrives. */
function once(session, type, action) {
  const stop = session.subscribe((event) => {
    if (event.type !== type) return;
    stop();
    action(event);
  });
}

describe('calls', () => {
  test('two edits to one file land in order, and the second preview includes the first', async () => {
    const p = await project({ files: { 'a.txt': 'one\ntwo\n' } });
    const previews = [];
    const answer = ({ preview, position }) => {
      previews.push([position.index, preview.files[0].hunks[0].lines]);
      return YES;
    };
    await p.talk(
      p.open({ attended: true }).start(),
      [{ calls: [edits('a.txt', 'one', '1'), edits('a.txt', 'two', '2')] }],
      { answer },
    );
    expect(p.read('a.txt')).toBe('1\n2\n');
    expect(previews).toEqual([
      [1, ['-one', '+1', ' two']],
      [2, [' 1', '-two', '+2']],
    ]);
  });

  test('a file that changes while the dialog is open is not written, but a touch is no change', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n', 'b.txt': 'beta\n' } });
    const answer = ({ subject }) => {
      if (subject === 'a.txt') p.write('a.txt', 'alpha\nmine\n');
      else fs.utimesSync(p.at('b.txt'), 5, 5);
      return YES;
    };
    const turn = await p.talk(
      p.open({ attended: true }).start(),
      [edit('a.txt', 'alpha', 'A'), edit('b.txt', 'beta', 'B')],
      { answer },
    );
    expect([oks(turn), p.read('a.txt'), p.read('b.txt')]).toEqual([[false, true], 'alpha\nmine\n', 'B\n']);
  });

  test('a path under a made-up folder is corrected without asking, and a real one outside is still guarded', async () => {
    const p = await project({ files: { 'docs/notes.txt': 'inside\n', '../real/notes.txt': 'outside\n' } });
    const turn = await p.talk(p.open({ mode: 'edits' }).start(), [
      call('read', { path: p.at('../made-up/docs/notes.txt') }),
      call('write', { path: p.at('../made-up/new.txt'), content: 'x' }),
      call('read', { path: p.at('../real/notes.txt') }),
    ]);
    expect(turn.results).toMatchObject([
      { ok: false, text: expect.stringContaining('Did you mean docs/notes.txt?') },
      { refused: true, text: expect.stringContaining('relative path, such as new.txt') },
      { refused: true },
    ]);
    expect([turn.done.refused.length, p.has('../made-up')]).toEqual([2, false]);
  });

  test('a no with a reason holds the rest of the reply, and a plain no does not', async () => {
    const calls = [
      ['bash', { command: 'touch asked' }],
      ['write', { path: 'new.txt', content: 'x' }],
      ['delete', { path: 'keep.txt' }],
    ];
    const p = await project({ files: { 'keep.txt': 'keep\n' } });
    const session = p.open({ attended: true, mode: 'edits' }).start();
    const held = await p.talk(session, [{ calls }], {
      answer: () => ({ choice: 'no', feedback: 'Touch nothing' }),
    });
    expect([p.has('new.txt'), p.has('keep.txt'), held.done.reason]).toEqual([false, true, 'finished']);
    expect(p.model.requests[1].results).toEqual(
      [/Touch nothing/, /Not run/, /Not run/].map((text) => expect.stringMatching(text)),
    );
    await p.talk(session, [{ calls }], { answer: () => ({ choice: 'no' }) });
    expect([p.has('asked'), p.has('new.txt')]).toEqual([false, true]);
  });

  test("a no with a reason to a sub-agent holds its parent's calls too", async () => {
    const p = await project();
    const calls = [
      ['task', { agent: 'coder', prompt: 'Tidy up' }],
      ['write', { path: 'new.txt', content: 'x' }],
    ];
    const turn = await p.talk(p.open({ attended: true, mode: 'edits' }).start(), [{ calls }, bash('touch asked')], {
      answer: () => ({ choice: 'no', feedback: 'Touch nothing' }),
    });
    expect([turn.of('approval').length, p.has('asked'), p.has('new.txt')]).toEqual([1, false, false]);
  });

  test('a call approved after the mode became plan is refused at execution', async () => {
    const p = await project();
    const session = p.open({ attended: true }).start();
    const answer = () => {
      session.send({ type: 'set_mode', mode: 'plan' });
      return YES;
    };
    const turn = await p.talk(session, [bash('touch made')], { answer });
    expect([turn.results[0].refused, p.has('made')]).toEqual([true, false]);
  });

  test('a no reaches the model with its feedback, and the turn goes on', async () => {
    const p = await project();
    const answer = () => ({ choice: 'no', feedback: 'use the Makefile' });
    const turn = await p.talk(p.open({ attended: true }).start(), [bash('touch made'), 'Understood.'], { answer });
    expect(p.model.requests[1].results[0]).toContain('use the Makefile');
    expect([turn.done.reason, turn.done.refused.map(({ subject }) => subject), p.has('made')]).toEqual([
      'finished',
      ['touch made'],
      false,
    ]);
  });

  test('a yes is remembered for the session or for the project, as asked', async () => {
    const p = await project();
    const cairn = p.open({ attended: true });
    const scopes = ['session', 'project'];
    const answer = () => ({ choice: 'yes', remember: scopes.shift() });
    const first = await p.talk(
      cairn.start(),
      ['mkdir a', 'touch b', 'mkdir c', 'touch d'].map((line) => bash(line)),
      { answer },
    );
    expect([first.of('approval').length, oks(first)]).toEqual([2, [true, true, true, true]]);
    expect(oks(await p.talk(cairn.start({ attended: false }), [bash('mkdir e'), bash('touch f')]))).toEqual([
      false,
      true,
    ]);
  });

  test('near misses are accepted, and anything else says what was expected', async () => {
    const p = await project({ files: { 'a.txt': 'one two\n' } });
    const turn = await p.talk(p.open({ mode: 'auto' }).start(), [
      call('edit', { file_path: 'a.txt', old_string: 'one', new_string: '1' }),
      call('edit', { path: 'a.txt', edits: JSON.stringify([{ old_string: 'two', new_string: '2' }]) }),
      call('read', { path: 'a.txt', limit: '5', offset: null, pages: 'all' }),
      call('list', { whereabouts: 'src' }),
      call('teleport', {}),
    ]);
    expect([oks(turn), p.read('a.txt')]).toEqual([[true, true, true, false, false], '1 2\n']);
    expect(turn.results[3].text).toMatch(/whereabouts: no such argument.*Expected \{path\?: string/);
    expect(turn.results[4].text).toMatch(/no tool named "teleport".*read/);
  });

  test('arguments that were cut off are not run, and the model is told', async () => {
    const p = await project();
    const delta = {
      tool_calls: [{ index: 0, id: 'c', function: { name: 'bash', arguments: '{"command": "touch made' } }],
    };
    const sse = `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: 'length' }] })}\n\ndata: [DONE]\n\n`;
    await p.talk(p.open({ mode: 'auto' }).start(), [{ sse }]);
    expect(p.model.requests[1].results[0]).toContain('cut off');
    expect(p.has('made')).toBe(false);
  });

  test('a repeated id still gets a result of its own', async () => {
    const p = await project();
    const reply = { calls: [['time', {}, 'functions.time:0']] };
    const turn = await p.talk(p.open().start(), [reply, reply]);
    expect(new Set(turn.calls.map(({ id }) => id)).size).toBe(2);
    expect(oks(turn)).toEqual([true, true]);
  });

  test('a key in a file or a command never reaches an event or the model, and is not written over', async () => {
    const p = await project({ files: { 'notes.txt': `key=${KEY}\n` } });
    const script = [
      call('read', { path: 'notes.txt' }),
      bash('echo $TEST_KEY'),
      call('write', { path: 'notes.txt', content: 'key=[masked key]\nmore\n' }),
    ];
    const turn = await p.talk(p.open({ mode: 'auto' }).start(), script);
    expect(JSON.stringify(turn.events) + p.sent()).not.toContain(KEY);
    expect([oks(turn), p.read('notes.txt')]).toEqual([[true, true, false], `key=${KEY}\n`]);
  });
});

describe('stopping', () => {
  test('an interrupt keeps the partial answer', async () => {
    const p = await project();
    const session = p.open().start();
    once(session, 'text', () => session.send({ type: 'interrupt' }));
    expect((await p.talk(session, [{ text: 'Half', hang: true }])).done.reason).toBe('interrupted');
    await p.talk(session, ['Next.']);
    expect(p.model.requests[1].body.messages).toContainEqual({ role: 'assistant', content: 'Half' });
  });

  test('an interrupt among calls gives each exactly one result, and starts no more', async () => {
    const p = await project();
    const session = p.open({ mode: 'auto' }).start();
    once(session, 'tool_output', () => session.send({ type: 'interrupt' }));
    const turn = await p.talk(session, [
      {
        calls: [
          ['bash', { command: 'touch a; echo partial; sleep 60' }],
          ['bash', { command: 'touch later' }],
        ],
      },
    ]);
    expect([turn.done.reason, turn.of('tool_result').length, p.has('later')]).toEqual(['interrupted', 2, false]);
    expect(turn.results[0].text).toContain('partial');
  });

  test('an interrupt closes an open question, and its late answer runs nothing', async () => {
    const p = await project();
    const session = p.open({ attended: true }).start();
    const answer = () => {
      session.send({ type: 'interrupt' });
      return YES;
    };
    const turn = await p.talk(session, [bash('touch made')], { answer });
    expect([turn.done.reason, turn.of('answered').length, p.has('made')]).toEqual(['interrupted', 1, false]);
  });

  test('the step limit ends the turn with every call answered', async () => {
    const p = await project();
    const turn = await p.talk(p.open({ maxSteps: 2 }).start(), Array(5).fill(call('time', {})));
    expect([turn.done.reason, p.model.requests.length, oks(turn)]).toEqual(['limit', 2, [true, true]]);
  });

  test('the same failing call earns a nudge, then a stop', async () => {
    const p = await project();
    p.model.always = call('read', { path: 'missing.txt' });
    const turn = await p.talk(p.open().start(), []);
    expect(turn.done.reason).toBe('limit');
    expect(p.model.requests.map(({ raw }) => raw.includes('same result three times'))).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
  });

  test('a failing test run between real changes is not a loop', async () => {
    const p = await project();
    const script = Array.from({ length: 6 }, (_, n) => [
      call('write', { path: `${n}.txt`, content: 'x' }),
      bash('exit 1'),
    ]);
    expect((await p.talk(p.open({ mode: 'auto' }).start(), script.flat())).done.reason).toBe('finished');
  });
});

describe('steering', () => {
  const steer = (session, text) => session.send({ type: 'prompt', message: userMessage(text) });

  test('text sent mid-turn joins at the next step, after the results', async () => {
    const p = await project();
    const session = p.open().start();
    once(session, 'tool_call', () => steer(session, 'also the footer'));
    const turn = await p.talk(session, [call('time', {})]);
    expect(p.model.requests[1].body.messages.map(({ role }) => role)).toEqual([
      'system',
      'user',
      'assistant',
      'tool',
      'user',
    ]);
    expect(turn.of('queue').map(({ texts }) => texts)).toEqual([['also the footer'], []]);
  });

  test('it can be taken back, and an interrupt hands it back', async () => {
    const p = await project();
    const session = p.open().start();
    once(session, 'text', () => {
      steer(session, 'first thought');
      session.send({ type: 'retract' });
      steer(session, 'second thought');
      session.send({ type: 'interrupt' });
    });
    const turn = await p.talk(session, [{ text: 'Working', hang: true }]);
    expect(turn.of('returned')[0].texts).toEqual(['second thought']);
    expect([session.activity, session.stored.info.messageCount]).toEqual(['idle', 2]);
  });
});

describe('requests', () => {
  test('only grow at the end, across a change of mode and a resume', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n' }, git: true });
    const cairn = p.open({ mode: 'auto' });
    const first = cairn.start();
    await p.talk(first, [edit('a.txt', 'alpha', 'beta'), bash('git checkout -q -b other'), 'One.']);
    await first.close();
    await p.talk(cairn.resume(first.stored.id, { mode: 'plan' }), [call('read', { path: 'a.txt' }), 'Two.']);
    const bodies = p.model.requests.map(({ body }) => body);
    for (const [index, body] of bodies.slice(1).entries()) {
      expect(body.tools).toEqual(bodies[index].tools);
      expect(body.messages.slice(0, bodies[index].messages.length)).toEqual(bodies[index].messages);
    }
    expect(p.sent()).toContain('Plan mode is on');
  });

  test('an approved plan changes the mode, and the model is told', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n' } });
    const session = p.open({ mode: 'plan', attended: true }).start();
    const script = [
      edit('a.txt', 'alpha', 'early'),
      call('propose_plan', { plan: '1. Swap it' }),
      edit('a.txt', 'alpha', 'omega'),
    ];
    const turn = await p.talk(session, script, { answer: () => ({ choice: 'approve', mode: 'edits' }) });
    expect([oks(turn), session.mode, p.read('a.txt')]).toEqual([[false, true, true], 'edits', 'omega\n']);
    expect(p.model.requests[2].raw).toContain('Plan mode is off');
  });

  test('a new epoch leaves earlier thinking out', async () => {
    const p = await project();
    const cairn = p.open({ model: 'messages/scripted' });
    const first = cairn.start();
    await p.talk(first, [{ reasoning: 'private musing', ...call('time', {}) }]);
    expect(p.sent()).toContain('private musing');
    await first.close();
    await p.talk(cairn.resume(first.stored.id, { system: 'Be terse.' }), []);
    expect(p.sent()).toContain('Be terse.');
    expect(p.sent()).not.toContain('private musing');
  });

  test('the model can be switched mid-session, and the session keeps the choice', async () => {
    const p = await project();
    const cairn = p.open();
    const first = cairn.start();
    await p.talk(first, [call('time', {}), 'One.']);
    first.choice.choose('responses/other');
    await first.close();
    await p.talk(cairn.resume(first.stored.id), ['Two.']);
    expect(p.model.requests.at(-1)).toMatchObject({ wire: 'responses', body: { model: 'other' } });
  });

  test('@path attaches a file, unless a deny rule hides it', async () => {
    const p = await project({
      files: { 'a b.txt': 'alpha\n', 'c.txt': 'gamma\n', '.env': 'X=hidden\n' },
      settings: { permissions: { deny: ['read(.env*)'] } },
    });
    await p.talk(p.open().start(), [], { prompt: 'see @"a b.txt" and @c.txt, @.env and me@example.invalid' });
    expect(['alpha', 'gamma', 'hidden'].map((word) => p.sent().includes(word))).toEqual([true, true, false]);
  });

  test("a user's own command runs without asking, and its output is shared", async () => {
    const p = await project();
    const session = p.open({ mode: 'plan' }).start();
    await shell(session, 'echo $((6*7))');
    expect(session.stored.saved).toBe(false);
    await p.talk(session, []);
    expect(p.sent()).toContain('\\n42');
  });

  test('a file read before a resume can be written after it', async () => {
    const p = await project({ files: { 'a.txt': 'alpha\n' } });
    const cairn = p.open({ mode: 'edits' });
    const first = cairn.start();
    await p.talk(first, [call('read', { path: 'a.txt' })]);
    await first.close();
    await p.talk(cairn.resume(first.stored.id), [call('write', { path: 'a.txt', content: 'beta\n' })]);
    expect(p.read('a.txt')).toBe('beta\n');
  });
});
