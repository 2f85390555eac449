import { expect, test } from 'vitest';
import type { AgentEvent } from '../../../../src/protocol/events.ts';
import { type Entry, userMessage } from '../../../../src/protocol/messages.ts';
import { createTheme } from '../../../../ui/text/theme.ts';
import { previewEntries } from '../../../../ui/tui/transcript/preview.ts';
import { Transcript, type View } from '../../../../ui/tui/transcript/transcript.ts';
import { answer, batch, eventsOf, SAMPLE, toolInfo } from './sample.ts';

const theme = createTheme('dark', 0);
const USAGE: AgentEvent = { type: 'usage', input: 1, output: 1, cached: 0 };

function open(entries: Entry[] = []) {
  const fetched: number[] = [];
  const transcript = new Transcript({
    toolInfo,
    before(seq = entries.length, limit) {
      const start = Math.max(0, seq - limit);
      fetched.push(seq - start);
      return entries.slice(start, seq).map((entry, offset) => ({ seq: start + offset, entry }));
    },
  });
  const draw = (view: Partial<View> = {}) =>
    transcript.rows({ width: 80, height: 100, theme, expanded: false, now: 0, ...view }).join('\n');
  const send = (...events: AgentEvent[]) => {
    for (const event of events) transcript.apply(event);
  };
  return { transcript, draw, send, fetched };
}

function started(id: string, name: string, subject: string): AgentEvent[] {
  return [
    { type: 'tool_call', id, name, subject, args: {} },
    { type: 'tool_start', id },
  ];
}

function chat(turns: number): Entry[] {
  return Array.from({ length: turns }, (_, n) => [userMessage(`question ${n}`), answer(`answer ${n}`)]).flat();
}

test.each([60, 120])('a whole turn at %i columns', (width) => {
  const { draw, send } = open();
  send(...eventsOf(SAMPLE), { type: 'done', reason: 'finished', refused: [], ms: 8000 });
  expect(draw({ width })).toMatchSnapshot();
});

test('a stored conversation looks as it did live', () => {
  const live = open();
  for (const event of eventsOf(SAMPLE)) {
    live.send(event);
    live.draw();
  }
  expect(open(SAMPLE).draw()).toBe(live.draw());
});

test('calls and results that straddle stored pages are drawn once, together', () => {
  const steps = Array.from({ length: 90 }, (_, n) => batch({ name: 'read', subject: `f${n}` }, { name: 'list' }));
  const entries = [userMessage('go'), ...steps.flat()];
  const live = open();
  live.send(...eventsOf(entries));
  expect(open(entries).draw({ height: 400 })).toBe(live.draw({ height: 400 }));
});

test('a long session is read only as far as it is scrolled', () => {
  const { transcript, draw, fetched } = open(chat(5000));
  expect(draw({ height: 3 })).toBe(' ▌ question 4999\n\n answer 4999');
  transcript.scroll(-400);
  expect(draw({ height: 3 })).toBe(' ▌ question 4899\n\n answer 4899');
  expect(fetched.reduce((sum, count) => sum + count)).toBeLessThanOrEqual(300);
  transcript.toTop();
  expect(draw({ height: 1 })).toBe(' ▌ question 0');
  expect(transcript.lastAnswer()).toBe('answer 4999');
});

test('the position holds while text streams and across a resize, until the end is reached', () => {
  const { transcript, draw, send } = open(chat(30));
  draw({ height: 5 });
  transcript.scroll(-10);
  const held = draw({ height: 5 });
  send({ type: 'text', delta: 'more\n\n'.repeat(20) });
  expect(draw({ height: 5 })).toBe(held);
  expect(draw({ height: 5, width: 60 })).toBe(held);
  expect(transcript.following).toBe(false);
  transcript.scroll(1000);
  expect(transcript.following).toBe(true);
});

test('entries stored after opening are not drawn twice', () => {
  const entries: Entry[] = [];
  const { transcript, draw, send } = open(entries);
  expect(transcript.empty).toBe(true);
  entries.push(userMessage('hello'));
  send({ type: 'user', text: 'hello', attachments: [] });
  expect(draw()).toBe(' ▌ hello');
  expect(transcript.empty).toBe(false);
});

