import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bash, write } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';
import { tempDir } from '../../support/temp.ts';

const task = (prompt) => ['task', { agent: 'coder', worktree: true, prompt }];

/** The parent hands out two jobs, and each child runs its command once the other has begun too. */
async function twoCoders(first, second) {
  const p = await project({ git: true, files: { 'a.txt': 'one\n' } });
  const meet = (own, other) => `touch "$HOME/${own}"; until [ -e "$HOME/${other}" ]; do sleep 0.02; done; `;
  p.model.always = ({ raw, results }) => {
    if (raw.includes('do the task'))
      return results.length ? 'Both back.' : { calls: [task('job one'), task('job two')] };
    if (results.length) return 'Report.';
    return bash(raw.includes('job one') ? meet(1, 2) + first : meet(2, 1) + second);
  };
  const cairn = p.open({ mode: 'auto' });
  const session = cairn.start();
  const { results, calls } = await p.talk(session, []);
  const reports = results.filter((_, index) => calls[index].name === 'task');
  return { p, session, reports, left: await (await cairn.worktrees()).list() };
}

test('coders in worktrees work at once, and their changes arrive as part of the turn', async () => {
  const { p, session, reports, left } = await twoCoders('echo 1 > first.txt', 'echo 2 > second.txt');
  expect([reports.map(({ ok }) => ok), left, p.sh('git status --porcelain; git branch')]).toEqual([
    [true, true],
    [],
    '?? first.txt\n?? second.txt\n* trunk\n',
  ]);
  await slash(session, '/undo');
  expect(p.sh('git status --porcelain')).toBe('');
});

test('the coder whose change conflicts is told so, and its work is kept', async () => {
  const { p, reports, left } = await twoCoders('echo 1 > a.txt', 'echo 2 > a.txt');
  expect(reports.map(({ ok }) => ok).sort()).toEqual([false, true]);
  expect(left).toMatchObject([{ unapplied: ['a.txt'] }]);
  const applied = p.read('a.txt');
  p.write('a.txt', 'one\n');
  await p.ok(['-w', left[0].name, '--yes', '-p', '/apply']);
  expect([applied, p.read('a.txt')].sort()).toEqual(['1\n', '2\n']);
});

test('worktrees that are made together are added to git one at a time', async () => {
  const p = await project({ git: true, files: { 'a.txt': 'one\n' } });
  const bin = tempDir();
  const git = p.sh('command -v git').trim();
  const slowAdd = `case "$*" in *'worktree add'*) echo begun >> ${bin}/log; sleep 0.3; echo ended >> ${bin}/log;; esac`;
  fs.writeFileSync(`${bin}/git`, `#!/bin/sh\n${slowAdd}\nexec ${git} "$@"\n`, { mode: 0o755 });
  p.env.PATH = `${bin}:${p.env.PATH}`;
  const cairn = p.open({ mode: 'auto' });
  await Promise.all(['one', 'two'].map((worktree) => cairn.start({ worktree }).run('hi')));
  expect(fs.readFileSync(`${bin}/log`, 'utf8')).toBe('begun\nended\nbegun\nended\n');
});

test('two sessions in one folder keep their undo apart, and a long wait is explained', async () => {
  const p = await project();
  const cairn = p.open({ mode: 'auto' });
  const [first, second] = [cairn.start(), cairn.start()];
  p.model.always = ({ raw, results }) => {
    if (results.length) return 'Done.';
    return raw.includes('slow job')
      ? bash('touch a.txt; until [ -e "$HOME/go" ]; do sleep 0.02; done')
      : write('b.txt', 'b');
  };
  const slow = first.run('slow job');
  await expect.poll(() => p.has('a.txt')).toBe(true);
  second.subscribe(
    (event) => /Waiting for “slow job”.*touch a\.txt.*--worktree/.test(event.text) && p.write(`${p.home}/go`, ''),
  );
  await Promise.all([slow, second.run('quick job')]);
  await slash(first, '/undo');
  expect([p.has('a.txt'), p.has('b.txt')]).toEqual([false, true]);
});
