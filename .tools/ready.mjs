// Installs and builds whatever is out of date. It runs on a fresh clone, so it imports only Node.
// The library's types take longer than all the rest and nothing here needs them to run, so they wait for `--types`.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} name @returns {string[]} */
function filesIn(name) {
  const at = path.join(root, name);
  if (!fs.existsSync(at)) return [];
  return fs.statSync(at).isDirectory() ? fs.readdirSync(at).flatMap((child) => filesIn(`${name}/${child}`)) : [name];
}

/**
 * Does `work` unless `stamp` says that it was done for these inputs.
 * @param {string} stamp @param {string[]} inputs @param {() => unknown} work
 */
async function refresh(stamp, inputs, work) {
  // Native modules and compiled code belong to one version of Node.
  const hash = createHash('sha1').update(process.versions.modules);
  for (const file of inputs.flatMap(filesIn).sort()) hash.update(file).update(fs.readFileSync(path.join(root, file)));
  const digest = hash.digest('hex');
  const file = path.join(root, stamp);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === digest) return;
  await work();
  fs.writeFileSync(file, digest);
}

/**
 * Compiling SQLite downloads Node's headers unless it is told of a folder that has them under `include/node`.
 * @returns {Record<string, string>}
 */
function localHeaders() {
  const prefix = path.resolve(process.execPath, '../..');
  return fs.existsSync(path.join(prefix, 'include/node/common.gypi')) ? { npm_config_nodedir: prefix } : {};
}

/** False on a fresh clone, after a broken install, and under another version of Node. @returns {boolean} */
function sqliteLoads() {
  const trial = "new (require('./node_modules/better-sqlite3'))(':memory:')";
  return spawnSync(process.execPath, ['-e', trial], { cwd: root, stdio: 'ignore' }).status === 0;
}

/** @param {string[]} args */
function npm(args) {
  const { status } = spawnSync('npm', [...args, '--include=dev', '--no-audit', '--no-fund'], {
    cwd: root,
    stdio: ['ignore', 2, 2],
    // `npm install -g` leaves its settings in the environment, and this install is local.
    env: {
      ...localHeaders(),
      ...process.env,
      npm_config_global: 'false',
      npm_config_location: 'project',
      npm_config_allow_scripts: undefined,
      CAIRN_INSTALLING: '1',
    },
  });
  if (status !== 0) process.exit(status ?? 1);
}

// An install runs this script again, as `prepare`.
if (process.env.CAIRN_INSTALLING) process.exit(0);

const preparing = process.env.npm_lifecycle_event === 'prepare';
const INSTALLED = 'node_modules/.cairn-installed';
if (!preparing) {
  await refresh(INSTALLED, ['package-lock.json'], () => {
    // `npm ci` starts from nothing, and would compile SQLite again.
    if (sqliteLoads()) return npm(['install', '--no-save', '--ignore-scripts=false']);
    console.error('Installing dependencies. The first time, SQLite may take a minute or two to compile.');
    npm(['ci', '--ignore-scripts=false']);
  });
} else if (!fs.existsSync(path.join(root, 'node_modules/esbuild'))) {
  // A global install from git prepares without dev dependencies. Bundling needs no native module.
  npm(['ci', '--ignore-scripts']);
} else if (/^(ci|install)$/.test(process.env.npm_command ?? '')) {
  await refresh(INSTALLED, ['package-lock.json'], () => {});
}

const SOURCES = ['src', 'ui', '.tools', 'package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.types.json'];
await refresh('dist/.built', SOURCES, async () => {
  const { bundle } = await import('./bundle.mjs');
  await bundle(root);
});

if (process.argv.includes('--types')) {
  await refresh('dist/.typed', SOURCES, async () => {
    const { writeDeclarations } = await import('./declarations.mjs');
    // Cairn still runs, so an install goes on. The tests fail on these.
    for (const fault of writeDeclarations(root, path.join(root, 'dist/types'))) console.error(fault);
  });
}
