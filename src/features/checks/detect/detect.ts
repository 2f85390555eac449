import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { CairnError } from '../../../protocol/errors.ts';
import { CHECK_KINDS, type Check, type CheckKind } from '../check.ts';
import { MAKEFILES, namesIn, readPackage, textAt } from './manifests.ts';
import { foldersUpFrom, packagesOf } from './monorepo.ts';

type Commands = Partial<Record<CheckKind, string>>;

/** What projects call each check, as a script or a make target. */
const NAMES: Record<CheckKind, string[]> = {
  typecheck: ['typecheck', 'type-check', 'check-types', 'check:types', 'types:check', 'tsc'],
  build: ['build', 'compile'],
  lint: ['lint'],
  test: ['test', 'tests'],
};

const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

const PYTHON_LAUNCHERS = {
  'uv.lock': 'uv run ',
  'poetry.lock': 'poetry run ',
  '.venv/bin': '.venv/bin/',
  'venv/bin/pytest': 'venv/bin/',
};

/** One check of each kind. A script or target that the project wrote beats its language's usual command. */
export function detectChecks(root: string): Check[] {
  return firstOfEach(
    [packageScripts, makeTargets, cargo, go, python, memberScripts, typescript, monorepoScripts],
    root,
  );
}

/** Without those that a package takes from its monorepo. */
export function ownChecks(root: string): Check[] {
  return firstOfEach([packageScripts, makeTargets, cargo, go, python], root);
}

function firstOfEach(detectors: Array<(root: string) => Commands>, root: string): Check[] {
  const found = detectors.map((detect) => detect(root));
  const checks = CHECK_KINDS.map((name) => ({ name, command: found.find((commands) => commands[name])?.[name] }));
  // A package sees the others through their built declarations, which are stale until the build has run.
  const rank = ({ name }: Check): number => (name === 'build' ? 0 : 1);
  return packagesOf(root).length ? checks.toSorted((a, b) => rank(a) - rank(b)) : checks;
}

export function configuredChecks(commands: string[] = []): Check[] {
  const wanted = new Set(commands.map((command) => command.trim()).filter(Boolean));
  return [...wanted].map((command) => ({ name: command, command, configured: true }));
}

/** What runs after a change. */
export function automaticChecks(root: string, commands: string[] | undefined): Check[] {
  if (commands) return configuredChecks(commands);
  return detectChecks(root).filter(({ name }) => name === 'typecheck' || name === 'build');
}

/** With no names, every check. A configured command that has the name as a word beats the detected one. */
export function namedChecks(root: string, commands: string[] | undefined, names: readonly string[]): Check[] {
  const configured = configuredChecks(commands);
  const detected = detectChecks(root);
  if (names.length === 0) return configured.length ? configured : detected;
  const checks = names.flatMap((name) => {
    const own = configured.filter((check) => check.name.split(/[^\w-]+/).includes(name));
    const found = own.length ? own : detected.filter((check) => check.name === name);
    if (found.length === 0)
      throw new CairnError(`There is no check named "${name}". Choose from: ${CHECK_KINDS.join(', ')}.`);
    return found;
  });
  return [...new Set(checks)];
}

function byName(defines: (name: string) => boolean, commandFor: (name: string) => string): Commands {
  const commands: Commands = {};
  for (const kind of CHECK_KINDS) {
    const name = NAMES[kind].find(defines);
    if (name) commands[kind] = commandFor(name);
  }
  return commands;
}

function firstPresent(folder: string, choices: Record<string, string>): string | undefined {
  return Object.entries(choices).find(([file]) => existsSync(join(folder, file)))?.[1];
}

function packageScripts(root: string): Commands {
  const scripts = readPackage(root)?.scripts;
  // A manifest that a change has broken must fail its checks, rather than lose them.
  const defines = (name: string): boolean =>
    scripts
      ? Boolean(scripts[name]?.trim()) && !scripts[name]?.includes('no test specified')
      : new RegExp(`"${name}"\\s*:\\s*"`).test(textAt(root, 'package.json'));
  return byName(defines, (name) => `${packageManager(root)} run ${name}`);
}

/** The top of a monorepo runs the scripts of its packages. */
function memberScripts(root: string): Commands {
  const scripts = packagesOf(root).map((folder) => readPackage(folder)?.scripts ?? {});
  return byName(
    (name) => scripts.some((each) => each[name]?.trim() && !each[name].includes('no test specified')),
    (name) =>
      packageManager(root) === 'pnpm' ? `pnpm -r --no-bail run ${name}` : `npm run ${name} --workspaces --if-present`,
  );
}

/** A package that lacks a script takes its monorepo's. */
function monorepoScripts(root: string): Commands {
  const top = foldersUpFrom(root).find((folder) => packagesOf(folder).includes(root));
  if (!top) return {};
  const scripts = Object.entries(packageScripts(top));
  return Object.fromEntries(scripts.map(([kind, command]) => [kind, `cd ${relative(root, top)} && ${command}`]));
}

