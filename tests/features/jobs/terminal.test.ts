import fs from 'node:fs';
import { expect, test } from 'vitest';
import { lineAfter } from '../../../src/features/jobs/typed-line.ts';
import { project } from '../../support/project.ts';
import { canSandbox } from '../../support/sandbox.ts';
import { inTerminal, isRunning, job, start, type } from './rig.ts';

const SHELL = inTerminal("PS1='ready> ' bash --norc --noprofile");
const PROMPT = job(1, 'output', { until: 'ready> ' });

async function play(script, { settings = {}, ...options } = {}) {
  const p = await project({ settings });
  const chat = p.open({ mode: 'auto', ...options }).start();
  const talk = await p.talk(chat, script);
  return { p, chat, ...talk, texts: talk.results.map(({ text }) => text) };
}

test('a wait is not ended by the old prompt or the echo, and Ctrl+C stops only the command', async () => {
  const { texts } = await play([
    SHELL,
    PROMPT,
    type('sleep 0.4; echo $((6*7))\n', 'ready> '),
    type('sleep 0.4; echo done; sleep 300\n', 'done'),
    type('\x03', 'ready> '),
    type('exit'),
    job(1, 'input', { input: ' 4\n', wait: 60 }),
    type('more'),
  ]);
  expect(texts[2]).toBe('ready> sleep 0.4; echo $((6*7))\n42\nready>\n[Job 1 is running]');
  expect(texts[3]).toMatch(/\ndone\n\[Job 1 is running\]/);
  expect(texts.slice(4)).toEqual([
    expect.stringMatching(/ready>\n\[Job 1 is running\]/),
    expect.stringContaining('No Enter'),
    expect.stringContaining('ended with exit code 4'),
    expect.stringContaining('takes no input'),
  ]);
});

test('a full-screen program is given as its screen, and what follows it as lines', async () => {
  const draw = String.raw`echo before; printf '\033[?1049h\033[3;5Hold\033[1;1Htop\033[3;5Hnew'; read -s; printf '\033[?1049l'; echo after`;
  const { texts } = await play([
    inTerminal(draw),
    job(1, 'output', { until: 'new' }),
    job(1, 'input', { input: '\n', wait: 60 }),
  ]);
  expect(texts[1]).toMatch(/\[Screen, with the cursor at row 3, column 8\]\ntop\n\n {4}new\n\[Job 1 is running\]$/);
  expect(texts[2]).toBe('after\n[Job 1 ended with exit code 0]');
});

test('no line of a flood is lost or doubled, and a key that wraps is masked', async () => {
  const flood = `echo first; read; seq 30000; printf '%095d%s\\n' 0 $TEST_KEY`;
  const { p, texts } = await play([
    inTerminal(flood),
    job(1, 'output', { until: 'first' }),
    job(1, 'input', { input: '\n', wait: 60 }),
  ]);
  const lines = p
    .read(/ in (\/\S+\.txt)/.exec(texts[2])[1])
    .trim()
    .split('\n');
  expect(lines.pop()).toBe(`${'0'.repeat(95)}[masked key]`);
  expect(lines).toEqual(Array.from({ length: 30_000 }, (_, at) => String(at + 1)));
});

test('stopping a shell ends what it is running', async () => {
  const child = type(`sh -c 'echo $$ > ../pid; echo up; exec sleep 300'\n`, '^up');
  const { p, texts } = await play([SHELL, PROMPT, child, job(1, 'stop')]);
  expect(texts[3]).toContain('was stopped');
  await expect.poll(() => isRunning(p)).toBe(false);
});

test('a program that reads nothing cannot hold Cairn up, with typed input or with answers to its queries', async () => {
  const deaf = String.raw`stty raw -echo; printf '\033[6n%.0s' $(seq 30000); echo deaf; sleep 300`;
  const { texts } = await play([
    inTerminal(deaf),
    job(1, 'output', { until: 'deaf' }),
    type('x'),
    job(1, 'stop'),
    start('sleep 300'),
    job(2, 'input', { input: 'x' }),
  ]);
  expect(texts.slice(2).join('\n')).toMatch(/not reading its input.*was stopped.*no terminal/s);
});

