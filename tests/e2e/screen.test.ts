import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bash, call, edit } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen, RESTORED } from '../support/screen.ts';

/** The screen without what differs from run to run. */
const steady = (screen) => screen.text().replace(/ (· )? ?\d+(\.\d)?m?s\b/g, '');
const numbered = (count) => Array.from({ length: count }, (_, index) => `- item ${index}.`).join('\n');

/** A project that the status bar calls `~/shop`. */
async function open(args = [], { screen: options, ...setup } = {}) {
  const shop = await project(setup);
  const start = () => openScreen(shop, args, { ...options, env: { HOME: shop.root, ...options?.env } });
  return { shop, start };
}

test('a new session welcomes, at the usual size and a small one', async () => {
  const { start } = await open([], { git: true });
  const screen = await start();
  await screen.see('all keys');
  expect(screen.text()).toMatchSnapshot();
  screen.resize(60, 15);
  await expect.poll(screen.status).toMatch(/^ manual.{44}scripted$/);
  expect(screen.text()).toMatchSnapshot();
});

test('a turn shows its work, and leaving keeps the answer and the way back', async () => {
  const setup = { git: true, files: { 'a.txt': 'alpha\n' }, provider: { contextWindow: 20_000 } };
  const { shop, start } = await open(['--yes', 'fix it'], setup);
  const usage = { input: 1200, output: 30 };
  shop.model.script = [
    { ...edit('a.txt', 'alpha', 'omega'), usage },
    { text: 'That is **changed**.', usage },
  ];
  const screen = await start();
  await screen.see(/That is changed[\s\S]*% context/);
  await screen.lose('Steer this turn');
  expect(steady(screen)).toMatchSnapshot();
  expect(screen.title()).toBe('fix it · Cairn');
  screen.key('ctrl+d');
  expect(await screen.exited).toBe(0);
  const [{ id }] = await shop.json('sessions', 'list');
  expect(screen.scrollback().trim()).toBe(`That is changed.\n\nResume with cairn -r ${id}`);
  expect(screen.modes()).toEqual(RESTORED);
});

test('steering waits under the task list, can be taken back, and returns when the turn is stopped', async () => {
  const { shop, start } = await open(['work']);
  const items = [
    { text: 'Read', status: 'completed' },
    { text: 'Mend', status: 'in_progress' },
  ];
  shop.model.script = [call('todo', { items }), { text: 'Half an answer', hang: true }];
  const screen = await start();
  await screen.see(/Half an answer[\s\S]*Tasks · 1 of 2 done[\s\S]*Mend[\s\S]*esc to stop/);
  screen.send('also this');
  await screen.see(/↳ next step +also this +queued/);
  screen.key('up');
  await screen.see('› also this');
  await screen.lose('queued');
  screen.send(' too');
  await screen.see('↳ next step  also this too');
  screen.type('\x1b');
  await screen.see(/Half an answer[\s\S]*Interrupted[\s\S]*› also this too/);
  expect(shop.model.requests).toHaveLength(2);
});

test('Ctrl+C clears the draft, then stops the turn, and twice quits', async () => {
  const { shop, start } = await open(['talk']);
  shop.model.script = [{ text: 'Talking', hang: true }];
  const screen = await start();
  await screen.see('Talking');
  screen.type('unsent');
  await screen.see('unsent');
  screen.key('ctrl+c');
  await screen.lose('unsent');
  expect(screen.text()).not.toContain('Interrupted');
  screen.key('ctrl+c');
  await screen.see('Interrupted');
  screen.key('ctrl+c', 'ctrl+c');
  expect(await screen.exited).toBe(0);
});

test('a retry counts down in the activity rule, and can be stopped', async () => {
  const { shop, start } = await open(['talk']);
  shop.model.script = [{ status: 429, headers: { 'retry-after': '50' } }];
  const screen = await start();
  await screen.see(/Retry 1 of \d+ in \d+s .*esc to stop/);
  screen.key('escape');
  await screen.see('Interrupted');
  expect(shop.model.requests).toHaveLength(1);
});

