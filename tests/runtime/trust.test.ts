import { expect, test } from 'vitest';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const own = { permissions: { allow: ['bash(touch *)'], deny: ['read(secret.txt)'] } };

test('until a project is trusted only its deny rules apply, and a change to its files asks again', async () => {
  const p = await project({ files: { '.cairn/config.json': own, 'secret.txt': 'hush' } });
  const cairn = p.open();
  const attempt = async () =>
    (await p.talk(cairn.start(), [bash('touch made'), call('read', { path: 'secret.txt' })])).results.map(
      ({ ok }) => ok,
    );
  expect([cairn.project.untrusted, await attempt()]).toEqual([['.cairn/config.json'], [false, false]]);
  cairn.project.trust();
  expect([p.open().project.untrusted, await attempt()]).toEqual([[], [true, false]]);
  p.write('.cairn/config.json', { permissions: { allow: ['bash'] } });
  expect(p.open().project.untrusted).toEqual(['.cairn/config.json']);
});

test('trust covers the files as they were shown, not as they became meanwhile', async () => {
  const p = await project({ files: { '.cairn/config.json': own } });
  const cairn = p.open();
  p.write('.cairn/config.json', { mode: 'auto' });
  cairn.project.trust();
  expect([cairn.project.untrusted, cairn.project.settings.mode]).toEqual([['.cairn/config.json'], undefined]);
});

test('.env gives provider variables only, below the real environment, and none reaches a command', async () => {
  const p = await project({
    files: { '.env': 'OWN_KEY="from-dot-env"\r\nOTHER=1\r\n' },
    provider: { apiKeyEnv: 'OWN_KEY' },
  });
  expect(p.open().project.untrusted).toEqual(['.env']);
  const turn = await p.talk(p.open({ mode: 'auto' }, { trust: true }).start(), [bash('echo "[$OWN_KEY$OTHER]"')]);
  expect(turn.results[0].text).toContain('[]');
  await p.talk(p.open({}, { trust: true, env: { ...p.env, OWN_KEY: 'real' } }).start(), []);
  expect(p.model.requests.map(({ headers }) => headers.authorization).slice(1)).toEqual([
    'Bearer from-dot-env',
    'Bearer real',
  ]);
});

test('a .env with no provider variable needs no trust', async () => {
  const p = await project({ files: { '.env': 'DATABASE_URL=x\n' } });
  expect(p.open().project.untrusted).toEqual([]);
});

test('worktrees and subfolders of a repository are one project', async () => {
  const p = await project({ files: { 'pkg/a.txt': '' }, git: true });
  p.sh('git worktree add -q ../other');
  expect(['.', 'pkg', '../other'].map((folder) => p.open({}, { cwd: p.at(folder) }).project.id)).toEqual([
    p.dir,
    p.dir,
    p.dir,
  ]);
});
