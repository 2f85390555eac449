import { expect, test } from 'vitest';
import { detectRecipe } from '../../../src/features/lessons/making/recipe.ts';
import { isCodeFile, isTestFile, runnableTests } from '../../../src/features/test-results/index.ts';
import { tempDir } from '../../support/temp.ts';

test.each([
  [
    {
      'package.json': { scripts: { test: 'tsc && vitest run' }, devDependencies: { vitest: '4' } },
      'package-lock.json': '',
    },
    'a.test.ts',
    { setup: 'npm ci', evaluate: 'npm run test -- --reporter=verbose a.test.ts' },
  ],
  [{ 'package.json': { scripts: { test: 'node run.js' } } }, 'a.test.js', { evaluate: 'npm run test' }],
  [{ 'go.mod': '' }, 'a_test.go', { evaluate: 'go test ./.' }],
  [{}, 'test_a.py', { evaluate: 'python3 -m pytest test_a.py' }],
  [{}, 'a.test.ts', {}],
])('the commands for %j and %s are detected', (files, name, recipe) => {
  expect(detectRecipe(tempDir(files), [name])).toEqual(recipe);
});

const DIRECTLY = 'export PATH="$PWD/node_modules/.bin:$PATH" && ';

test.each([
  [{ test: 'jest' }, 'npm run test -- --verbose a.test.js --coverage=false'],
  [{ test: 'jest && npm run types', types: 'tsd' }, `${DIRECTLY}jest --verbose a.test.js --coverage=false`],
  [{ test: 'xo && ava && tsd' }, `${DIRECTLY}ava --tap a.test.js`],
  [{ test: 'npm run lint && mocha', lint: 'own-linter' }, `${DIRECTLY}mocha --reporter=tap a.test.js`],
  [
    { pretest: 'tsc', test: 'npm run unit', unit: 'vitest' },
    `${DIRECTLY}tsc && vitest --run --reporter=verbose a.test.js`,
  ],
  [{ test: 'node --test || true' }, `${DIRECTLY}node --test a.test.js`],
  [{ test: 'npm test' }, 'npm run test'],
  [{ test: 'sh -c "jest && tsd"' }, 'npm run test'],
  [{ test: 'mocha && jest && tsd' }, 'npm run test'],
])('the runner in the scripts %j is asked to name its tests', (scripts, evaluate) => {
  expect(detectRecipe(tempDir({ 'package.json': { scripts } }), ['a.test.js'])).toEqual({ evaluate });
});

test('tests, code and prose are told apart by their paths', () => {
  const tests = ['a.test.ts', 'src/a_test.go', 'test_a.py', 'pkg/tests/data.json', 'test.js', 'src/CartTest.java'];
  const code = ['src/latest.ts', 'src/test-command.ts', 'src/isTest.ts', 'contest/a.py', 'package.json'];
  const all = [...tests, ...code, 'README.md', 'docs/a.html'];
  expect([all.filter(isTestFile), all.filter(isCodeFile)]).toEqual([tests, code]);
});

test('a runner is handed tests, and never the files that support them', () => {
  const support = ['tests/support/server.ts', 'tests/conftest.py', 'tests/data.json'];
  expect(runnableTests([...support, 'tests/a.test.ts', 'tests/sample.ts'])).toEqual(['tests/a.test.ts']);
  expect(runnableTests([...support, 'test/cart.js'])).toEqual(['test/cart.js']);
});
