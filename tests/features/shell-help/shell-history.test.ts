import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lastCommands } from '../../../src/features/shell-help/history-file.ts';
import { shellHistoryTool } from '../../../src/features/shell-help/shell-history.ts';
import { tempDir } from '../../support/temp.ts';
import { runTool, toolContext } from '../../support/tool-context.ts';

const LOOP = 'for f in *; do\n  echo "$f"\ndone';
const COMMANDS = ['ls -l', LOOP, "printf 'ッ 日本 — é\\n'"];
const zsh = (stamp) => COMMANDS.map((command) => `${stamp}${command.replaceAll('\n', '\\\n')}\n`).join('');
const metafied = (text) =>
  Buffer.from([...Buffer.from(text)].flatMap((byte) => (byte >= 0x83 && byte <= 0xa2 ? [0x83, byte ^ 32] : byte)));
const fishLine = (command) => command.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
const stampedBash = COMMANDS.map((command) => `#1700000000\n${command}\n`).join('');

const FORMATS = Object.entries({
  'plain zsh': metafied(zsh('')),
  'extended zsh': metafied(zsh(': 1700000000:0;')),
  'bash with timestamps': stampedBash,
  'bash with a BOM and CRLF': `\ufeff${stampedBash.replaceAll('\n', '\r\n')}`,
  fish: COMMANDS.map((command) => `- cmd: ${fishLine(command)}\n  when: 1700000000\n  paths:\n    - a\n`).join(''),
});

const fileOf = (content) => path.join(tempDir({ history: content }), 'history');
const history = async (env, args = {}, overrides = {}) =>
  (await runTool(shellHistoryTool(env), args, toolContext({}, overrides))).text;

test.for(FORMATS)('%s gives the commands as they were typed', ([, content]) => {
  expect(lastCommands(fileOf(content), 10)).toEqual(COMMANDS);
  expect(lastCommands(fileOf(content), 2)).toEqual(COMMANDS.slice(1));
});

test('a history in Latin-1 keeps its letters', () => {
  expect(lastCommands(fileOf(Buffer.from('ls café\n', 'latin1')), 1)).toEqual(['ls café']);
});

test('a file larger than memory allows is read from its end', () => {
  const file = fileOf('');
  fs.truncateSync(file, 3 * 1024 ** 3);
  fs.appendFileSync(file, 'half a comm\nmake\nmake test\n');
  expect(lastCommands(file, 10)).toEqual(['make', 'make test']);
});

test("HISTFILE comes first, then the file of the user's own shell", async () => {
  const HOME = tempDir({
    '.zsh_history': 'from zsh\n',
    '.bash_history': 'from bash\n',
    '.local/share/fish/fish_history': '- cmd: from fish\n  when: 1\n',
  });
  for (const shell of ['zsh', 'bash', 'fish'])
    expect(await history({ HOME, SHELL: `/bin/${shell}` })).toBe(`$ from ${shell}`);
  expect(await history({ HOME, SHELL: '/bin/zsh', HISTFILE: '~/.bash_history' })).toBe('$ from bash');
  expect(await history({ HOME, HISTFILE: '/dev/null' })).toContain('No shell history');
});

test('secrets are masked, and a deny rule hides the file', async () => {
  const env = { HOME: tempDir(), HISTFILE: fileOf('export API_TOKEN=abcd1234efgh5678\n') };
  expect(await history(env)).toBe('$ export API_TOKEN=[masked key]');
  await expect(history(env, {}, { canRead: () => false })).rejects.toThrow('deny rule');
});
