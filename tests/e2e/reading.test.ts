import { expect, test } from 'vitest';
import { asked, dialogOf } from '../support/dialog.ts';
import { bash, call, edit } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const list = (word, count) => Array.from({ length: count }, (_, n) => `- ${word} ${n}.`).join('\n');
const view = (s) =>
  s
    .lines()
    .slice(0, -1)
    .join('\n')
    .replace(/( · | {2})[\d.]+m?s\b/g, '');
const rowOf = (s, text) => s.lines().findIndex((line) => line.includes(text)) + 1;
const click = (x, y) => `\x1b[<0;${x};${y}M\x1b[<0;${x};${y}m`;
/** What the terminal was last asked to copy. */
const clipboard = (s) =>
  Buffer.from([...s.raw().matchAll(/\x1b\]52;c;([\w+/=]*)/g)].at(-1)?.[1] ?? '', 'base64').toString();

async function idle(s, text) {
  await s.see(text);
  await s.lose('esc to stop');
}

test('Ctrl+F finds text in stored and folded parts, and Ctrl+Up goes from prompt to prompt', async () => {
  const p = await project();
  await p.turn([bash('echo need"le in output"; seq 30'), list('straw', 40)], ['--yes'], 'first question');
  p.model.script = [`A **needle** in the hay.\n\n${list('hay', 40)}`];
  const s = await openScreen(p, ['-c', 'second question'], { rows: 16 });
  await idle(s, 'hay 39');
  s.key('ctrl+f');
  s.type('needle in');
  await s.see(/needle in the hay[\s\S]*Find 1 of 2/);
  s.key('enter');
  await s.see(/ needle in output[\s\S]*Find 2 of 2/);
  expect(view(s)).toMatchSnapshot();
  s.type('x');
  await s.see('no match');
  s.key('escape', 'ctrl+end');
  for (const [key, prompt] of [
    ['A', 'second'],
    ['A', 'first'],
    ['B', 'second'],
  ]) {
    s.type(`\x1b[1;5${key}`);
    await s.see(new RegExp(`^ ▌ ${prompt} question`));
  }
  s.type('ac');
  s.key('home', 'ctrl+f', 'b');
  await s.see('› abc');
});

test('one item expands alone, by key or by click, and can be copied', async () => {
  const p = await project();
  p.model.script = [bash('seq 101 110'), bash('seq 201 210')];
  const s = await openScreen(p, ['--yes', 'count'], { rows: 40 });
  await idle(s, 'Done.');
  s.type('\x1b[1;2A\x1b[1;2A');
  s.key('ctrl+o', 'alt+c');
  await s.see(/6 earlier lines[\s\S]*▎ +201\n/);
  await expect.poll(() => clipboard(s)).toMatch(/^seq 201 210\n201\n202/);
  s.type(click(12, rowOf(s, 'earlier lines')));
  await s.see(/ 101\n/);
  s.type(click(5, rowOf(s, 'seq 201')));
  await s.lose(/ 201\n/);
});

test('a drag past the edge scrolls, and clicks copy a word and a line', async () => {
  const p = await project();
  const long = `See src/cart.ts, ${'and more '.repeat(12)}to the end.`;
  p.model.script = [`${list('item', 30)}\n\n${long}`];
  const s = await openScreen(p, ['talk']);
  await idle(s, 'to the end.');
  const row = rowOf(s, 'See src');
  s.type(click(10, row).repeat(2));
  await expect.poll(() => clipboard(s)).toBe('src/cart.ts');
  s.type(click(20, row).repeat(3));
  await expect.poll(() => clipboard(s)).toBe(long);
  s.type(`\x1b[<0;40;${rowOf(s, 'item 29')}M\x1b[<32;1;1M`);
  await s.see('▌ talk');
  s.type('\x1b[<0;1;1m');
  await expect.poll(() => clipboard(s)).toBe(`talk\n\n${list('item', 30).replaceAll('-', '•')}`);
});

test('a sub-agent opens to its diffs and output, live and after a resume', async () => {
  const p = await project({ files: { 'a.txt': 'alpha\n' } });
  const delegate = call('task', { agent: 'coder', prompt: 'Swap the word' });
  p.model.script = [delegate, edit('a.txt', 'alpha', 'omega'), bash('cat a.txt | tee b.txt'), { text: '', hang: true }];
  const s = await openScreen(p, ['--yes', 'go']);
  await s.see(/│ ● edit .*\n.*│ ● bash .*b\.txt \+1/);
  s.key('ctrl+o');
  await s.see(/1 \+ omega[\s\S]*│ +omega/);
  s.key('escape');
  await idle(s, 'Interrupted');
  s.send('/quit');
  await s.exited;
  const resumed = await openScreen(p, ['-c']);
  await resumed.see('2 steps');
  resumed.key('ctrl+o');
  await resumed.see('1 + omega');
  expect(view(resumed).split('\n ┃')[0]).toMatchSnapshot();
  resumed.send('again');
  await resumed.see('Done.');
  expect(p.sent()).not.toContain('omega');
});

test('a long paste stays a chip, after a resume too, and the model gets all of it', async () => {
  const p = await project();
  const s = await openScreen(p);
  s.type('in ');
  s.paste(list('frame', 60));
  s.send(' why?');
  await idle(s, /▌ in \[Pasted 60 lines\] why\?[\s\S]*Done\./);
  expect(p.model.requests[0].body.messages.at(-1)).toEqual({ role: 'user', content: `in ${list('frame', 60)} why?` });
  s.send('/quit');
  await s.exited;
  const resumed = await openScreen(p, ['-c']);
  await resumed.see('[Pasted 60 lines] why?');
  resumed.key('ctrl+o');
  await resumed.see('frame 59. why?');
});

test('an edit is asked about by name, the wheel still scrolls the transcript, and Shift+Tab accepts all edits', async () => {
  const p = await project({ files: { 'src/a.txt': 'alpha\n' } });
  const write = call('write', { path: 'b.txt', content: 'b\n' });
  p.model.script = [
    { text: list('reason', 20), ...edit('src/a.txt', 'alpha', list('line', 40)) },
    write,
    bash('mkdir c'),
  ];
  const s = await openScreen(p, ['go']);
  await asked(s, 'Edit src/a.txt?');
  expect(dialogOf(s)).toMatchSnapshot();
  s.type('\x1b[<64;10;2M'.repeat(12));
  await s.see(/reason 0\.[\s\S]*line 0\./);
  s.key('shift+tab');
  await asked(s, 'Run this command?');
  expect([p.has('b.txt'), s.status()]).toEqual([true, expect.stringContaining('edits')]);
  s.key('ctrl+end', 't');
  s.send('not now');
  await s.see('You declined: not now');
  expect(s.text()).not.toContain('The user');
});