test('lines take effect in the order typed, and the model hears of a shell command', async () => {
  const { shop, start } = await open();
  const screen = await start();
  screen.type('/new second\r!echo sum=$((6 * 7)); false\r');
  await screen.see(/Started "second"[\s\S]*sum=42/);
  await screen.see('exit 1');
  screen.key('shift+tab');
  await expect.poll(screen.status).toMatch(/^ plan/);
  screen.send('and so?');
  await screen.see('Done.');
  expect(shop.model.requests).toHaveLength(1);
  expect(shop.sent()).toContain('sum=42');
  expect(await shop.json('sessions', 'list')).toMatchObject([{ title: 'second' }]);
});

test('long output is folded until the expand key, as the settings bind it', async () => {
  const settings = { keys: { expand: 'ctrl+t', fly: 'f1' }, mouse: false };
  const { shop, start } = await open(['--yes', 'count'], { settings, screen: { rows: 40 } });
  shop.model.script = [bash('seq 101 120')];
  const screen = await start();
  await screen.see(/keys\.fly is not an action[\s\S]*earlier lines · ctrl\+t[\s\S]*Done\./);
  expect(screen.text()).not.toMatch(/ 102$/m);
  screen.key('ctrl+t');
  await screen.see(/ 102$/m);
  expect(screen.modes().mouse).toBe(false);
});

test('the position holds while text arrives, and a hint leads back to the end', async () => {
  const { shop, start } = await open(['list']);
  let release = (_reply) => {};
  const second = new Promise((resolve) => {
    release = resolve;
  });
  shop.model.script = [{ ...call('time', {}), text: numbered(60) }, () => second];
  const screen = await start();
  await screen.see('item 59.');
  screen.type('\x1b[<64;5;5M'.repeat(4));
  await screen.see('↓ more below · ctrl+end');
  const held = screen.lines().slice(0, 15);
  release('The last word.');
  await screen.lose('Steer this turn');
  expect(screen.lines().slice(0, 15)).toEqual(held);
  screen.key('ctrl+end');
  await screen.see('The last word.');
  expect(screen.text()).not.toContain('more below');
});

test('a session of 10,000 messages opens at its end, and scrolls to its start', async () => {
  const { shop, start } = await open(['-c']);
  const cairn = shop.open();
  const { stored: session } = cairn.start();
  cairn.project.db.transaction(() => {
    for (let index = 0; index < 5000; index++) {
      session.append({ role: 'user', content: [{ type: 'text', text: `question ${index}?` }] });
      session.append({ role: 'assistant', content: [{ type: 'text', text: `answer ${index}.` }], stop: 'end' });
    }
  });
  session.close();
  const screen = await start();
  await screen.see('answer 4999.');
  screen.key('pageup', 'pageup');
  await screen.see('answer 4989.');
  screen.key('ctrl+home');
  await screen.see('question 0?');
});

test('a drag copies what it covers', async () => {
  const { shop, start } = await open(['talk'], { screen: { env: { PATH: '/nonexistent' } } });
  shop.model.script = ['pick these words only'];
  const screen = await start();
  await screen.see('words only');
  const row = screen.lines().findIndex((line) => line.includes('pick these')) + 1;
  const column = screen.lines()[row - 1].indexOf('these') + 1;
  screen.type(`\x1b[<0;${column};${row}M\x1b[<32;${column + 10};${row}M\x1b[<0;${column + 10};${row}m`);
  await expect.poll(screen.raw).toContain(`\x1b]52;c;${btoa('these words')}\x07`);
});

test("the theme follows the terminal's background until one is chosen", async () => {
  const screen = await (await open()).start();
  await screen.see('manual');
  const modeColour = () => screen.terminal.buffer.active.getLine(23).getCell(1).getFgColor();
  const dark = modeColour();
  await expect.poll(screen.raw).toContain('\x1b]11;?');
  screen.type('\x1b]11;rgb:ffff/ffff/ffff\x1b\\');
  await expect.poll(modeColour).not.toBe(dark);
  screen.send('/theme dark');
  await expect.poll(modeColour).toBe(dark);
});

