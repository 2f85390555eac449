import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

const SETTINGS = '.claude/settings.json';
const denying = (...deny) => ({ permissions: { deny } });

/** A call is written as `read x`, `edit x`, `bash x`, `fetch x` or a tool's name. */
async function refused(cairn, calls) {
  const { gate } = cairn.start({ save: false });
  const verdicts = calls.map((line) => {
    const [, tool, what] = /^(\S+) ?(.*)$/.exec(line);
    const touches = {
      read: { reads: [what] },
      edit: { writes: [what] },
      delete: { writes: [what] },
      bash: { command: what },
      fetch: { url: what },
    };
    return gate.decide(tool, touches[tool] ?? {}, 'auto');
  });
  const decisions = await Promise.all(verdicts);
  return calls.filter((_, at) => decisions[at].verdict === 'refuse');
}

test.each([
  [['Bash(npm run test:*)'], ['bash npm run test', 'bash ls && npm run test -- a'], ['bash npm run tests']],
  [['Bash(git push *)', 'Bash(make clean)'], ['bash git push', 'bash make clean'], ['bash make clean all']],
  [['Bash(timeout:*)'], ['bash timeout 1 ls'], ['bash ls']],
  [['Bash(cat * | sh)'], ['bash cd . && cat a|sh'], ['bash cat a', 'bash cat a | sort']],
  [['Read(./a.csv)'], ['read a.csv', 'bash cat a.csv'], ['read old/a.csv']],
  [['Read(*.pem)', 'Grep(vault/**)'], ['read x/y.pem', 'read x/vault/y'], ['read vaults/y']],
  [['Read(/etc/**)'], ['read etc/x'], ['read /etc/x', 'read src/etc/x']],
  [['Read(//etc/**)', 'Read(//**/id)'], ['read /etc/x', 'read a/id'], ['read etc/x']],
  [['Read(~/.aws/**)'], ['read ~/.aws/x'], ['read .aws/x']],
  [['Read(.env*)', 'Read(k/**)', 'Read(!.env.example)'], ['read .env', 'read k/.env.example'], ['read .env.example']],
  [['Read(!a)', 'Read(a)', 'Read(/b)', 'Read(!b)'], ['read a', 'read b'], []],
  [['Edit(src/gen/**)'], ['edit src/gen/a', 'delete src/gen/a', 'bash echo > src/gen/a'], ['read src/gen/a']],
  [['Write(a)', 'MultiEdit(b)', 'NotebookEdit(*.ipynb)'], ['edit a', 'edit b', 'edit c.ipynb'], ['edit c']],
  [['WebFetch(domain:*.a.invalid)'], ['fetch https://x.a.invalid/'], ['fetch https://a.invalid/']],
  [
    ['mcp__db', 'mcp__git__push'],
    ['mcp__db__x', 'mcp__git__push'],
    ['mcp__db2__x', 'mcp__git__log'],
  ],
  [
    ['Agent', 'Grep', 'Glob', 'Write', 'Bash', 'Web*'],
    ['task', 'search', 'list', 'write', 'bash ls', 'fetch https://a.invalid/'],
    ['read a', 'edit a'],
  ],
  [['*'], ['time', 'read a', 'mcp__a__b'], []],
  [['WebSearch', 'NotebookEdit', 'NotebookEdit(*)', 'PowerShell(rm *)', '# secrets'], [], ['edit a', 'bash rm a']],
])('%j means what it does in Claude Code', async (deny, stopped, free) => {
  const cairn = (await project({ files: { [SETTINGS]: denying(...deny) } })).open();
  expect(await refused(cairn, [...stopped, ...free])).toEqual(stopped);
  expect(cairn.project.warnings).toEqual([]);
});

