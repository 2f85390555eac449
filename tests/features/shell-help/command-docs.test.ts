import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { commandDocsTool } from '../../../src/features/shell-help/command-docs.ts';
import { ManualCache } from '../../../src/features/shell-help/manual-cache.ts';
import { tempDir } from '../../support/temp.ts';
import { runTool, toolContext } from '../../support/tool-context.ts';

/** A machine whose only programs are these, each of which logs its run. */
function machine(programs) {
  const dir = tempDir({ log: '' });
  for (const [name, body] of Object.entries(programs))
    fs.writeFileSync(path.join(dir, name), `#!/bin/sh\necho "${name} $*" >> ${dir}/log\n${body}\n`, { mode: 0o755 });
  const tool = commandDocsTool({ PATH: dir }, path.join(dir, 'cache'));
  return {
    docs: async (command, search) => (await runTool(tool, { command, search }, toolContext())).text,
    runs: () => fs.readFileSync(path.join(dir, 'log'), 'utf8').split('\n').filter(Boolean),
  };
}

test('a page comes from man as plain text, and the next time from the cache', async () => {
  const { docs, runs } = machine({
    man: String.raw`printf 'N\bNA\bAME\n\n-i edits\n\n-q is quiet'`,
    tldr: '',
    git: '',
  });
  expect(await docs('git rebase')).toBe('NAME\n\n-i edits\n\n-q is quiet');
  expect(await docs('git rebase', 'QUIET')).toBe('-q is quiet');
  expect(runs()).toEqual(['man git-rebase']);
});

test('tldr is asked when man has no page, and the command itself never is', async () => {
  const { docs, runs } = machine({ man: 'exit 16', tldr: '[ "$1" = fd ] && echo Finds files', wipe: '' });
  expect(await docs('fd')).toBe('Finds files');
  await expect(docs('wipe')).rejects.toThrow('Neither man nor tldr');
  expect(runs()).toEqual(['man fd', 'tldr fd', 'man wipe', 'tldr wipe']);
});

test('a flag, a path or shell syntax is refused before anything runs', async () => {
  const { docs, runs } = machine({ man: 'echo page' });
  for (const name of ['--help', 'ls -l', './notes', 'a/b', '..', 'ls; pwd', '$(pwd)', '', 'a'.repeat(300)])
    await expect(docs(name), name).rejects.toThrow('not a name');
  expect(runs()).toEqual([]);
});

test('a long page is cut short, and says how to see the rest', async () => {
  const text = await machine({ man: "printf '%050000d' 0" }).docs('bash');
  expect(text.length).toBeLessThan(16_200);
  expect(text).toContain('Use search');
});

test('the cache drops its oldest pages past its size, and forgets stale ones', () => {
  const folder = tempDir();
  const cache = new ManualCache(folder);
  const age = (name, days) => fs.utimesSync(path.join(folder, `${name}.txt`), 0, Date.now() / 1000 - days * 86_400);
  for (const [name, days] of Object.entries({ oldest: 3, older: 2, new: 1 })) {
    cache.set(name, 'x'.repeat(2 * 1024 * 1024));
    age(name, days);
  }
  expect(fs.readdirSync(folder).sort()).toEqual(['new.txt', 'older.txt']);
  age('older', 8);
  expect([cache.get('older'), cache.get('new')?.[0]]).toEqual([undefined, 'x']);
});
