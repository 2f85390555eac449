import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { writeDeclarations } from '../../.tools/declarations.mjs';
import { licences } from '../../.tools/licences.mjs';
import { tempDir } from '../support/temp.ts';
import { compile } from './consumer/compile.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const read = (file: string): string => fs.readFileSync(path.join(root, file), 'utf8');

function link(dir: string, name: string, target: string = path.join(root, 'node_modules', name)): void {
  const at = path.join(dir, 'node_modules', name);
  fs.mkdirSync(path.dirname(at), { recursive: true });
  fs.symlinkSync(target, at);
}

test("importing the library prints nothing, changes nothing in the process, and shares the program's zod", () => {
  const dir = tempDir({
    'program.mjs': `import assert from 'node:assert';
      import * as own from 'zod';
      const state = () => ({
        globals: Reflect.ownKeys(globalThis),
        listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
        env: { ...process.env },
        hooks: [process.emit, process.exit, process.stdout.write, Error.prepareStackTrace, Error.stackTraceLimit],
      });
      const before = state();
      const { z } = await import('cairn-agent');
      assert.deepStrictEqual(state(), before);
      assert.strictEqual(z.ZodObject, own.ZodObject);`,
  });
  link(dir, 'cairn-agent', root);
  link(dir, 'zod');
  const ran = spawnSync(process.execPath, ['program.mjs'], { cwd: dir, env: { HOME: dir }, encoding: 'utf8' });
  expect([ran.stderr, ran.stdout, ran.status]).toEqual(['', '', 0]);
});

test('the types need only what is installed with the package, and infer arguments from any zod schema', () => {
  const manifest = read('package.json');
  const dir = tempDir({
    'package.json': { type: 'module' },
    'node_modules/cairn-agent/package.json': manifest,
    'program.ts': `import { defineTool } from 'cairn-agent';
      import * as own from 'zod';
      defineTool({
        name: 'depth',
        description: 'Round a depth.',
        input: own.object({ metres: own.number() }),
        touches: () => ({}),
        // @ts-expect-error A number is no text.
        run: async ({ metres }) => ({ text: metres }),
      });`,
  });
  for (const name of [...Object.keys(JSON.parse(manifest).dependencies), 'typescript', '@types/node']) link(dir, name);
  expect(writeDeclarations(root, `${dir}/node_modules/cairn-agent/dist/types`)).toEqual([]);
  expect(compile(dir)).toEqual([]);
});

test('every inlined package is among the licences, with its version and text', () => {
  const bundles = ['main.js.map', ...fs.readdirSync(path.join(root, 'dist/library')).map((name) => `library/${name}`)];
  // The bundler leaves the path of a module in its output or map, which is evidence apart from its own list of them.
  // A manifest's path is only a file that Cairn looks for in the user's project.
  const paths =
    /(?<=["'] ?|"\.\.\/|^\/\/ )(node_modules\/(@[\w.-]+\/)?[\w.-]+\/)+(?!package\.json)(?=[\w./-]+\.[cm]?([jt]sx?|json)(["']|$))/gm;
  const found = bundles.flatMap((file) => read(`dist/${file}`).match(paths) ?? []);
  const folders = new Set([...found, ...['ink', 'react', 'yoga-layout', 'zod'].map((name) => `node_modules/${name}/`)]);
  expect(folders.size).toBeGreaterThan(50);
  expect(found).toContain('node_modules/ink-text-input/');

  const sections = read('dist/THIRD-PARTY-LICENSES.txt').split(/^={80}\n(?=.+\nLicence: )/m);
  for (const folder of folders) {
    const { name, version } = JSON.parse(read(`${folder}package.json`));
    const file = fs.readdirSync(path.join(root, folder)).find((each) => /^licen[cs]e/i.test(each));
    const section = sections.find((each) => each.startsWith(`${name} ${version}\n`));
    expect(section, folder).toContain(file ? read(folder + file).trim() : 'no licence file');
  }
});

test('notices and the licences of borrowed code are carried, and a package that names no licence is refused', () => {
  const dir = tempDir({
    'node_modules/@a/full/package.json': { name: '@a/full', version: '1.0.0', license: 'Apache-2.0' },
    'node_modules/@a/full/LICENSE.md': 'Its terms.',
    'node_modules/@a/full/NOTICE': 'Its notice.',
    'node_modules/@a/full/vendor/COPYING': 'Borrowed terms.',
    'node_modules/bare/package.json': { name: 'bare', version: '2.0.0', license: 'ISC', author: { name: 'Ann' } },
    'node_modules/silent/package.json': { name: 'silent', version: '3.0.0' },
  });
  const text = licences(dir, ['src/own.ts', 'node_modules/@a/full/vendor/a.js', 'node_modules/bare/index.js']);
  expect(text).toMatch(/@a\/full 1\.0\.0\nLicence: Apache-2\.0.*Its terms.*Its notice.*Borrowed terms/s);
  expect(text).toMatch(/bare 2\.0\.0\nLicence: ISC.*Author: Ann/s);
  expect(() => licences(dir, ['node_modules/silent/index.js'])).toThrow('silent names no licence');
});
