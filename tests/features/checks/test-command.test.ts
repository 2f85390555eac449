import { expect, test } from 'vitest';
import { isTestRun } from '../../../src/features/checks/detect/test-command.ts';

test.each([
  'npm test',
  'npm run test:unit -- a.test.ts',
  'cd x && npm test 2>&1',
  '(cd x && CI=1 pnpm vitest run) > log',
  'npx vitest run',
  './node_modules/.bin/jest',
  'uv run python3 -m pytest -q',
  'time timeout 60 cargo test',
  'go test ./... && make test',
  'node --test a.test.mjs\n',
])('the exit status of %j is that of the tests', async (command) => {
  expect(await isTestRun(command)).toBe(true);
});

test.each([
  'npm test | tail',
  'npm test || true',
  'npm test; echo done',
  'npm test\necho done',
  'npm test &',
  '! npm test',
  'npm ci && npm test',
  'npm test && git push',
  'echo npm test',
  'echo $(npm test)',
  'pytest --version',
  'cargo test --no-run',
  'npm run testify',
  'test -f a',
  'cd x',
  'npm test "',
  '',
])('the exit status of %j says nothing certain about the tests', async (command) => {
  expect(await isTestRun(command)).toBe(false);
});