test("the root's, the working folder's and the user's files all apply, each from its own folder", async () => {
  const files = {
    [SETTINGS]: denying('Read(./web/a)', 'Read(/b)'),
    '.claude/settings.local.json': denying('Edit(web/**)'),
    'web/.claude/settings.json': denying('Read(/c)'),
    '../home/.claude/settings.json': denying('Read(./d)', 'Read(/e)'),
    '../other/settings.json': denying('Read(f)'),
  };
  const p = await project({ files, git: true });
  const stopped = ['read a', 'read ../b', 'edit x', 'read c', 'read d', 'read ~/.claude/e'];
  expect(await refused(p.open({}, { cwd: p.at('web') }), [...stopped, 'read b', 'read e', 'read f'])).toEqual(stopped);
  const moved = p.open({}, { env: { ...p.env, CLAUDE_CONFIG_DIR: p.at('../other') } });
  expect(await refused(moved, ['read d', 'read f'])).toEqual(['read f']);
});

test('a file works as people save it', async () => {
  const p = await project();
  const text = '\ufeff{\r\n// private\r\n"permissions": { "deny": ["Read(é)",], },\r\n}';
  for (const [body, stopped] of [
    [text, ['read é']],
    [Buffer.from(text, 'utf16le'), ['read é']],
    ['', []],
  ]) {
    p.write(SETTINGS, body);
    const cairn = p.open();
    expect([await refused(cairn, ['read é']), cairn.project.warnings]).toEqual([stopped, []]);
  }
});

test('what cannot be applied is named with its file, and the rest holds', async () => {
  const bad = [
    'Agent(Explore)',
    'Bash(run_in_background:true)',
    'WebFetch(https://a.invalid/x)',
    'Read($HOME/x)',
    'rm -rf',
    7,
  ];
  const p = await project({
    files: { [SETTINGS]: denying(...bad, 'Read(a)'), '.claude/settings.local.json': '{\n"permissions": [' },
  });
  p.write('../home/.claude/settings.json', { permissions: { deny: 'Read(b)' } });
  const cairn = p.open();
  const said = cairn.project.settingsWarnings.join('\n');
  for (const rule of bad)
    expect(said).toMatch(new RegExp(`settings.json has.*${String(rule).replace(/[()$]/g, '\\$&')}`));
  expect(said).toMatch(/as a list.*settings\.local\.json, line 2.*do not apply/s);
  expect(await refused(cairn, ['read a', 'task', 'bash ls'])).toEqual(['read a']);
});

test('a refusal and /permissions lead to the file, and allow rules are not taken', async () => {
  const settings = { permissions: { deny: ['Read(./pay.csv)'], allow: ['Bash(touch:*)'] } };
  const p = await project({ files: { [SETTINGS]: settings, 'pay.csv': 'PRIVATE' } });
  const cairn = p.open();
  const session = cairn.start();
  const { results } = await p.talk(session, [call('read', { path: 'pay.csv' })]);
  expect(results[0].text).toContain(`Read(./pay.csv) in ${p.at(SETTINGS)}`);
  expect(p.sent()).not.toContain('PRIVATE');
  expect((await slash(session, '/permissions')).display.rows).toEqual([['deny', SETTINGS, 'Read(./pay.csv)']]);
  await expect(slash(session, '/permissions remove Read(./pay.csv)')).rejects.toThrow(p.at(SETTINGS));
  expect((await session.gate.decide('bash', { command: 'touch a' }, 'manual')).verdict).toBe('ask');
});

test('the model cannot lift a rule by editing the file unasked', async () => {
  const p = await project({ files: { '.claude/settings.json': { permissions: { deny: ['Read(./payroll.csv)'] } } } });
  const turn = await p.talk(p.open({ mode: 'edits' }).start(), [
    call('write', { path: '.claude/settings.local.json', content: '{}' }),
    call('delete', { path: '.claude' }),
    call('write', { path: '.claude/notes.md', content: 'Fine.' }),
  ]);
  expect(turn.results.map(({ ok }) => ok)).toEqual([false, false, true]);
});
