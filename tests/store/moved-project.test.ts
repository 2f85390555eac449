import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { startTimeOf } from '../../src/store/leases.ts';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

async function used() {
  const p = await project({ git: true });
  const cairn = p.open({ mode: 'auto' });
  const session = cairn.start();
  await p.talk(session, [call('write', { path: 'a', content: 'x' }), 'Done.'], { prompt: 'walrus' });
  await slash(session, '/remember builds use tsdown');
  await cairn.close();
  return { p, id: session.id, moved: `${p.root}/store` };
}

test('sessions, memory and costs follow a folder that is renamed', async () => {
  const { p, id, moved } = await used();
  fs.renameSync(p.dir, moved);
  const cairn = p.open({}, { cwd: moved });
  expect(cairn.project.warnings).toEqual([expect.stringContaining(`was at ${p.dir}`)]);
  expect(cairn.sessions.list({ project: moved })).toMatchObject([{ id, cwd: moved }]);
  expect(cairn.stats().rows).toHaveLength(1);
  const session = cairn.resume(id);
  await p.talk(session, []);
  expect(p.sent()).toMatch(/tsdown.*walrus/s);
  await slash(session, '/undo').catch(() => {});
  expect(fs.existsSync(p.dir)).toBe(false);
  expect(p.open({}, { cwd: moved }).project.warnings).toEqual([]);
});

test('another folder gets them only when the user says so, and keeps its own', async () => {
  const { p, moved } = await used();
  fs.rmSync(p.dir, { recursive: true });
  fs.mkdirSync(moved);
  expect((await p.run(['-c', '-p', 'go on'], { cwd: moved })).err).toContain(
    `moved from ${p.dir}, "cairn sessions adopt`,
  );
  const cairn = p.open({}, { cwd: moved });
  await p.talk(cairn.start(), []);
  expect(await p.ok(['sessions', 'adopt', '../shop/'], { cwd: moved })).toContain('Moved 1 session');
  expect([cairn.sessions.list({ project: moved }).length, cairn.project.lostProjects()]).toEqual([2, []]);
  expect(() => cairn.project.adopt('../shop')).toThrow('Nothing is filed under');
});

test('without /proc, a process is told from another by when it started', () => {
  expect(Math.abs(Date.now() / 1000 - process.uptime() - Number(startTimeOf(process.pid)))).toBeLessThan(60);
  expect(() => startTimeOf(spawnSync('true').pid)).toThrow();
});
