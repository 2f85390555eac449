import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { externals } from './externals.mjs';
import { licences } from './licences.mjs';
import { standIns } from './stand-ins.mjs';

/** @typedef {import('esbuild').Metafile} Metafile */

/** Installed for the library, whose users share its types and schemas. The command starts sooner with its own copy. */
const INLINED_IN_COMMAND = ['zod'];

/** @satisfies {import('esbuild').BuildOptions} */
const COMMON = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  // Its CommonJS build hides its own imports from the bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  loader: { '.md': 'text' },
  metafile: true,
};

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
 * Writes `main.js`, in which a module behind an `import()` runs only when it is asked for, and `cairn.js`, which starts
 * it. The first is a script holding one function, since Node 20 can give V8's cached code to a script but not to a module.
 * @param {string} root @param {string[]} installed @returns {Promise<Metafile>}
 */
async function bundleCommand(root, installed) {
  const [main, launcher] = [path.join(root, 'dist/main.js'), path.join(root, 'dist/cairn.js')];
  const { metafile } = await build({
    ...COMMON,
    absWorkingDir: root,
    entryPoints: ['ui/main.ts'],
    outfile: main,
    // Every start reads the whole script. `-v` finds a fault's place in the source through the map.
    minify: true,
    sourcemap: 'external',
    sourcesContent: false,
    lineLimit: 200,
    legalComments: 'external',
    // Production React is chosen here because setting NODE_ENV would leak into the user's commands.
    define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': 'bundleUrl' },
    banner: { js: '"use strict";(async function({require,importPackage,bundleUrl,keepCodeFor}){' },
    footer: { js: '})' },
    plugins: [externals(installed, INLINED_IN_COMMAND), noDevtools, standIns(root)],
  });
  const script = toAscii(fs.readFileSync(main, 'utf8'));
  fs.writeFileSync(main, script);
  const id = createHash('sha256').update(script).digest('hex').slice(0, 16);
  await build({
    ...COMMON,
    absWorkingDir: root,
    entryPoints: ['ui/launch.ts'],
    outfile: launcher,
    define: { BUNDLE_ID: `"${id}"` },
    banner: { js: 'const require = process.getBuiltinModule;' },
    plugins: [externals([])],
  });
  fs.chmodSync(launcher, 0o755);
  return metafile;
}

/**
 * Writes `library/index.js` as plain ESM, with a chunk for whatever lies behind an `import()`.
 * @param {string} root @param {string[]} installed @returns {Promise<Metafile>}
 */
async function bundleLibrary(root, installed) {
  const { metafile } = await build({
    ...COMMON,
    absWorkingDir: root,
    entryPoints: ['src/index.ts'],
    outdir: 'dist/library',
    splitting: true,
    external: installed,
    // A global of this name in the user's program is not the launcher's.
    define: { importPackage: 'undefined' },
    // Inlined CommonJS calls `require`, which a module lacks.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
    plugins: [externals([])],
  });
  return metafile;
}

/**
 * Writes the grader that each exported Harbor task carries, as one readable file.
 * @param {string} root @returns {Promise<Metafile>}
 */
async function bundleVerifier(root) {
  const entryPoints = ['src/features/lessons/harbor/verify.ts'];
  return (await build({ ...COMMON, absWorkingDir: root, entryPoints, outfile: 'dist/harbor-verify.mjs' })).metafile;
}

/**
 * Fills `dist/` with the command, the library, and the licences of what they inline: every package that they use and
 * that is not under `dependencies`.
 * @param {string} root @returns {Promise<void>}
 */
export async function bundle(root) {
  const installed = Object.keys(JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8')).dependencies);
  fs.rmSync(path.join(root, 'dist'), { recursive: true, force: true });
  const bundles = await Promise.all([
    bundleCommand(root, installed),
    bundleLibrary(root, installed),
    bundleVerifier(root),
  ]);
  const inputs = bundles.flatMap((metafile) => Object.keys(metafile.inputs));
  fs.writeFileSync(path.join(root, 'dist/THIRD-PARTY-LICENSES.txt'), licences(root, inputs));
}
