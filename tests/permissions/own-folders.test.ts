import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test("in a workspace that holds them, Cairn's folders are protected and its keys cannot be read", async () => {
  const p = await project();
  const cairn = p.open({ root: p.home });
  cairn.saveKey('openai', 'saved-key-0123456789');
  const { gate } = cairn.start();
  const verdict = async (tool, touches) => (await gate.decide(tool, touches, 'auto')).verdict;
  expect(await verdict('write', { writes: ['cairn/config.json'] })).toBe('ask');
  expect(await verdict('write', { writes: ['notes.txt'] })).toBe('run');
  expect(await verdict('read', { reads: ['cairn/keys.json'] })).toBe('refuse');
  expect(await verdict('bash', { command: 'cat cairn/*.json' })).toBe('refuse');
  expect([gate.canRead('cairn/keys.json'), gate.canRead('cairn/config.json')]).toEqual([false, true]);
});

test('no allow rule or approval lets a file tool show keys or MCP tokens', async () => {
  const p = await project();
  p.write('../home/cairn/mcp-tokens.json', '{"access_token": "signed-in"}');
  p.write('../home/notes', 'access_token goes here');
  const chat = p.open({ allow: ['read(~/**)'] }).start();
  const calls = [
    ['read', { path: '~/cairn/mcp-tokens.json' }],
    ['search', { pattern: 'access_token', path: '~' }],
    ['bash', { command: 'cat ~/cairn/mcp-tokens.json' }],
  ];
  const { results } = await p.talk(chat, [{ calls }]);
  expect(results.map(({ ok }) => ok)).toEqual([false, true, false]);
  expect(p.sent()).not.toContain('signed-in');
});