test('a retry discards the partial reply, and its line goes once the reply succeeds', () => {
  const { draw, send } = open();
  send({ type: 'text', delta: 'Half' }, { type: 'retry', attempt: 1, of: 4, delayMs: 2000, reason: 'Overloaded.' });
  expect(draw()).toBe(' ! Overloaded · retry 1 of 4 in 2s');
  send({ type: 'text', delta: 'Whole' }, USAGE);
  expect(draw()).toBe(' Whole');
});

test('a flood of live output folds to its last lines, and all the earlier ones are counted', () => {
  const { draw, send } = open();
  send(...started('a', 'bash', 'yes'));
  draw();
  for (let chunk = 0; chunk < 100; chunk++) send({ type: 'tool_output', id: 'a', delta: 'y\n'.repeat(1000) });
  expect(draw({ now: 3200 })).toBe(` ◐ bash    yes  3s\n     … 99996 earlier lines · ctrl+o${'\n     y'.repeat(4)}`);
});

test('expanding shows what was folded', () => {
  const { transcript, draw } = open(SAMPLE);
  transcript.expandKey = 'f2';
  expect(draw()).toContain('9 earlier lines · f2');
  expect(draw()).not.toMatch(/case 0|Then test/);
  expect(draw({ expanded: true })).toMatch(/Then test.*case 0/s);
});

test('a sub-agent shows as progress under its call, and its text and ending do not leak out', () => {
  const { draw, send } = open();
  const child: AgentEvent[] = [
    ...started('b', 'search', 'total'),
    { type: 'text', delta: 'inner' },
    { type: 'done', reason: 'interrupted', refused: [], ms: 1 },
  ];
  send(...started('a', 'task', 'explore'), ...child.map((event) => ({ ...event, parentCallId: 'a' })));
  expect(draw()).toBe(' ◐ task    explore  1 step\n     │ ◐ search  total');
});

test('an interrupted turn keeps its partial answer, and a failed one says why', () => {
  const { draw, send } = open([{ role: 'assistant', stop: 'interrupted', content: [{ type: 'text', text: 'Half' }] }]);
  send({ type: 'done', reason: 'failed', error: 'No key.', refused: [], ms: 1 });
  expect(draw()).toBe(' Half\n\n ⊘ Interrupted\n\n ✗ No key.');
});

test('escape codes from outside reach the screen nowhere', () => {
  const bad = 'x\x1b[2J\x1b]0;t\x07\u202e';
  const file = { path: bad, from: bad, note: bad, status: 'moved', added: 1, removed: 0 } as const;
  const hunks = [{ oldStart: 1, newStart: 1, lines: [`+${bad}`] }];
  const { transcript, draw, send } = open([
    userMessage(bad, [{ type: 'text', text: `<file path="${bad}">` }]),
    answer(bad),
    ...batch(
      { name: bad, subject: bad, text: bad },
      { name: 'edit', display: { kind: 'diff', files: [{ ...file, hunks }] } },
    ),
  ]);
  send(...started('a', 'bash', bad), { type: 'tool_output', id: 'a', delta: bad }, { type: 'reasoning', delta: bad });
  send({ type: 'checks', results: [{ name: bad, command: bad, output: bad, status: 'failed' }] });
  send({ type: 'changes', files: [file] }, { type: 'notice', text: bad });
  transcript.show({ command: bad, display: { kind: 'table', header: [bad], rows: [[bad]] } });
  expect(draw() + draw({ expanded: true })).not.toMatch(/[\x1b\x07\u202e]/);
});

test('a preview shows the end of a session', () => {
  expect(previewEntries(chat(3), toolInfo, 30, 4, theme)).toEqual([' ▌ question 2', '', ' answer 2']);
});

