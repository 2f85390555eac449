import { expect, test } from 'vitest';
import { importModule } from '../../src/platform/import-module.ts';
import { tempDir, writeFiles } from '../support/temp.ts';

test('a module is imported by its path, with what it imports', async () => {
  const dir = tempDir();
  writeFiles(dir, { 'my files/a.mjs': "export { default } from './b.mjs';", 'my files/b.mjs': 'export default 7;' });
  expect(await importModule(`${dir}/my files/a.mjs`)).toMatchObject({ default: 7 });
  await expect(importModule(`${dir}/absent.mjs`)).rejects.toThrow('absent.mjs');
});
