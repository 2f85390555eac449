import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { externals } from './externals.mjs';
import { standIns } from './stand-ins.mjs';

/**
 * Ink imports its devtools only under `DEV=true`, but the bundler would need them installed.
 * @type {import('esbuild').Plugin}
 */
const noDevtools = {
  name: 'no-devtools',
  setup(bundler) {
    bundler.onLoad({ filter: /ink\/build\/devtools\.js$/ }, () => ({ contents: '' }));
  },
};

/**
 * One wide character would make V8 hold the whole script at two bytes each, and esbuild leaves them in patterns.
 * @param {string} code @returns {string}
 */
function toAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * Bundles the command into `dist/`: `main.js`, in which a module behind an `import()` runs only when it is asked for,
 * and `cairn.js`, which starts it. The first is a script holding one function, since Node 20 can give V8's cached code
 * to a script but not to a module. Everything but the packages under `dependencies`, which hold native code, is inlined.
 * @param {string} root
 */
export async function bundle(root) {
  const { dependencies } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
  const [main, launcher] = [path.join(root, 'dist/main.js'), path.join(root, 'dist/cairn.js')];
  fs.rmSync(path.dirname(main), { recursive: true, force: true });
  /** @type {import('esbuild').BuildOptions} */
  const common = {
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    logLevel: 'warning',
  };
  await build({
    ...common,
    entryPoints: ['ui/main.ts'],
    outfile: main,
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: 'external',
    // Its CommonJS build hides its own imports from the bundler.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    loader: { '.md': 'text' },
    // Production React is chosen here because setting NODE_ENV would leak into the user's commands.
    define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': 'bundleUrl' },
    banner: { js: '"use strict";(async function({require,importPackage,bundleUrl,keepCodeFor}){' },
    footer: { js: '})' },
    plugins: [externals(Object.keys(dependencies)), noDevtools, standIns(root)],
  });
  const script = toAscii(fs.readFileSync(main, 'utf8'));
  fs.writeFileSync(main, script);
  const id = createHash('sha256').update(script).digest('hex').slice(0, 16);
  await build({
    ...common,
    entryPoints: ['ui/launch.ts'],
    outfile: launcher,
    define: { BUNDLE_ID: `"${id}"` },
    banner: { js: 'const require = process.getBuiltinModule;' },
    plugins: [externals([])],
  });
  fs.chmodSync(launcher, 0o755);
}
