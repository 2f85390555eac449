import { expect, test } from 'vitest';
import { CAIRN, project } from '../support/project.ts';
import { openScreen, RESTORED } from '../support/screen.ts';

/** Starts Cairn, whose loading of Ink's layout engine is held up until the file `../go` exists. */
async function stillLoading(args = []) {
  const shop = await project();
  shop.write(
    '../slow.cjs',
    `const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (...args) => {
      while (!require('fs').existsSync(__dirname + '/go')) await new Promise((go) => setTimeout(go, 10));
      return instantiate(...args);
    };`,
  );
  const command = [process.execPath, '--require', shop.at('../slow.cjs'), CAIRN, ...args];
  const screen = await openScreen(shop, [], { command });
  await screen.see('›');
  return { shop, screen };
}

test('keys are drawn while Cairn loads, and the app then gets them in order', async () => {
  const { shop, screen } = await stillLoading();
  screen.type('hellp');
  await screen.see('› hellp');
  screen.key('backspace');
  screen.paste('o there');
  await screen.see('› hello there');
  expect([screen.status(), screen.cursor()]).toEqual(['', { x: 14, y: 21 }]);
  screen.key('enter');
  shop.write('../go', '');
  await screen.see('Done.');
  expect(shop.sent()).toContain('hello there');
  expect(screen.modes()).toMatchObject({ alternate: true, mouse: true, kitty: 1 });
});

test.each([
  ['Ctrl+C', (screen) => screen.key('ctrl+c'), 130],
  ['SIGTERM', (screen) => screen.kill('SIGTERM'), 143],
])('%s while Cairn loads restores the terminal', async (_, stop, status) => {
  const { screen } = await stillLoading();
  stop(screen);
  expect(await screen.exited).toBe(status);
  expect(screen.modes()).toEqual(RESTORED);
});

test('a failure to start is printed where it stays', async () => {
  const { shop, screen } = await stillLoading(['--continue']);
  shop.write('../go', '');
  expect(await screen.exited).toBe(1);
  expect(screen.modes()).toEqual(RESTORED);
  expect(screen.scrollback()).toContain('no session to continue');
});
