import { expect, test } from 'vitest';
import { parseFrontMatter } from '../../src/config/catalogue/front-matter.ts';
import { expandVariables } from '../../src/config/variables.ts';
import { parseIndexFile } from '../../src/features/memory/files.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

const nested = (levels) => `${'['.repeat(levels)}${']'.repeat(levels)}`;
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test.each([300, 50_000])('settings nested %i levels deep are refused by name', async (levels) => {
  const p = await project({ files: { '.cairn/config.json': `{"x": ${nested(levels)}}` } });
  expect(() => p.open()).toThrow(/config\.json is nested over 200 levels/);
});

test('a value that is nested too deep is not saved', async () => {
  const p = await project();
  const before = p.read(p.settingsFile);
  const runs = await Promise.all([
    p.run(['config', 'set', 'aliases', nested(20_000)]),
    p.run(['mcp', 'add-json', 'docs', `{"command": "x", "more": ${nested(20_000)}}`]),
  ]);
  for (const { code, err } of runs)
    expect([code, err]).toEqual([2, expect.stringMatching(/over 200 levels|not a JSON object/)]);
  expect(p.read(p.settingsFile)).toBe(before);
});

test('of many faults in the settings, only the first are named', async () => {
  const p = await project({ settings: { permissions: { allow: many(1000, Number) } } });
  expect(() => p.open()).toThrow(/allow\.5"[^"]* and 994 more/);
});

test('a trace of too many messages is refused, and no session is saved', async () => {
  const p = await project();
  const input = JSON.stringify(many(10_001, () => ({ role: 'user', content: 'a' })));
  const { code, err } = await p.run(['--from-trace', '-p', 'go on'], { input });
  expect([code, err, p.open().sessions.list({})]).toEqual([2, expect.stringContaining('at most 10000'), []]);
});

test('an import of too many facts is refused whole', async () => {
  const p = await project({ files: { 'MEMORY.md': many(2001, (index) => `- fact ${index}`).join('\n') } });
  const { code, err } = await p.run(['memory', 'import', '.']);
  expect([code, err, await p.json('memory', 'list')]).toEqual([1, expect.stringContaining('over 2000 facts'), []]);
});

test('oversize tool arguments are refused with the limit, and the turn goes on', async () => {
  const p = await project({ files: { a: 'x' } });
  const { results, done } = await p.talk(p.open({ mode: 'auto' }).start(), [
    call('read', { path: 'a/'.repeat(3000) }),
    call('time', `{"a": ${nested(20_000)}}`),
    call('search', { pattern: 'a'.repeat(30_001) }),
    call('edit', { path: 'a', edits: many(1001, () => ({ old_string: 'x', new_string: 'xx' })) }),
  ]);
  expect(results.map(({ text }) => text)).toEqual(
    ['too long', 'not a JSON object', 'at most 30000', 'at most 1000'].map((words) => expect.stringContaining(words)),
  );
  expect([done.reason, p.read('a')]).toEqual(['finished', 'x']);
});

test('a megabyte of one repeated piece is no trouble to any parser', async () => {
  const run = (piece) => piece.repeat(1_000_000 / piece.length);
  expect(parseFrontMatter(`${run('\n')}a`).body).toBe('a');
  expect(parseFrontMatter(`---\nname: a${run(' ')}b\n---\nc`).body).toBe('c');
  expect(parseIndexFile(`${run('<!--\n')}-->\n- a`).at(-1).text).toBe('a');
  expect(expandVariables(run('$' + '{a:-'), {})).toHaveLength(1_000_000);
  const cairn = (await project()).open();
  await expect(slash(cairn.start(), `/undo${run(' --force')}${run(' ')}--x`)).rejects.toThrow('not an option');
});
