import fs from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

function program(p, name, body) {
  p.write(`../bin/${name}`, `#!/bin/sh\n${body}\n`);
  fs.chmodSync(p.at(`../bin/${name}`), 0o755);
  return p.at(`../bin/${name}`);
}

async function sent(p, count = 1) {
  await expect.poll(() => p.model.requests.length).toBe(count);
  return p.sent();
}

test('every newline key adds a line, and the real cursor follows the caret through wide text', async () => {
  const p = await project();
  const s = await openScreen(p);
  s.type('one\\\rtwo\nthree\x1b\rfour\x1b[13;2u三四👩‍💻\x7f\x11');
  s.key('left');
  await s.see(/› one\n {3}two\n {3}three\n {3}four\n {3}三四\n/);
  await expect.poll(s.cursor).toEqual({ x: 5, y: s.lines().indexOf('   三四') });
  s.key('up', 'X', 'enter');
  expect(await sent(p)).toContain('one\\ntwo\\nthree\\nfoXur\\n三四"');
});

test('a paste never sends or reaches the terminal, and a large one is a chip that is sent whole', async () => {
  const p = await project();
  const s = await openScreen(p, [], { columns: 60, rows: 15 });
  const log = Array.from({ length: 50 }, (_, line) => `row ${line}`).join('\n');
  s.paste('a\x1b]0;stolen\x07\r\nb\r\n');
  s.paste(log);
  await s.see(/› a\n {3}b\n {3}\[Pasted 50 lines\] +tab to expand/);
  s.key('tab');
  await s.see(/↑ row \d+\n[^$]*row 49\n/);
  s.key('ctrl+_');
  await s.see('[Pasted 50 lines]');
  expect(p.model.requests).toEqual([]);
  s.key('enter');
  expect(await sent(p)).toContain(JSON.stringify(`a\nb\n${log}`));
  expect(s.raw()).not.toContain('stolen');
});

test('earlier prompts come back with up and with a search, and the draft is not lost', async () => {
  const p = await project();
  const { prompts } = p.open().project;
  for (const text of ['water the roses', 'paint the door\nblue', '/help']) prompts.add(text);
  const s = await openScreen(p);
  s.type('unfinished');
  s.key('up', 'up', 'up');
  await s.see('› water the roses');
  s.key('down', 'down', 'down');
  await s.see('› unfinished');
  s.key('ctrl+r');
  s.type('blue paint');
  await s.see(/▸ paint the door blue\n history: blue paint/);
  s.key('enter');
  await s.see(/› paint the door\n {3}blue/);
  expect(p.model.requests).toEqual([]);
});

test('the menus complete commands and files, and Enter runs a command that is fully typed', async () => {
  const p = await project({ files: { 'src/cart.ts': 'the cart', 'my notes.txt': 'the notes' } });
  const s = await openScreen(p);
  s.type('/pla');
  await s.see(/▸ \/plan.* plan mode/);
  s.send('n');
  await expect.poll(s.status).toMatch(/plan/);
  s.type('see @crt');
  await s.see('▸ src/cart.ts');
  s.key('tab');
  s.type('@notes\r');
  await s.see('› see @src/cart.ts @"my notes.txt"');
  expect(p.model.requests).toEqual([]);
  s.key('enter');
  expect(await sent(p)).toMatch(/the cart.*the notes/);
});

test('Ctrl+V attaches the clipboard image, and it survives an edit in $EDITOR', async () => {
  const p = await project();
  p.write('../shot.png', Buffer.from(PNG, 'base64'));
  program(p, 'osascript', 'exit 1');
  program(p, 'wl-paste', `cat '${p.at('../shot.png')}'`);
  const EDITOR = program(p, 'editor', 'echo " as edited" >> "$1"');
  const s = await openScreen(p, [], { env: { EDITOR, PATH: `${p.at('../bin')}:${p.env.PATH}` } });
  s.key('ctrl+v');
  await s.see('› [Image 1]');
  s.key('ctrl+g');
  await s.see('› [Image 1] as edited');
  s.key('enter');
  expect(await sent(p)).toContain(PNG);
});

test('up takes back steering that has not been delivered', async () => {
  const p = await project();
  p.model.script = [{ text: 'Working on it', hang: true }];
  const s = await openScreen(p, ['start']);
  await s.see('Working on it');
  s.send('also this');
  await s.see(/also this[^$]*› Steer/);
  s.key('up');
  await s.see(/─\n › also this +enter steers/);
  expect(s.text().match(/also this/g)).toHaveLength(1);
});

test('? shows the keys as they are bound, and a rebound key no longer edits', async () => {
  const p = await project({ settings: { keys: { sessions: 'ctrl+k' } } });
  const s = await openScreen(p);
  s.type('?');
  await s.see(/ctrl\+k +Sessions/);
  s.key('escape');
  s.type('why?');
  await s.see('› why?');
  s.key('ctrl+k');
  await s.see('No sessions yet');
});
