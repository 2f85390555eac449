import { expect, test } from 'vitest';
import { runsEveryTest } from '../../../src/features/checks/detect/test-command.ts';
import { doubtAbout } from '../../../src/features/checks/test-run.ts';
import { bash, call, write } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';

const double = (body: string): string => `exports.double = (n) => ${body};`;
const change = (body: string) => bash(`echo '${double(body)}' > double.js`);
const spec = (n: number, want: number, title = `doubles ${n}`): string =>
  `require('node:test')('${title}', () => require('node:assert').equal(require('../double.js').double(${n}), ${want}));`;
const makefile = (recipe: string): string => `.PHONY: test\ntest:\n\t@${recipe}\n`;

async function receiptAfter(files: object, script: object[], checks = {}) {
  const all = { Makefile: makefile('node --test'), 'double.js': double('n'), ...files };
  const p = await project({ git: true, settings: { checks }, files: all });
  p.sh('git config user.name test; git config user.email test@example.invalid');
  const turn = await p.talk(p.open({ mode: 'auto' }).start(), script);
  const last = turn.of('receipt').at(-1)?.checks ?? turn.of('checks').at(-1).results;
  return { ...last.at(-1), done: turn.done.reason };
}

test('a check that the model ran in another folder does not stand for the project’s', async () => {
  const files = { Makefile: 'build:\n\t@node --check double.js\n', 'web/Makefile': 'build:\n\t@true\n' };
  const result = await receiptAfter(files, [change('(('), bash('make build', { workdir: 'web' })]);
  expect(result).toMatchObject({ name: 'build', status: 'failed', done: 'checks' });
});

test('tests that pass in one folder do not replace those that failed in another', async () => {
  const files = { 'test/a.test.js': spec(1, 1), 'web/Makefile': makefile('true') };
  const script = [change('n * 2'), bash('make test'), bash('make test', { workdir: 'web' })];
  expect((await receiptAfter(files, script)).status).toBe('failed');
});

test('tests outside the workspace say nothing of it', async () => {
  const script = [change('n * 2'), bash('cd ../other && make test')];
  expect((await receiptAfter({ '../other/Makefile': makefile('true') }, script)).status).toBe('unrun');
});

test('tests that fail while the change is stashed are not held against it', async () => {
  const script = [change('n * 2'), bash('make test'), bash('git stash && make test; git stash pop')];
  expect((await receiptAfter({ 'test/a.test.js': spec(1, 2) }, script)).status).toBe('passed');
});

test('tests that passed on a file which the build then overwrote are stale', async () => {
  const Makefile = `build:\n\t@cp template double.js\n${makefile('node --test')}`;
  const files = { Makefile, template: double('n'), 'test/a.test.js': spec(1, 2) };
  expect((await receiptAfter(files, [change('n * 2'), bash('make test')])).status).toBe('stale');
});

test('a pass of some of the tests says which', async () => {
  const [files, some] = [{ 'test/a.test.js': spec(1, 2) }, bash('node --test test/a.test.js')];
  expect((await receiptAfter(files, [change('n * 2'), some])).reason).toBe('only those of node --test test/a.test.js');
  expect((await receiptAfter(files, [change('n * 2'), some, bash('make test')])).reason).toBeUndefined();
});

test.each([
  ['a pass of other tests', 'stale', [change('n + n'), bash('node --test test/b.test.js')]],
  ['a proof', 'stale', [write('test/c.test.js', spec(4, 8))]],
  ['a pass of the whole suite', 'passed', [change('n * 1'), bash('node --test')]],
])('after the whole suite failed, a change and %s leave the tests %s', async (_, status, script) => {
  const files = { 'test/a.test.js': spec(1, 1), 'test/b.test.js': spec(0, 0) };
  expect((await receiptAfter(files, [change('n * 2'), bash('make test'), ...script])).status).toBe(status);
});

test.each([
  ['finds no test', 'node --test', {}],
  ['is a placeholder', 'echo No tests yet', {}],
  ['swallows failures', 'node --test || true', { 'test/a.test.js': spec(1, 1) }],
])('a test check that %s is not called passed, whoever runs it', async (_, recipe, tests) => {
  const files = { Makefile: makefile(recipe), ...tests };
  const unknown = { status: 'unknown', done: 'finished' };
  expect(await receiptAfter(files, [change('n * 2'), call('validate', { checks: ['test'] })])).toMatchObject(unknown);
  const configured = { commands: ['make test'] };
  expect(await receiptAfter(files, [change('n * 2'), bash('make test')], configured)).not.toMatchObject({
    status: 'passed',
  });
});

test.each([
  ['ok 1 - locks after 3 failed logins', false],
  ['  ✓ stops at 2 failing', false],
  ['sync: 2 sent, 1 failed', false],
  ['test result: ok. 8 passed; 0 failed; 0 ignored', false],
  ['test result: FAILED. 8 passed; 1 failed; 0 ignored', true],
  ['Tests:       1 failed, 2 passed, 3 total', true],
  ['      Tests  1 failed | 2 passed (3)', true],
  ['===== 1 failed in 0.01s =====', true],
  ['10 failed, 2 passed in 0.01s', true],
  ['  2 passing (4ms)\n  1 failing', true],
])('the output %j shows a failure: %s', (output, expected) => {
  expect(doubtAbout(output, '/shop') !== undefined).toBe(expected);
});

test.each([
  ['npm test', true],
  ['npx vitest run --silent', true],
  ['python -m pytest -q tests/', true],
  ['go test ./...', true],
  ['cargo test --workspace', true],
  ['npm test -- cart', false],
  ['npm run test:unit', false],
  ['pytest -k cart', false],
  ['cargo test --lib', false],
  ['go test -run=Cart ./...', false],
  ['node --test --test-name-pattern=cart', false],
])('%j asks for every test: %s', (command, expected) => {
  expect(runsEveryTest(command.split(' '))).toBe(expected);
});
