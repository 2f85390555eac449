import { describe, expect, test } from 'vitest';
import { countRepeats } from '../../src/agent/repeats.ts';
import { bash, call, edit } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { cutText, ending, rawCall } from '../support/replies.ts';

const MAKE = call('write', { path: 'made.txt', content: 'made\n' });
const EMPTY = ending({ content: '' }, 'stop');

async function working(setUp = {}, options = {}) {
  const p = await project(setUp);
  const session = p.open({ mode: 'auto', ...options }).start();
  return { p, session, talk: (script, more) => p.talk(session, script, more) };
}

describe('a reply that is no answer', () => {
  test.each([
    ['cut off while thinking', ending({ reasoning_content: 'First I' }, 'length'), /cut off.*1 of 3/],
    ['cut off in its text', cutText('I will wri'), /cut off.*1 of 3/],
    ['empty', EMPTY, /empty reply.*1 of 3/],
    ['only thinking', ending({ reasoning_content: 'Hm.' }, 'stop'), /empty reply/],
    ['a broken call', '<tool_call>{"name": "write", "arguments": {"path": </tool_call>', /cannot be read/],
    ['a call that the server dropped', ending({ content: 'I will write it.' }, 'tool_calls'), /cannot be read/],
    ['paused', ending({ content: 'So far' }, 'pause_turn'), /go on/],
    ['a call to no tool', '<tool_call>{"name": "teleport", "arguments": {}}</tool_call>', /cannot be read/],
  ])('is asked for again when it is %s', async (_, reply, notice) => {
    const { p, talk } = await working();
    const turn = await talk([reply, MAKE, 'Made it.']);
    expect([turn.done.reason, p.has('made.txt'), turn.notices]).toEqual([
      'finished',
      true,
      [expect.stringMatching(notice)],
    ]);
  });

  test.each([
    ['empty', () => EMPTY, 1, /empty replies/],
    ['cut off', () => cutText('and'), 3, /maxOutput/],
    ['cut off in a call', (n) => rawCall('write', `{"path": "a", "content": "${n}`, 'length'), 3, /maxOutput/],
    ['garbled', () => '<tool_call>{"name": </tool_call>', 1, /chat template/],
  ])('ends the run with a failing status when it stays %s', async (_, reply, status, error) => {
    const p = await project();
    p.model.script = Array.from({ length: 9 }, (_, n) => reply(n));
    const { code, out, err } = await p.run(['--yes', '-p', 'go']);
    expect([code, out, p.model.requests.length, p.has('a')]).toEqual([status, '', 4, false]);
    expect(err).toMatch(error);
  });

  test('is put to the model once its server has twice failed to parse the call', async () => {
    const { p, talk } = await working();
    const unparsed = { status: 500, body: { error: { code: 500, message: 'Failed to parse input at pos 0' } } };
    const turn = await talk([unparsed, unparsed, MAKE, 'Made it.']);
    expect([turn.done.reason, p.has('made.txt')]).toEqual(['finished', true]);
    expect(turn.notices).toEqual([
      expect.stringMatching(/Failed to parse input/),
      expect.stringMatching(/cannot be read/),
    ]);
    const told = p.model.requests.map((request) => JSON.stringify(request).includes('could not be read'));
    expect(told).toEqual([false, false, true, true]);
  });

  test('is a failure at once when the provider refused it', async () => {
    const { p, talk } = await working();
    const turn = await talk([ending({ content: 'I' }, 'content_filter')]);
    expect([turn.done.reason, p.model.requests.length]).toEqual(['failed', 1]);
  });

  test('counts afresh after a sound one', async () => {
    const { talk } = await working();
    const turn = await talk([EMPTY, EMPTY, EMPTY, bash('true'), EMPTY, EMPTY, 'Done.']);
    expect(turn.done.reason).toBe('finished');
  });

  test('is printed whole once it has been continued', async () => {
    const p = await project();
    p.model.script = [cutText('The total is mul'), cutText('tiplied by'), ' the quantity.'];
    expect(await p.ok(['-p', 'explain'])).toBe('The total is multiplied by the quantity.\n');
  });
});

