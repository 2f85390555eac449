import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readKeys, saveKey } from '../../src/config/keys.ts';
import { userPaths } from '../../src/config/paths.ts';
import { MASK, streamMasker } from '../../src/config/secrets.ts';
import { mergeSettings, readSettings, saveSetting, splitKey } from '../../src/runtime/project/settings-file.ts';
import { tempDir } from '../support/temp.ts';

const fileWith = (body) => path.join(tempDir({ 'config.json': body }), 'config.json');
const variable = (text) => `$\{${text}}`;
const WRITTEN = `{\n  // mine\n  "model": "${variable('WHO')}/${variable('WHAT:-m')}",\n}\n`;

test.each([
  ['plain', WRITTEN],
  ['BOM and CRLF', `\ufeff${WRITTEN.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${WRITTEN}`, 'utf16le')],
])('%s settings load, and a save keeps their comments, variables and encoding', (_, body) => {
  const file = fileWith(body);
  saveSetting(file, ['theme'], 'light', {});
  expect(readSettings(file, { WHO: 'local' })).toEqual({ settings: { model: 'local/m', theme: 'light' }, unknown: [] });
  const kept = Buffer.from(body).subarray(0, Buffer.from(body).length - 10);
  expect(fs.readFileSync(file).subarray(0, kept.length)).toEqual(kept);
});

test('a syntax error names the file and line, and the file is never overwritten', () => {
  const broken = '{\n  "model": "a/b"\n  "theme": "dark"\n}\n';
  const file = fileWith(broken);
  expect(() => saveSetting(file, ['theme'], 'light', {})).toThrow(/config\.json, line 3: comma expected/);
  expect(fs.readFileSync(file, 'utf8')).toBe(broken);
});

test('a wrong value or key is refused by name, and a wrong value can be mended', () => {
  const file = fileWith('{ "effort": "huge", "colour": 1 }');
  expect(() => readSettings(file, {})).toThrow(/"effort".*"low"/);
  saveSetting(file, ['effort'], 'high', {});
  expect(() => saveSetting(file, ['modle'], 'x', {})).toThrow(/"modle" is not a setting/);
  expect(readSettings(file, {})).toEqual({ settings: { effort: 'high' }, unknown: ['colour'] });
});

test('a save goes through a link, as dotfile managers make', () => {
  const target = fileWith('{}');
  const link = path.join(tempDir(), 'config.json');
  fs.symlinkSync(target, link);
  saveSetting(link, splitKey('providers.local.models.qwen2.5.maxOutput'), 9, {});
  expect(fs.lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readSettings(target, {}).settings.providers.local.models).toEqual({ 'qwen2.5': { maxOutput: 9 } });
});

test('later settings win, and rule lists add up', () => {
  const user = { model: 'a/b', permissions: { allow: ['x'] }, providers: { p: { retries: 1, paceMs: 2 } } };
  const own = { model: 'c/d', permissions: { allow: ['y'] }, providers: { p: { retries: 3 } } };
  expect(mergeSettings([user, own])).toEqual({
    model: 'c/d',
    permissions: { allow: ['x', 'y'] },
    providers: { p: { retries: 3, paceMs: 2 } },
  });
});

test('user files follow XDG, unless CAIRN_HOME gathers them', () => {
  expect(userPaths({ HOME: '/h', XDG_CONFIG_HOME: '/c' })).toMatchObject({
    settingsFile: '/c/cairn/config.json',
    database: '/h/.local/share/cairn/cairn.db',
    cache: '/h/.cache/cairn',
  });
  expect(userPaths({ HOME: '/h', CAIRN_HOME: '/one' })).toMatchObject({
    settingsFile: '/one/config.json',
    database: '/one/cairn.db',
  });
});

test('saved keys are for their owner alone', () => {
  const file = path.join(tempDir(), 'keys.json');
  saveKey(file, 'openai', ' sk-1\n');
  expect([readKeys(file), fs.statSync(file).mode & 0o777]).toEqual([{ openai: 'sk-1' }, 0o600]);
});

test('a key is masked however its text is split', () => {
  const text = 'a sk-0123456789 b sk-0 c\n';
  for (let at = 0; at < text.length; at++) {
    const mask = streamMasker(['sk-0123456789', 'a']);
    expect(mask(text.slice(0, at)) + mask(text.slice(at))).toBe(`a ${MASK} b sk-0 c\n`);
  }
});
