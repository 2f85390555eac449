import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('with -v a failure is traced to its place in the source', async () => {
  const p = await project();
  const { err } = await p.run(['-v', '-r', 'nosuch', '-p', 'hi']);
  expect(err).toMatch(/^ +at src\/store\/sessions\.ts:\d+$/m);
  expect(err).not.toContain('main.js');
});
