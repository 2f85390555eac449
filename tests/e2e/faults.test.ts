import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { bash } from '../support/model-server.ts';
import { picture, sentSizes } from '../support/picture.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

test('a dropped image is attached however the terminal spells it, and a missing one is named', async () => {
  const p = await project();
  const paths = [1, 2, 3].map((size) => p.at(`../my shot ${size}\u202fPM.png`));
  for (const [at, path] of paths.entries())
    fs.writeFileSync(
      path,
      await picture(at + 1, 1)
        .png()
        .toBuffer(),
    );
  const s = await openScreen(p);
  s.type('look');
  s.paste(`${paths[0].replaceAll(' ', '\\ ')} '${paths[1]}' `);
  s.paste(pathToFileURL(paths[2]).href);
  s.paste(p.at('gone.png'));
  await s.see('Not attached');
  s.key('enter');
  await s.see('Done.');
  expect(await sentSizes(p)).toEqual(['1×1', '2×1', '3×1']);
});

test('a draft that starts with a path is kept, and goes as a message after a space', async () => {
  const p = await project();
  const s = await openScreen(p);
  s.send('/health is broken');
  await s.see(/There is no \/health[\s\S]*─\n › \/health is broken/);
  s.key('home', ' ', 'enter');
  await s.see('Done.');
  expect(p.sent()).toContain('/health is broken');
});

test('the screen comes back after a command has drawn on it, and on Ctrl+L', async () => {
  const p = await project();
  const s = await openScreen(p, ['--yes']);
  const scribble = (text) => new Promise((resolve) => s.terminal.write(text, resolve));
  const passphrase = async () => {
    await scribble('\x1b[?1049h\x1b[2JPassphrase:\x1b[?1049l\x1b[?2004l');
    return bash('echo signed');
  };
  p.model.script = [passphrase];
  s.send('commit');
  await s.see(/commit[\s\S]*signed[\s\S]*Done\./);
  await s.lose('esc to stop');
  expect(s.modes()).toMatchObject({ alternate: true, paste: true, kitty: 1 });
  await scribble('\x1b[12;5HSTRAY');
  s.type('a');
  await s.see('STRAY');
  s.key('ctrl+l');
  await s.lose('STRAY');
});

test('Ctrl keys work by position on other layouts', async () => {
  const s = await openScreen(await project());
  for (const letter of 'сψב') {
    s.type('a draft');
    await s.see('› a draft');
    s.type(`\x1b[27;5;${letter.codePointAt(0)}~`);
    await s.lose('› a draft');
  }
});

test('a fork and a session that is loaded again keep the mode and the context figure', async () => {
  const s = await openScreen(await project(), ['hello']);
  await s.see('% context');
  await s.lose('esc to stop');
  s.key('shift+tab', 'shift+tab');
  s.send('/fork');
  await s.see('Forked after');
  await expect.poll(s.status).toMatch(/edits.*% context/);
  s.send('/new');
  await s.see(/\/load \w+/);
  s.send(/\/load \w+/.exec(s.text())[0]);
  await s.see('▌ hello');
  await expect.poll(s.status).toMatch(/edits.*% context/);
});