test('with NO_COLOR no colour is sent, and the bell rings for a window that is not in front', async () => {
  const screen = await (await open([], { screen: { env: { NO_COLOR: '1' } } })).start();
  let bells = 0;
  screen.terminal.onBell(() => bells++);
  screen.type('hello\r\x1b[O');
  await screen.see('Done.');
  await expect.poll(() => bells).toBe(1);
  expect(screen.raw()).not.toMatch(/\x1b\[[\d;]+m/);
});

test("a project's settings apply only once trusted, and the first prompt waits for the answer", async () => {
  const { shop, start } = await open(['hello'], { files: { '.cairn/config.json': { mode: 'edits' } } });
  const refused = await start();
  await refused.see(/Trust this project\?[\s\S]*\.cairn/);
  expect(shop.model.requests).toEqual([]);
  refused.key('n');
  await refused.see(/Ignoring \.cairn[\s\S]*Done\./);
  expect(refused.status()).toMatch(/^ manual/);
  const trusted = await start();
  await trusted.see('Trust this project?');
  trusted.key('y');
  await trusted.see('Done.');
  expect(trusted.status()).toMatch(/^ edits/);
});

test('a screen that is too small says so, and takes no answer', async () => {
  const { shop, start } = await open(['go']);
  shop.model.script = [bash('touch made')];
  const screen = await start();
  await screen.see('y Yes');
  screen.resize(24, 6);
  await screen.see('Cairn needs 30×10');
  // The drag's highlight shows that the key before it has been read.
  screen.type('y\x1b[<0;1;1M\x1b[<32;6;1M');
  await expect.poll(screen.raw).toContain('\x1b[7mCairn');
  screen.resize(80, 24);
  await screen.see('y Yes');
  screen.key('n');
  await screen.see('Done.');
  expect(fs.readdirSync(shop.dir)).toEqual([]);
});

test('Esc twice when idle rewinds to before a prompt, which returns to the draft', async () => {
  const { shop, start } = await open();
  shop.model.script = ['Tulips.'];
  const screen = await start();
  screen.send('plan the garden');
  await screen.see('Tulips.');
  await screen.lose('esc to stop');
  screen.key('escape', 'escape');
  await screen.see(/Rewind to before[\s\S]*› plan the garden/);
  screen.key('enter');
  await screen.see(/Rewound[\s\S]*› plan the garden/);
  expect(screen.text()).not.toContain('Tulips.');
  expect(shop.model.requests).toHaveLength(1);
});

test('a long answer to a command is read from its top, and saying no to one is not shown as a failure', async () => {
  const { shop, start } = await open(['--yes'], { files: { 'a.txt': 'alpha\n' } });
  shop.model.script = [bash('echo omega > a.txt'), 'Changed.'];
  const screen = await start();
  screen.send('change it');
  await screen.see('/diff  /undo');
  await screen.lose('esc to stop');
  screen.send('/help');
  await screen.see(/^ ▌ \/help\n[\s\S]*more below/);
  screen.send('/undo');
  await screen.see('Undo “change it”?');
  screen.key('escape');
  await screen.see(' · Nothing was');
  expect(shop.read('a.txt')).toBe('omega\n');
});

test('a long conversation is read back from the store, with nothing lost or doubled', async () => {
  const shop = await project();
  const calls = Array.from({ length: 410 }, () => ['time', {}]);
  shop.model.script = [{ calls }, 'First answer.', 'Second answer.'];
  const screen = await openScreen(shop, ['first prompt']);
  await screen.see('First answer.');
  await screen.send('second prompt');
  await screen.see('Second answer.');
  expect(screen.text().match(/(First|Second) answer|second prompt/g)).toEqual([
    'First answer',
    'second prompt',
    'Second answer',
  ]);
  await screen.key('ctrl+home');
  await screen.see('▌ first prompt');
});
