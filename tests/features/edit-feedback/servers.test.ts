import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { bash, call } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';

const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const edit = (path, old_string, new_string) => call('edit', { path, old_string, new_string });
const words = (...args) => ({
  command: process.execPath,
  args: [near('word-server.mjs'), ...args],
  files: ['*.words'],
});

async function working(server, files = { 'a.words': 'good\nbadger\n' }, mode = 'auto') {
  const p = await project({ files, settings: { languageServers: { it: server }, checks: { when: 'never' } } });
  const cairn = p.open({ mode });
  const session = cairn.start();
  const notices = [];
  session.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  const talk = (...steps) => p.talk(session, [...steps, 'Done.', 'Done.']);
  // On a busy machine, errors come after the edit's result.
  const hears = (text) => expect.poll(() => talk().then(p.sent), { timeout: 25_000 }).toContain(text);
  return { p, cairn, talk, hears, notices };
}

test('an edit and a patch are told of new errors, but not of old ones that moved, or of warnings', async () => {
  const { p, cairn, talk, hears } = await working(words());
  await talk(
    edit('a.words', 'good', 'oddity\nbadminton'),
    call('apply_patch', { input: '*** Begin Patch\n*** Add File: b.words\n+badge\n*** End Patch' }),
  );
  await hears('b.words:1:1: unknown badge');
  expect(p.sent().match(/\w\.words:\d+:\d+: unknown \w+/g)).toEqual([
    'a.words:2:1: unknown badminton',
    'b.words:1:1: unknown badge',
  ]);
  const { pid, env } = JSON.parse(p.read('server.json'));
  expect(JSON.stringify(env)).not.toContain(KEY);
  await cairn.close();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test("TypeScript's server finds what a change breaks in another file that was worked on", async () => {
  const tsc = { command: near('../../../node_modules/.bin/tsc'), args: ['--lsp', '--stdio'], files: ['*.ts'] };
  const { p, talk, hears } = await working(tsc, {
    'tsconfig.json': { compilerOptions: { strict: true, lib: ['es5'], types: [] } },
    'tax.ts': 'export const rate = 19;\n',
    'cart.ts': "import { rate } from './tax';\nexport const old: string = 1;\nexport const sum: number = rate;\n",
  });
  await talk(edit('cart.ts', 'sum', 'total'), edit('tax.ts', '19', "'19'"));
  await hears('cart.ts:3:14: Type');
  expect(p.sent()).not.toContain('cart.ts:2:');
});

test('an edit does not wait out a slow server, whose errors come later', async () => {
  const { p, talk, hears } = await working(words('held'));
  const { results } = await talk(edit('a.words', 'good', 'badminton'), bash('touch release'));
  expect(results[0]).toMatchObject({ ok: true, text: expect.stringContaining('has not checked this change') });
  await hears('unknown badminton');
  expect(p.sent()).not.toContain('unknown badger');
});

test.each([
  [words('crashes'), 'exited with status 3 (panic: no project)'],
  [{ command: 'no-such-server', files: ['*.words'] }, 'no-such-server was not found'],
])('a server that cannot run is named once, and the edits are kept (%#)', async (server, why) => {
  const { p, talk, notices } = await working(server);
  const { results } = await talk(edit('a.words', 'good', 'fine'), edit('a.words', 'fine', 'best'));
  expect(results.map(({ ok, text }) => ok && text.includes('has not checked this change'))).toEqual([true, true]);
  await expect.poll(() => notices, { timeout: 25_000 }).toEqual([expect.stringContaining(why)]);
  expect(p.read('a.words')).toBe('best\nbadger\n');
});

test('reading starts no server in plan mode', async () => {
  const { p, cairn, talk } = await working(words(), undefined, 'plan');
  await talk(call('read', { path: 'a.words' }));
  await cairn.close();
  expect(p.has('server.json')).toBe(false);
});