test('a call written as text is run through the gate, and stored as a call', async () => {
  const text =
    'On it.\n<tool_call>\n<function=bash>\n<parameter=command>\ntouch made.txt\n</parameter>\n<parameter=timeout>\n5\n</parameter>\n</function>\n</tool_call>';
  const { p, session, talk } = await working({}, { mode: 'manual' });
  expect((await talk([text, 'Refused.'])).results).toMatchObject([{ refused: true }]);
  expect(p.has('made.txt')).toBe(false);
  session.send({ type: 'set_mode', mode: 'auto' });
  await talk([text, 'Made.']);
  expect([p.has('made.txt'), p.sent().includes('<function=')]).toEqual([true, false]);
});

test('what may be only an example is asked about once, and never run', async () => {
  const answer =
    'It looks like this:\n<tool_call>{"name": "bash", "arguments": {"command": "touch ran"}}</tool_call>\nThat is all.';
  const { p, talk } = await working();
  const turn = await talk([answer, answer]);
  expect([turn.done.reason, p.model.requests.length, p.has('ran')]).toEqual(['finished', 2, false]);
});

describe('loops', () => {
  test.each([
    ['a read', call('read', { path: 'a.txt' })],
    ['a command whose only news is its timing', bash('echo "ok in 0.$RANDOM s"; : > /dev/null; touch a.txt')],
    ['a write', call('write', { path: 'b.txt', content: 'b' })],
  ])('%s that keeps giving the same result is nudged, then stopped', async (_, step) => {
    const { p, talk } = await working({ files: { 'a.txt': 'a\n' } });
    const turn = await talk(Array(30).fill(step));
    expect([turn.done.reason, turn.notices]).toEqual(['limit', [expect.stringContaining('keeps repeating')]]);
    expect(p.sent()).toContain('same result three times');
    expect(p.model.requests.length).toBeLessThan(21);
  });

  test('two edits that undo each other are a loop', async () => {
    const { p, talk } = await working({ files: { 'a.txt': 'a\n' } });
    const turn = await talk(
      Array(20)
        .fill([edit('a.txt', 'a', 'b'), edit('a.txt', 'b', 'a')])
        .flat(),
    );
    expect([turn.done.reason, p.model.requests.length < 12]).toEqual(['limit', true]);
  });

  test('a poll whose output moves, and the same check after each new edit, are left alone', async () => {
    const { talk } = await working({ files: { 'a.txt': '0\n' } });
    const polls = Array(7).fill(bash('echo >> ../tries; wc -l < ../tries; false'));
    const fixes = [0, 1, 2, 3, 4, 5].flatMap((n) => [
      edit('a.txt', `${n}`, `${n + 1}`),
      call('read', { path: 'none' }),
    ]);
    const turn = await talk([...polls, ...fixes, 'Done.']);
    expect([turn.done.reason, turn.notices]).toEqual(['finished', []]);
  });

  test('a call that waits gets four times as many tries', () => {
    let repeats = new Map();
    const verdicts = Array.from({ length: 20 }, () => {
      const counted = countRepeats(repeats, [{ key: 'wait', slow: true }]);
      ({ repeats } = counted);
      return counted.verdict;
    });
    expect([verdicts.indexOf('nudge'), verdicts.indexOf('stop')]).toEqual([11, 19]);
  });

  test('the model is warned before the step limit', async () => {
    const { p, talk } = await working({}, { maxSteps: 6 });
    await talk([1, 2, 3, 4, 5, 6].map((n) => bash(`echo ${n}`)));
    expect(p.model.requests.map(({ raw }) => raw.includes('3 steps left'))).toEqual([
      false,
      false,
      false,
      true,
      true,
      true,
    ]);
  });
});

describe('open tasks', () => {
  const plan = (status) => call('todo', { items: [{ text: 'Make the file', status }] });

  test('are recalled once, and the user hears when they stay open', async () => {
    const { p, talk } = await working();
    const turn = await talk([plan('pending'), 'Next I will.', 'I cannot.']);
    expect([p.model.requests.length, turn.notices.at(-1)]).toEqual([3, 'The model stopped with 1 task open.']);
    await talk(['Hello.']);
    expect(p.model.requests).toHaveLength(4);
  });

  test.each([
    ['they are done', [plan('pending'), plan('completed')], 'auto'],
    ['they are a plan', [plan('pending')], 'plan'],
    ['the work was refused', [plan('pending'), MAKE], 'manual'],
  ])('are not recalled when %s', async (_, steps, mode) => {
    const { p, talk } = await working({}, { mode });
    await talk([...steps, 'That is it.']);
    expect(p.model.requests).toHaveLength(steps.length + 1);
  });
});
