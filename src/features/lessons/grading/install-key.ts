import { createHash } from 'node:crypto';
import path from 'node:path';
import { isObject, parseJson } from '../../../protocol/json.ts';
import type { PastEntry } from '../../copies/index.ts';
import { type FileSet, stampOf, textOf } from '../file-set.ts';

/** The usual command for each lockfile, and for none. */
export const INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
  ['package.json', 'npm install'],
] as const;

const LIFECYCLE = ['preinstall', 'install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare'];
const INSTALL_INPUT =
  /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-[\w-]+\.yaml|yarn\.lock|bun\.lockb?|bunfig\.toml|\.(npmrc|yarnrc|pnpmfile)[^/]*)$|^(patches|\.yarn)\/|\.tgz$/;

export interface InstallPlan {
  /** The same for two lessons whose `setup` gives the same dependencies. */
  key: string;
  /** It depends on the manifests alone, so it can serve other commits. */
  shared: boolean;
  /** Shell text that runs the project's own install scripts, which may build from the code under test. */
  rebuild: string;
}

export const isUsualInstall = (setup: string): boolean => INSTALLS.some(([, command]) => command === setup);

function scriptsOf(manifest: PastEntry | undefined): Array<[name: string, script: unknown]> {
  const data = parseJson(textOf(manifest));
  const scripts = isObject(data) && isObject(data.scripts) ? data.scripts : {};
  return LIFECYCLE.filter((name) => scripts[name]).map((name) => [name, scripts[name]]);
}

/** A new version number or test script installs nothing new. */
function installStamp(name: string, entry: PastEntry): string | undefined {
  const data = /^package(-lock)?\.json$/.test(name) && parseJson(textOf(entry));
  if (!isObject(data)) return stampOf(entry);
  const own = isObject(data.packages) && data.packages[''];
  if (isObject(own)) own.version = undefined;
  return JSON.stringify({ ...data, version: undefined, scripts: scriptsOf(entry) });
}

function isShareable(setup: string, files: FileSet): boolean {
  const manifests = [...files].filter(([name]) => path.basename(name) === 'package.json');
  // npm links a local package, and the others copy it.
  const copiesCode = !setup.startsWith('npm ') && manifests.some(([, entry]) => textOf(entry).includes('"file:'));
  const buildsMembers = manifests.some(([name, entry]) => name !== 'package.json' && scriptsOf(entry).length > 0);
  return isUsualInstall(setup) && !copiesCode && !buildsMembers && !files.has('binding.gyp');
}

/** `files` are what the setup command is run on. */
export function planInstall(setup: string, files: FileSet): InstallPlan {
  const shared = isShareable(setup, files);
  const hash = createHash('sha256').update(setup);
  for (const [name, entry] of files)
    if (!shared || INSTALL_INPUT.test(name))
      hash.update(`\0${name}\0${shared ? installStamp(name, entry) : stampOf(entry)}`);
  const scripts = shared ? scriptsOf(files.get('package.json')).map(([name]) => name) : [];
  // `run` brings a script's own pre and post along.
  const main = scripts.filter(
    (name) =>
      !scripts.includes(name.replace(/^(pre|post)(?=install|prepare)/, '')) ||
      !/^(pre|post)(install|prepare)$/.test(name),
  );
  const rebuild = main.map((name) => `${setup.split(' ')[0]} run ${name} || exit\n`).join('');
  return { key: hash.digest('hex'), shared, rebuild };
}