test.each([
  ['tou', 'ch a\n', 'touch a', ''],
  ['', 'toux\x7fch a\r\nls', 'touch a\nls', 'ls'],
  ['echo ', '\x15touch b\x17a', 'touch a', 'touch a'],
  ['tou\\', '\nch a\n', 'touch a', ''],
  ['', 'ouch a\x01t', 'ouch a\x01t', 'ouch a\x01t'],
])('after %j, the keys %j make %j', (open, input, text, left) => {
  expect(lineAfter(open, input, false)).toEqual({ text, open: left });
});

test('deny rules and hooks see the line so far, and undo covers what it changes', async () => {
  const hook = (match, field, word) => ({ match, command: `! grep -q '"${field}":"${word}' || exit 2` });
  const hooks = { beforeTool: [hook('bash', 'command', 'mkdir'), hook('job', 'line', 'mkfifo')] };
  const part = (input) => job(1, 'input', { input, wait: 0.05 });
  const denied = ['\x15tou', 'ch a\n', '\x15if true; then touch a\n', '$(echo touch) a\n', 'ouch a\x01t\n'];
  const hooked = ['\x15mk', 'dir a\n', 'fifo a\n', '\x15print(6*7)\n'];
  const { p, chat, results } = await play(
    [SHELL, PROMPT, ...[...denied, ...hooked].map(part), type('echo x > made; echo $((6*7))\n', '^42')],
    { settings: { hooks, permissions: { deny: ['bash(touch *)'] } } },
  );
  expect(
    results
      .slice(2)
      .map(({ refused }) => (refused ? 'x' : '.'))
      .join(''),
  ).toBe('.xxxx.xx..');
  expect(fs.readdirSync(p.dir)).toEqual(['made']);
  await chat.command('/undo', { answer: () => ({ choice: 'yes' }) });
  expect(fs.readdirSync(p.dir)).toEqual([]);
});

test('a key that an earlier prompt took does not hide a command from a deny rule', async () => {
  const { p, results } = await play(
    [inTerminal('read -n 1; sh'), job(1, 'input', { input: 'y', wait: 0.05 }), type('touch a\n')],
    {
      settings: { permissions: { deny: ['bash(touch *)'] } },
    },
  );
  expect([results[2].refused, p.has('a')]).toEqual([true, false]);
});

test('input is no known read, no bash rule allows it, and plan mode refuses it', async () => {
  const settings = { permissions: { allow: ['bash'] } };
  const { p, chat, texts } = await play([SHELL, type('ls\n')], { settings, mode: 'edits' });
  expect(texts[1]).toContain('needs approval');
  chat.send({ type: 'set_mode', mode: 'plan' });
  expect((await p.talk(chat, [type('ls\n')])).results[0].text).toContain('Plan mode');
});

test('what the user types reaches the program, and neither the model nor the store', async () => {
  const ask = inTerminal('read -sp "password: " word; echo "got $(printf %s $word | wc -c | tr -dc 0-9)"');
  const { p, chat } = await play([ask, job(1, 'output', { until: 'password' })]);
  chat.jobs.type('1', 'hunter-two\n');
  expect((await p.talk(chat, [job(1, 'output', { wait: 60 })])).results[0].text).toContain('got 10');
  expect(p.sent() + JSON.stringify(chat.stored.since(0))).not.toContain('hunter');
});

test.runIf(canSandbox())('a terminal in the sandbox is confined, and still has Ctrl+C', async () => {
  const { p, texts } = await play(
    [
      SHELL,
      PROMPT,
      type('mkdir -p .cairn; touch .cairn/x made; echo up > /dev/tty; sleep 300\n', '^up'),
      type('\x03', 'ready> '),
      job(1, 'input', { input: 'exit 5\n', wait: 60 }),
    ],
    { sandbox: true },
  );
  expect([p.has('made'), p.has('.cairn/x')]).toEqual([true, false]);
  expect(texts.slice(2).map((text) => text.split('\n').at(-1))).toEqual([
    '[Job 1 is running]',
    '[Job 1 is running]',
    '[Job 1 ended with exit code 5]',
  ]);
});