/** A package of a monorepo uses the manager of the folders above it. */
function packageManager(root: string): string {
  const usedIn = (folder: string): string | undefined =>
    /^(npm|pnpm|yarn|bun)@/.exec(readPackage(folder)?.packageManager ?? '')?.[1] ?? firstPresent(folder, LOCKFILES);
  return foldersUpFrom(root).map(usedIn).find(Boolean) ?? 'npm';
}

function makeTargets(root: string): Commands {
  const text = MAKEFILES.map((name) => textAt(root, name)).find(Boolean) ?? '';
  const targets = [...text.matchAll(/^([^\s:=#][^:=#\n]*):(?!:*=)/gm)].flatMap((rule) => rule[1]?.split(/\s+/));
  const named = byName(
    (name) => targets.includes(name),
    (name) => `make ${name}`,
  );
  return { test: targets.includes('check') ? 'make check' : undefined, ...named };
}

function typescript(root: string): Commands {
  const settings = textAt(root, 'tsconfig.json');
  if (!settings) return {};
  const installed = foldersUpFrom(root)
    .map((folder) => join(folder, 'node_modules/.bin/tsc'))
    .find(existsSync);
  // Without -b, a file that only refers to other projects checks nothing, and passes.
  const flag = /^[^/\n]*"references"\s*:\s*\[\s*[^\]\s]/m.test(settings) ? '-b' : '--noEmit';
  return { typecheck: `${installed ? relative(root, installed) : 'tsc'} ${flag}` };
}

function cargo(root: string): Commands {
  if (!existsSync(join(root, 'Cargo.toml'))) return {};
  const manifest = textAt(root, 'Cargo.toml');
  // Where the top of a workspace is a package too, Cargo would compile that one alone.
  const isBoth = /^\[package\]/m.test(manifest) && /^(workspace\.)?members\s*=/m.test(manifest);
  const all = isBoth && !manifest.includes('default-members') ? ' --workspace' : '';
  return { typecheck: `cargo check${all}`, build: `cargo build${all}`, lint: 'cargo clippy', test: 'cargo test' };
}

function go(root: string): Commands {
  if (!existsSync(join(root, 'go.mod'))) return {};
  const hasLinter = ['yml', 'yaml', 'toml', 'json'].some((type) => existsSync(join(root, `.golangci.${type}`)));
  return {
    typecheck: 'go vet ./...',
    // Without -o, a module that is one program would leave its binary in the project.
    build: 'go build -o /dev/null ./...',
    lint: hasLinter ? 'golangci-lint run' : undefined,
    test: 'go test ./...',
  };
}

/** Python has no standard commands, so a tool counts only where the project configures it or depends on it. */
function python(root: string): Commands {
  const manifests = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];
  const text = manifests.map((name) => textAt(root, name)).join('\n');
  const launcher = firstPresent(root, PYTHON_LAUNCHERS) ?? '';
  const using = (command: string, ...files: string[]): string | undefined => {
    const [tool] = command.split(' ');
    const named = new RegExp(`^\\[(tool[.:])?${tool}[\\].]|^[^#\\n]*["']${tool}["'<>=~[ ]|^${tool}($|[<>=~[ ])`, 'm');
    return named.test(text) || files.some((file) => existsSync(join(root, file))) ? launcher + command : undefined;
  };
  const hasTests = ['.', 'tests', 'test'].some((folder) =>
    namesIn(root, folder).some((name) => /^test_.*\.py$/.test(name)),
  );
  const pytest = hasTests ? `${launcher}pytest` : using('pytest', 'pytest.ini', 'conftest.py', 'tests/conftest.py');
  return {
    typecheck: using(mypy(root), 'mypy.ini', '.mypy.ini') ?? using('pyright', 'pyrightconfig.json'),
    lint: using('ruff check', 'ruff.toml', '.ruff.toml') ?? using('flake8', '.flake8'),
    test: pytest && pytest + importPaths(root, text),
  };
}

/** A folder on the command line would override the files that the project has chosen to check. */
function mypy(root: string): string {
  const [own = ''] = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'].flatMap(
    (name) => /^\[(?:tool\.)?mypy\].*(?:\r?\n(?!\[).*)*/m.exec(textAt(root, name)) ?? [],
  );
  // Wrapped messages break in other places when their line numbers grow.
  const plain = /^pretty\s*=\s*true/im.test(own) ? ' --no-pretty' : '';
  return `mypy${plain}${/^(files|packages|modules)\s*=/m.test(own) ? '' : ' .'}`;
}

/** pytest alone finds only a package that is installed. */
function importPaths(root: string, settings: string): string {
  if (/^\s*pythonpath\s*=/m.test(`${settings}\n${textAt(root, 'pytest.ini')}`)) return '';
  const isCode = (folder: string, name: string): boolean =>
    !/^(tests?|test_.*|conftest\.py|setup\.py|\..*)$/.test(name) &&
    (name.endsWith('.py') || namesIn(root, folder, name).includes('__init__.py'));
  const folders = ['.', 'src'].filter((folder) => namesIn(root, folder).some((name) => isCode(folder, name)));
  return folders.length ? ` -o 'pythonpath=${folders.join(' ')}'` : '';
}
