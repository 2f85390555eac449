import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { KEY, project } from '../support/project.ts';
import { canSandbox } from '../support/sandbox.ts';
import { tempDir } from '../support/temp.ts';
import { savedOutput } from '../support/tool-context.ts';

const call = (name, args) => ({ calls: [[name, args]] });
const NOISY = call('bash', { command: 'seq 10000; echo "row dropped: $TEST_KEY"; seq 10000' });
const pathIn = (text) => / in (\/\S+\.txt)/.exec(text)[1];
const lines = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join('');

async function afterNoise(options = {}) {
  const p = await project();
  const cairn = p.open({ mode: 'auto', ...options });
  const chat = cairn.start();
  const [{ text }] = (await p.talk(chat, [NOISY])).results;
  return { p, cairn, chat, text, file: pathIn(text) };
}

test('long output is saved whole, masked and private, and the result says which lines it left out', async () => {
  const { p, text, file } = await afterNoise();
  const saved = p.read(file).split('\n');
  expect([saved.length, saved[10_000], fs.statSync(file).mode & 0o777]).toEqual([
    20_002,
    'row dropped: [masked key]',
    0o600,
  ]);
  const [, before, from, to, after] = /(\d+)\n\[… lines (\d+) to (\d+) left out …\]\n(\d+)/.exec(text);
  expect([saved[from - 2], saved[to]]).toEqual([before, after]);
  expect([text.length <= 16_000, file.startsWith(p.dir)]).toEqual([true, false]);
});

test('the session, its forks and its sub-agents read it in plan mode, and no other session does', async () => {
  const { p, cairn, chat, file } = await afterNoise();
  const search = call('search', { pattern: 'dropped', path: file });
  const fork = cairn.fork(chat.id, undefined, { mode: 'plan' });
  const script = [
    search,
    call('read', { path: file, offset: 10_001, limit: 1 }),
    call('bash', { command: `grep drop ${file}` }),
  ];
  for (const { text } of (await p.talk(fork, script)).results) expect(text).toContain('row dropped');
  const delegated = await p.talk(fork, [call('task', { agent: 'explore', prompt: 'look' }), search]);
  expect(delegated.results[1].text).toContain('row dropped');
  expect((await p.talk(cairn.start({ mode: 'plan' }), [search])).results[0].refused).toBe(true);
  const write = call('write', { path: file, content: '' });
  expect((await p.talk(chat, [write])).results[0].refused).toBe(true);
});

test.runIf(canSandbox())('a sandboxed command reads it, and cannot change it', async () => {
  const { p, chat, file } = await afterNoise({ sandbox: true });
  const command = `grep dropped ${file}; echo > ${file}; cat ${path.dirname(file)}/../../config.json`;
  const [{ text }] = (await p.talk(chat, [call('bash', { command })])).results;
  expect([text.includes('row dropped'), text.includes('baseUrl'), p.read(file).length > 1]).toEqual([
    true,
    false,
    true,
  ]);
});

test('it goes when its session is deleted, or at the end of one that is not saved', async () => {
  const { p, cairn, chat, file } = await afterNoise();
  await chat.close();
  expect(p.has(file)).toBe(true);
  cairn.deleteSession(chat.id);
  expect(p.has(file)).toBe(false);
  const unsaved = await afterNoise({ save: false });
  await unsaved.chat.close();
  expect(fs.readdirSync(unsaved.cairn.paths.output)).toEqual([]);
});

test("a long diff, page and extension's result are saved too", async () => {
  const body = lines(20_000);
  const server = http.createServer((_, response) => response.end(body)).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const p = await project({ files: { a: '' }, git: true });
  p.write('a', body);
  const dump = { name: 'dump', description: '', input: z.object({}), run: () => Promise.reject(new Error(body)) };
  const chat = p.open({ mode: 'auto' }, { extensions: [{ tools: [dump] }] }).start();
  const url = `http://127.0.0.1:${server.address().port}/`;
  const { results } = await p.talk(chat, [call('git', { action: 'diff' }), call('fetch', { url }), call('dump', {})]);
  expect(results.map(({ text }) => Math.ceil(text.length / 1000))).toEqual([24, 24, 50]);
  for (const { text } of results) expect(p.read(pathIn(text)).match(/line \d+/g)).toHaveLength(20_000);
});

test('a loop is seen although each result names a new file', async () => {
  const p = await project();
  const { results } = await p.talk(
    p.open({ mode: 'auto' }).start(),
    Array(9).fill(call('bash', { command: 'seq 9999' })),
  );
  expect(new Set(results.map(({ text }) => pathIn(text))).size).toBe(5);
});

test('a key that arrives in pieces is masked, and no character is split', () => {
  const collector = savedOutput({ secrets: () => [KEY] }).collector(1000);
  for (const piece of ['😀'.repeat(999), ...KEY.match(/.{1,4}/g), '😀'.repeat(999)]) collector.add(piece);
  const text = collector.take();
  expect(text).not.toContain('\uFFFD');
  expect(fs.readFileSync(pathIn(text), 'utf8').replaceAll('😀', '')).toBe('[masked key]');
});

test('a file has a limit, which the result states, and the oldest go first', () => {
  const root = tempDir({ 'unsaved-99999999-a/left.txt': 'x' });
  const store = savedOutput({ root, budget: { fileBytes: 2 ** 20, totalBytes: 3 * 2 ** 20 } });
  const files = [1, 2, 3, 4].map((day) => {
    const text = store.fit(lines(200_000), 1000);
    expect(text).toMatch(/Its first 1 MB are in .*line 200000\n$/s);
    fs.utimesSync(pathIn(text), day, day);
    return pathIn(text);
  });
  expect([files.map(fs.existsSync), fs.readdirSync(root)]).toEqual([[false, true, true, true], ['session']]);
});

test('output that cannot be saved is still shortened, and no path is promised', () => {
  const text = savedOutput({ root: `${tempDir({ file: '' })}/file` }).fit(lines(1000), 1000);
  expect(text).toMatch(/^\[Too long to show, and it could not be saved: ENOTDIR\]\nline 1\n.*line 1000\n$/s);
});
