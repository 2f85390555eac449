import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readTestResults, testId } from '../../../src/features/test-results/index.ts';

const read = (output: string) =>
  Object.fromEntries(readTestResults(output, '/shop').map((each) => [testId(each), each.outcome]));

const NODE = {
  'cart > adds # up': 'passed',
  'cart > rounds': 'failed',
  'cart > later': 'skipped',
  lazy: 'unloaded',
  'n/b.test.js': 'unloaded',
  'n/c.test.js': 'failed',
};
const inFolder = (folder: string) => ({
  [`${folder}a.test.js > cart > adds up`]: 'passed',
  [`${folder}a.test.js > cart > rounds`]: 'failed',
  [`${folder}a.test.js > cart > later`]: 'skipped',
  [`${folder}a.test.js > lazy`]: 'unloaded',
  [`${folder}b.test.js`]: 'unloaded',
});

// Each file is what the real runner printed, less its stack traces and long rules.
test.each(
  Object.entries({
    tap: NODE,
    spec: NODE,
    'spec-22': NODE,
    vitest: inFolder(''),
    jest: inFolder('j/'),
    pytest: {
      'test_a.py > TestCart > test_adds': 'passed',
      'test_a.py > TestCart > test_rounds': 'failed',
      'test_a.py > test_lazy[a - b]': 'unloaded',
      'test_b.py': 'unloaded',
    },
    cargo: {
      'src/lib.rs > inner': 'passed',
      'tests/cart.rs > adds': 'passed',
      'tests/cart.rs > rounds': 'failed',
      'tests/cart.rs > later': 'skipped',
    },
    go: {
      'shop/a > TestAdds': 'passed',
      'shop/a > TestRounds': 'failed',
      'shop/a > TestRounds > up': 'failed',
      'shop/b': 'unloaded',
    },
  }),
)('each test is read by name from the output of %s', (runner, expected) => {
  const output = fs.readFileSync(new URL(`output/${runner}.txt`, import.meta.url), 'utf8');
  expect(read(output)).toEqual(expected);
  expect(read(output.replaceAll('\n', '\x1b[0m\r\n'))).toEqual(expected);
});

test("unittest's results are read, and output that names no test gives none", () => {
  const output = 'test_a (t.Cart.test_a) ... ok\ntest_b (t.Cart.test_b) ... FAIL\n\nFAIL: test_b (t.Cart.test_b)\n';
  expect(read(output)).toEqual({ 't.Cart > test_a': 'passed', 't.Cart > test_b': 'failed' });
  expect(read('All 12 tests passed.\nok\n')).toEqual({});
});