test("a sub-agent's retry shows until it gets through, and its steps fold under its report", () => {
  const { draw, send } = open();
  const child = (...events: AgentEvent[]) => send(...events.map((event) => ({ ...event, parentCallId: 'a' })));
  send(...started('a', 'task', 'explore'));
  child(...started('b', 'search', 'total'), { type: 'retry', attempt: 1, of: 4, delayMs: 2000, reason: 'Busy.' });
  expect(draw()).toContain('! Busy · retry 1 of 4 in 2s');
  child(USAGE);
  expect(draw()).not.toContain('Busy');
  send({ type: 'tool_result', id: 'a', name: 'task', ok: true, text: '- in **cart**', ms: 3000 });
  expect(draw()).toBe(' ● task    explore  1 step · 3s · ctrl+o\n     • in cart');
  expect(draw({ expanded: true })).toBe(
    ' ● task    explore  1 step · 3s\n     │ ⊘ search  total  no result\n     • in cart',
  );
});

test("a question is drawn as Markdown, and the user's time to answer is not shown as work", () => {
  const display = { kind: 'markdown', text: 'Yes' } as const;
  const { draw } = open(batch({ name: 'ask_user', subject: 'Use **qty**?', display, ms: 2600 }));
  expect(draw()).toBe(' ● ask     Use qty?\n     Yes');
});

test("a turn that changed files ends with git's view of them", () => {
  const { draw, send } = open();
  const files = [{ path: 'a.txt', status: 'modified', added: 1, removed: 0 } as const];
  send({ type: 'changes', files, git: 'main: 1 modified' });
  expect(draw()).toBe(' ┃ a.txt +1\n ┃ git · main: 1 modified');
});

test("the user's shell command outlasts a turn, and looks the same once stored", () => {
  const { draw, send } = open();
  const shell = { command: 'make \\\n  all', output: 'broken', exitCode: 2, ms: 1500 };
  send({ type: 'shell_start', id: '1', command: shell.command }, { type: 'shell_output', id: '1', delta: 'so far' });
  send({ type: 'done', reason: 'finished', refused: [], ms: 1 });
  expect(draw()).toMatch(/◐ shell +make[\s\S]*so far/);
  send({ type: 'shell_result', id: '1', ...shell });
  expect(draw()).toMatch(/✗ shell[\s\S]*all +exit 2 · 1.5s\n +broken/);
  expect(open([{ role: 'note', kind: 'command', text: 'For the model.', shell }]).draw()).toBe(draw());
});

test('a shell command that was stored only as words is still shown', () => {
  const { draw } = open([{ role: 'note', kind: 'command', text: 'The user ran a command (exit 3).\n$ make\nbroken' }]);
  expect(draw()).toMatch(/✗ shell +make +exit 3\n +broken/);
});

test('a held call reads as held, without the words meant for the model', () => {
  const { draw } = open([
    { role: 'tool', callId: '1', name: 'edit', subject: 'a.ts', ok: false, held: true, text: 'Not run.' },
  ]);
  expect(draw()).toBe(' ○ edit    a.ts  held until the model has read your reason');
});

test('a notice between a check and the proof leaves the receipt whole, but does not join two commands', () => {
  const check: AgentEvent = { type: 'checks', results: [{ name: 'build', status: 'passed' }] };
  const notice: AgentEvent = { type: 'notice', text: 'Mind dist/.' };
  const proof: AgentEvent = { type: 'proof', verdict: 'proved', tests: ['a.test.ts'], count: 1 };
  const { draw, send } = open();
  send({ type: 'text', delta: 'Fixed.' }, check, notice, proof);
  send({ type: 'done', reason: 'finished', refused: [], ms: 8000 });
  expect(draw()).toMatch(/Fixed\.\s+· Mind dist\/\.\s+┃ ✓ build +✓ proved/);
  send(check, notice, proof);
  expect(draw()).toMatch(/┃ ✓ build\s+· Mind dist\/\.\s+┃ ✓ proved/);
});

test("a hook's refusal is addressed to the user", () => {
  const text = "Refused. The user's beforeTool hook says: Not today.";
  const { draw } = open([{ role: 'tool', callId: '1', name: 'bash', subject: 'make', ok: false, refused: true, text }]);
  expect(draw()).toMatch(/\n +Your beforeTool hook says: Not today\.$/);
});
