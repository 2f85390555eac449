import { expect, test } from 'vitest';
import { bashTool } from '../../src/tools/shell/bash.ts';
import { project } from '../support/project.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

test('a failure gives its exit code, with colour for the user and none for the model', async () => {
  const context = toolContext();
  const coloured = '\x1b[31mred\x1b[0m';
  expect(await runTool(bashTool, { command: String.raw`printf '\033[31mred\033[0m'; exit 2` }, context)).toEqual({
    ok: false,
    text: 'red\n[Exit code 2]',
    display: { kind: 'output', text: coloured, exitCode: 2 },
  });
  expect(context.outputs.join('')).toBe(coloured);
});

test('a silent success says so', async () => {
  expect(await runTool(bashTool, { cmd: 'true' }, toolContext())).toMatchObject({ ok: true, text: '(no output)' });
});

test('a timeout is a failure that states the limit', async () => {
  const result = await runTool(bashTool, { command: 'sleep 600', timeout: '0.05' }, toolContext());
  expect(result).toMatchObject({ ok: false, text: expect.stringContaining('Timed out after 0.05 s') });
});

test('a progress bar is given as its last state, however long it ran', async () => {
  const command = String.raw`for i in $(seq 20000); do printf '\r\033[Kfetched %s\r' $i; done; printf '\nready\r\n'`;
  expect((await runTool(bashTool, { command }, toolContext())).text).toBe('fetched 20000\nready');
});

test.each(['kill -SEGV $$', `sh -c 'kill -SEGV $$'; exit $?`])('the crash in %s is named', async (command) => {
  const { ok, text } = await runTool(bashTool, { command: `ulimit -c 0; ${command}` }, toolContext());
  expect([ok, text]).toEqual([false, expect.stringContaining('SIGSEGV')]);
});

test('git takes the message that it offers, and makes no commit without one', async () => {
  const sh = (command) => runTool(bashTool, { command }, context);
  const context = toolContext({ f: 'one\n' });
  await sh(`git init -qb trunk; git config user.name t; git config user.email t@example.invalid; git add f
    git commit -m one; git branch side; echo two > f; git commit -am two
    git checkout side; echo three > f; git commit -am three; git branch other; git rebase trunk`);
  expect((await sh('echo both > f; git add f; git rebase --continue')).ok).toBe(true);
  expect((await sh('git merge other; echo all > f; git add f; git merge --continue')).ok).toBe(true);
  expect((await sh('git commit --allow-empty')).ok).toBe(false);
  expect((await sh('git log --first-parent -2 --format=%s')).text).toBe("Merge branch 'other' into side\nthree");
});

test.each([
  [
    { command: ['bash', '-lc', 'ls | wc'], cwd: 'sub', timeout_ms: 1500 },
    { command: 'ls | wc', workdir: 'sub', timeout: 1.5 },
  ],
  [{ command: ['grep', "it's", '*.ts'], justification: 'x' }, { command: String.raw`grep 'it'\''s' '*.ts'` }],
  [{ command: ['sh', '-c', 'echo $0', 'x'] }, { command: `sh -c 'echo $0' x` }],
  [{ command: '["/bin/zsh", "-c", "ls"]', is_background: false }, { command: 'ls' }],
  [
    { command: '[ -e x ]', timeout: 120_000 },
    { command: '[ -e x ]', timeout: 120 },
  ],
  [
    { command: 'make', timeout: 3600 },
    { command: 'make', timeout: 3600 },
  ],
])("another agent's arguments %j are understood", (raw, meant) => {
  expect(JSON.parse(JSON.stringify(bashTool.repair(raw)))).toEqual(meant);
});

test('workdir is where a command runs, and where rules judge its paths from', async () => {
  const permissions = { deny: ['read(sub/key)'], allow: ['bash(touch *)', 'bash(mkdir made)'] };
  const p = await project({
    files: { 'sub/a': 'inner', 'sub/key': 'hidden', key: 'open', '../away/a': 'far' },
    settings: { permissions },
  });
  const calls = [
    ['cat a ../key', 'sub'],
    ['cat key', 'sub'],
    ['cat a', '../away'],
    ['touch made', '../away'],
    ['mkdir made', '../away'],
    ['ls', 'absent'],
  ].map(([command, workdir]) => ({ calls: [['bash', { command, workdir }]] }));
  const { results } = await p.talk(p.open({ mode: 'manual' }).start(), calls);
  expect(results.map(({ text }) => text)).toEqual([
    'inneropen',
    expect.stringContaining('deny rule'),
    ...Array(3).fill(expect.stringContaining('needs approval')),
    expect.stringContaining('absent is not a folder'),
  ]);
  expect([results[0].subject, p.has('../away/made')]).toEqual(['cat a ../key  # in sub', false]);
});

test('a user of fish is not taken for the shell that commands run in', async () => {
  const p = await project();
  p.env.SHELL = '/usr/bin/fish';
  expect((await p.open().start().preview()).system).toContain('fish (your commands run in bash)');
});
