import path from 'node:path';
import { expect, test } from 'vitest';
import { definingFiles } from '../../../src/features/checks/detect/definition.ts';
import { detectChecks } from '../../../src/features/checks/detect/detect.ts';
import { testRuns } from '../../../src/features/checks/detect/test-runs.ts';
import { openWorkspace } from '../../../src/platform/workspace.ts';
import { tempDir } from '../../support/temp.ts';

const commands = (root) => detectChecks(root).flatMap((check) => check.command ?? []);
const scripts = { scripts: { 'type-check': 'tsc', test: 'vitest' } };

test.each([
  ['an empty folder', {}, []],
  ['npm', { 'package.json': scripts }, ['npm run type-check', 'npm run test']],
  ['yarn', { 'package.json': scripts, 'yarn.lock': '' }, ['yarn run type-check', 'yarn run test']],
  ['bun', { 'package.json': { ...scripts, packageManager: 'bun@1.2.0' } }, ['bun run type-check', 'bun run test']],
  ["npm's placeholder", { 'package.json': { scripts: { test: 'echo "Error: no test specified" && exit 1' } } }, []],
  ['a manifest with a BOM', { 'package.json': '\ufeff{"scripts":\r\n{"lint":"x"}}' }, ['npm run lint']],
  ['a broken manifest', { 'package.json': '{"scripts": {"build": "x",' }, ['npm run build']],
  [
    'a Cargo package with members',
    { 'Cargo.toml': '[package]\n[workspace]\nmembers = ["cli"]' },
    ['cargo check --workspace', 'cargo build --workspace', 'cargo clippy', 'cargo test'],
  ],
  ['Cargo', { 'Cargo.toml': '' }, ['cargo check', 'cargo build', 'cargo clippy', 'cargo test']],
  ['Make', { Makefile: '.PHONY: lint\nbuild := out\nall test: a\n\tlint: x\n' }, ['make test']],
  ["Make's usual name for tests", { Makefile: 'check:\n\ttrue\n' }, ['make check']],
  ['a tsconfig.json', { 'tsconfig.json': '{}', 'node_modules/.bin/tsc': '' }, ['node_modules/.bin/tsc --noEmit']],
  ['a tsconfig.json of references', { 'tsconfig.json': '{"files": [], "references": [{"path": "a"}]}' }, ['tsc -b']],
  [
    "a monorepo's top",
    { 'package.json': { workspaces: ['packages/*'] }, 'packages/a/package.json': { scripts: { test: 'x' } } },
    ['npm run test --workspaces --if-present'],
  ],
  [
    'Python that is not installed',
    { 'src/shop/__init__.py': '', 'tests/test_a.py': '' },
    ["pytest -o 'pythonpath=src'"],
  ],
  [
    'a monorepo that compiles',
    { 'package.json': { workspaces: ['a'], scripts: { typecheck: 'x', compile: 'y' } }, 'a/package.json': {} },
    ['npm run compile', 'npm run typecheck'],
  ],
  [
    "mypy's own list of files",
    { 'pyproject.toml': '[tool.mypy]\r\npretty = true\r\n\r\nfiles = ["src"]\r\n', 'venv/bin/pytest': '' },
    ['venv/bin/mypy --no-pretty'],
  ],
  ["another tool's list of files", { 'setup.cfg': '[mypy]\nstrict = True\n[other]\nfiles = a\n' }, ['mypy .']],
  ['Go with Make', { 'go.mod': '', Makefile: 'build:\n\tgo build\n' }, ['go vet ./...', 'make build', 'go test ./...']],
  ['Python with no tools', { 'pyproject.toml': '[project]\nname = "a"\n# "mypy"\n' }, []],
  [
    'Python with uv',
    { 'pyproject.toml': '[tool.mypy]\n[dependency-groups]\ndev = ["pytest>=8"]\n', 'uv.lock': '' },
    ['uv run mypy .', 'uv run pytest'],
  ],
])('only the checks that %s defines are found', (_, files, expected) => {
  expect(commands(tempDir(files))).toEqual(expected);
});

test('a package of a monorepo uses the package manager at its top', () => {
  const root = tempDir({ 'pnpm-lock.yaml': '', 'web/package.json': { scripts: { build: 'x' } } });
  expect(commands(path.join(root, 'web'))).toEqual(['pnpm run build']);
});

test('a package with no script of a kind takes the one at the top', () => {
  const root = tempDir({ 'package.json': { workspaces: ['web'], scripts: { test: 'x' } }, 'web/package.json': {} });
  expect(commands(path.join(root, 'web'))).toEqual(['cd .. && npm run test']);
});

const script = (test) => ({ 'package.json': { scripts: { test } } });

test.each([
  [script('node --import tsx --test'), ["it's.test.ts"], [["npm run test -- 'it'\\''s.test.ts'", true]]],
  [script('node --test test/'), ['test/a.js'], [['npm run test', false]]],
  [script('tsc && vitest -c a.ts'), ['a.test.ts'], [['npm run test -- --run --reporter=verbose a.test.ts', true]]],
  [{ ...script('jest'), 'yarn.lock': '' }, [], [['yarn run test --verbose', false]]],
  [
    { 'a/package.json': { scripts: { test: 'jest' } } },
    ['a/b.test.js'],
    [['cd a && npm run test -- --verbose b.test.js', true]],
  ],
  [{ 'pytest.ini': '' }, ['tests/test_a.py'], [['pytest tests/test_a.py', true]]],
  [
    { 'package.json': { scripts: { test: 'mocha' } }, '.mocharc.yml': 'spec: test/*.js' },
    ['test/a.js'],
    [['npm run test -- --reporter=tap', false]],
  ],
  [{ 'Cargo.toml': '' }, ['tests/cart.rs'], [['cargo test --no-fail-fast --test cart', true]]],
  [{ 'go.mod': '' }, ['a/x_test.go', 'a/y_test.go'], [['go test ./a', false]]],
  [{}, ['a.test.js'], []],
])('in %j, only %j are run where the runner allows', (files, tests, expected) => {
  expect(testRuns(tempDir(files), tests).map(({ command, narrowed }) => [command, narrowed])).toEqual(expected);
});

test('a check is defined by its manifests and the scripts that it reaches, not by the files that it examines', () => {
  const root = tempDir({
    'package.json': { scripts: { prebuild: 'node gen.mjs', build: 'npm run inner', inner: 'make', x: './x.sh' } },
    Makefile: 'include more.mk\nall:\n\t@sh tools/a.sh\n\tnode --check src.js\n',
    'more.mk': '',
    'gen.mjs': '',
    'x.sh': '',
    'src.js': '',
    'tools/a.sh': 'grep -q good src.js && ./tools/b\n',
    'tools/b': '#!/bin/sh\nnpm run build\n',
  });
  const files = definingFiles('npm run build', openWorkspace({ root, env: { HOME: root } }));
  expect(files.map((file) => path.relative(root, file)).sort()).toEqual([
    'Makefile',
    'gen.mjs',
    'more.mk',
    'package.json',
    'tools/a.sh',
    'tools/b',
  ]);
});
