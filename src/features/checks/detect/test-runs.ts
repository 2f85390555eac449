import { existsSync } from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../../platform/process/quote.ts';
import { detectChecks, ownChecks } from './detect.ts';
import { namesIn, readPackage, textAt } from './manifests.ts';

/** One command, for the workspace root, that runs some test files. */
export interface TestRun {
  command: string;
  /** The same before the files and the flags were added. */
  plain: string;
  files: string[];
  /** The package's folder, relative to the root, and the shell text that goes there. */
  folder: string;
  enter: string;
  /** False when it runs other tests too. */
  narrowed: boolean;
}

const LANGUAGES: Array<[file: RegExp, manifests: string[]]> = [
  [/\.[cm]?[jt]sx?$/, ['package.json']],
  [/\.py$/, ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini']],
  [/\.rs$/, ['Cargo.toml']],
  [/\.go$/, ['go.mod']],
];

const SCRIPT_RUNNER = /(?:^|[ /])(vitest|jest|mocha|ava|(?:node|tsx)(?: \S+)*? --test)( run)?((?: [^\s&|;<>]+)*)$/;
const VALUED_FLAG =
  /(^| )(-c|-r|--config|--require|--import|--loader|--project|--reporter|--test-reporter|--timeout) \S+/g;
/** What makes a runner name every test, and end. */
const FLAGS: Record<string, string[]> = {
  vitest: ['--reporter=verbose'],
  jest: ['--verbose'],
  mocha: ['--reporter=tap'],
  ava: ['--tap'],
};

function testCommandAt(folder: string, detect = ownChecks): string | undefined {
  return detect(folder).find(({ name }) => name === 'test')?.command;
}

/** The nearest folder above a test that is a project in its language, and has tests. Relative, like the file. */
function homeOf(root: string, file: string): string {
  const manifests = LANGUAGES.find(([pattern]) => pattern.test(file))?.[1] ?? [];
  let folder = path.dirname(file);
  const isHome = (): boolean =>
    manifests.some((name) => existsSync(path.join(root, folder, name))) &&
    Boolean(testCommandAt(path.join(root, folder)));
  while (folder !== path.dirname(folder) && !isHome()) folder = path.dirname(folder);
  return folder;
}

const asArgument = (file: string): string => (file.startsWith('-') ? `./${file}` : file);

/** For a script that ends in a known JavaScript runner: the words to add, so that it names each test of these files. */
export function runnerCall(
  script: string,
  files: string[],
): { runner: string; words: string[]; narrowed: boolean } | undefined {
  const [, runner, run, rest = ''] = SCRIPT_RUNNER.exec(script.trim()) ?? [];
  if (!runner) return undefined;
  const needsCompiling = runner.startsWith('node') && !/tsx|ts-node|-types|--import|--loader/.test(runner + rest);
  const runnable = needsCompiling ? /\.[cm]?js$/ : /\.[cm]?[jt]sx?$/;
  // A script that names its own files would run them all the same.
  const narrowed =
    files.length > 0 && files.every((file) => runnable.test(file)) && !/ [^-]/.test(rest.replace(VALUED_FLAG, ''));
  const once = runner === 'vitest' && !run && !rest.includes('--run') ? ['--run'] : [];
  return { runner, words: [...once, ...(FLAGS[runner] ?? []), ...(narrowed ? files.map(asArgument) : [])], narrowed };
}

/** Mocha runs the `spec` of its settings as well as the files that it is given. */
function addsOwnFiles(script: string, folder: string): boolean {
  if (!/\bmocha\b/.test(script)) return false;
  const named = /--config[ =](\S+)/.exec(script)?.[1] ?? [];
  const settings = [...namesIn(folder).filter((name) => name.startsWith('.mocharc')), named, 'package.json'].flat();
  return settings.some((name) => /(^|[\s{,])["']?spec["']?\s*:/.test(textAt(folder, name)));
}

function narrow(folder: string, command: string, files: string[]): { command: string; narrowed: boolean } {
  const join = (start: string, words: string[]): string => [start, ...words.map(shellQuote)].join(' ');
  const all = (pattern: RegExp): boolean => files.length > 0 && files.every((file) => pattern.test(file));
  if (/(^|[ /])pytest( -o '[^']*')?$/.test(command) && all(/\.py$/))
    return { command: join(command, files.map(asArgument)), narrowed: true };
  if (command === 'cargo test') {
    const targets = all(/^tests\/[^/]+\.rs$/) ? files.flatMap((file) => ['--test', path.basename(file, '.rs')]) : [];
    return { command: join(command, ['--no-fail-fast', ...targets]), narrowed: targets.length > 0 };
  }
  if (command === 'go test ./...' && all(/\.go$/))
    return { command: join('go test', [...new Set(files.map((file) => `./${path.dirname(file)}`))]), narrowed: false };

  const [, manager, name = ''] = /^(npm|pnpm|yarn|bun) run (\S+)$/.exec(command) ?? [];
  const script = readPackage(folder)?.scripts[name] ?? '';
  const { words = [], narrowed = false } = runnerCall(script, addsOwnFiles(script, folder) ? [] : files) ?? {};
  return { command: words.length ? join(manager === 'npm' ? `${command} --` : command, words) : command, narrowed };
}

/**
 * The commands that run these test files, and no others where the runner allows; with no files, the whole suite.
 * There is one for each package. `fallback` serves where no test command is detected, and without it those files are left out.
 */
export function testRuns(root: string, files: readonly string[], fallback?: string): TestRun[] {
  const homes = new Map<string, string[]>(files.length ? [] : [['.', []]]);
  for (const file of files) {
    const home = homeOf(root, file);
    homes.set(home, [...(homes.get(home) ?? []), file]);
  }
  return [...homes].flatMap(([home, own]) => {
    const folder = path.join(root, home);
    const plain = testCommandAt(folder, detectChecks) ?? fallback;
    if (!plain) return [];
    const { command, narrowed } = narrow(
      folder,
      plain,
      own.map((file) => path.relative(home, file)),
    );
    const enter = home === '.' ? '' : `cd ${shellQuote(home.startsWith('-') ? `./${home}` : home)} && `;
    return { command: enter + command, plain: enter + plain, files: own, folder: home, enter, narrowed };
  });
}
