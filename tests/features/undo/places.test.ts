import fs from 'node:fs';
import { expect, test } from 'vitest';
import { bash } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { rig } from './rig.ts';

/** Runs one command in a session started in a folder, and closes the session. */
async function runIn(r, folder, command) {
  const cairn = r.open({ mode: 'auto' }, { cwd: r.at(folder) });
  const session = cairn.start();
  await r.talk(session, [bash(command)]);
  await session.close();
  return session.stored.id;
}

/** Resumes a session in a folder and undoes. `reasons` are the warnings that came with the question. */
async function undoIn(r, folder, id) {
  const cairn = r.open({}, { cwd: r.at(folder) });
  const session = cairn.resume(id);
  const reasons = [];
  const answer = async ({ reason }) => {
    reasons.push(reason);
    return { choice: 'yes' };
  };
  await slash(session, '/undo', { answer }).finally(() => session.close());
  return reasons;
}

test('in a subfolder, it says that git reaches the rest of the repository, and undoes from the top', async () => {
  const r = await rig({ git: true, files: { 'pkg/a': 'a' } });
  const id = await runIn(r, 'pkg', 'git rm -q a');
  expect(await undoIn(r, '.', id)).toEqual([expect.stringContaining('the rest of the repository')]);
  expect(r.read('pkg/a')).toBe('a');
});

test('what was done in another worktree is undone only there', async () => {
  const r = await rig({ git: true, files: { a: 'a' } });
  r.sh('git worktree add -q ../side -b side');
  const id = await runIn(r, '../side', 'rm a');
  await expect(undoIn(r, '.', id)).rejects.toThrow(`made in ${r.at('../side')}. Resume the session there.`);
  expect(r.has('../side/a')).toBe(false);
  await undoIn(r, '../side', id);
  expect(r.read('../side/a')).toBe('a');
});

test('a worktree inside another is not taken to have changed its branch', async () => {
  const r = await rig({ git: true, files: { a: 'a' } });
  r.sh('git worktree add -q inner -b side');
  const id = await runIn(r, 'inner', 'rm a');
  expect([await undoIn(r, '.', id), r.read('inner/a')]).toEqual([[undefined], 'a']);
});

test('a workspace that the user has moved is not made again under its old name', async () => {
  const r = await rig({ files: { 'old/a': 'a' } });
  const id = await runIn(r, 'old', 'rm a');
  fs.renameSync(r.at('old'), r.at('new'));
  for (const folder of ['.', 'new']) await expect(undoIn(r, folder, id)).rejects.toThrow('no longer exists');
  expect(r.has('old')).toBe(false);
});

test('a workspace that a command removed comes back', async () => {
  const r = await rig({ files: { 'old/a': 'a' } });
  const id = await runIn(r, 'old', 'node -e "fs.rmSync(process.cwd(), { recursive: true })"');
  expect(r.has('old')).toBe(false);
  await undoIn(r, '.', id);
  expect(r.read('old/a')).toBe('a');
});
