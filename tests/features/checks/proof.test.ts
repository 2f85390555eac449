import { expect, test } from 'vitest';
import { ranNone } from '../../../src/features/checks/compare/ran-none.ts';
import { editedTests } from '../../../src/features/checks/proof/test-cases.ts';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const bash = (command: string) => ({ calls: [['bash', { command }]] });
const write = (path: string, content: string) =>
  bash(`mkdir -p "$(dirname ${path})"; cat > ${path} <<'EOF'\n${content}\nEOF`);
const double = (body: string): string => `exports.double = (n) => ${body};`;
const fix = write('double.js', double('n * 2'));
const spec = (n: number, want: number, from = '../double.js'): string =>
  `require('node:test')('doubles ${n}', () => require('node:assert').equal(require('${from}').double(${n}), ${want}));`;
const newTest = (text: string) => write('test/new.test.js', text);
const ONCE = "require('node:test')('once', () => require('fs').mkdirSync(process.env.HOME + '/once'));";
/** Runs the whole suite, and starts much faster than npm. */
const MAKEFILE = '.PHONY: test\ntest:\n\t@node --test\n';

async function shop(files = {}, checks = {}, mode = 'auto') {
  const p = await project({ settings: { checks }, files: { Makefile: MAKEFILE, 'double.js': double('n'), ...files } });
  const chat = p.open({ mode }).start();
  const say = async (...script) => {
    const turn = await p.talk(chat, script);
    return { ...turn, proof: turn.of('proof').at(-1), receipt: turn.of('receipt').at(-1) };
  };
  return { p, chat, say };
}

test('only the changed tests are run, and a proof leaves the workspace as it was', async () => {
  const other = "require('fs').writeFileSync(process.env.HOME + '/ran', '');";
  const { p, say } = await shop({ 'package.json': { scripts: { test: 'node --test' } }, 'test/other.test.js': other });
  const { proof } = await say(fix, newTest(`require('fs').writeFileSync('litter', '');\n${spec(4, 8)}`));
  expect(proof).toEqual({ type: 'proof', verdict: 'proved', count: 1, tests: ['test/new.test.js'] });
  expect([p.has('../home/ran'), p.has('litter'), p.read('double.js')]).toEqual([false, false, `${double('n * 2')}\n`]);
});

test('tests that pass both ways are told to the model once, and do not fail the turn', async () => {
  const { p, say } = await shop();
  const { proof, done } = await say(fix, newTest(spec(0, 0)));
  expect([proof.verdict, done.reason, p.sent().split('do not test them').length - 1]).toEqual([
    'unproved',
    'finished',
    1,
  ]);
});

test('failing tests go back to the model, and stay due until a later turn fixes the code', async () => {
  const { p, say } = await shop();
  const { proof, done } = await say(fix, newTest(spec(4, 12)));
  expect([proof.verdict, done.reason, p.sent().includes('✗ doubles 4')]).toEqual(['failing', 'checks', true]);
  expect((await say(write('double.js', double('n * 3')))).proof.verdict).toBe('proved');
});

test.each([
  ['weak', 'that only finds a new module', {}, [write('half.js', double('n * 2')), newTest(spec(4, 8, '../half.js'))]],
  [
    'unproved',
    'beside an old one that the change fixes',
    { 'test/old.test.js': spec(4, 8) },
    [fix, newTest(spec(0, 0))],
  ],
  ['proved', 'beside an old one that still fails', { 'test/old.test.js': spec(1, 7) }, [fix, newTest(spec(4, 8))]],
  ['unknown', 'that is skipped', {}, [fix, newTest(spec(4, 8).replace("('doubles", ".skip('doubles"))]],
  [
    'unknown',
    'that the suite never runs',
    { Makefile: 'check:\n\t@node --test a.test.js\n', 'a.test.js': spec(0, 0) },
    [fix, newTest(spec(4, 8))],
  ],
  [
    'unknown',
    'that needs a file beside the project',
    { '../near.js': double('n * 2') },
    [fix, newTest(spec(4, 8, '../../near.js'))],
  ],
  ['unknown', 'that make takes for up to date', { Makefile: 'test:\n\t@node --test\n' }, [fix, newTest(spec(4, 8))]],
  ['unproved', 'whose runner names none', { Makefile: 'check:\n\t@node test/new.test.js\n' }, [fix, newTest('')]],
  [
    'unknown',
    'that is built and never run',
    {
      Makefile: 'check:\n\t@test ! -f test/new.test.js || node half.js\n\t@node --test a.test.js\n',
      'a.test.js': spec(0, 0, './double.js'),
    },
    [write('half.js', double('n')), newTest(spec(4, 99, '../half.js'))],
  ],
  ['unknown', 'that passes only once', {}, [fix, newTest(ONCE)]],
  ['unknown', 'inside a source file', {}, [write('lib.rs', 'fn a() {}\n#[test]\nfn works() {}')]],
  [
    'proved',
    'of a build that is newer than the checkpoint',
    { Makefile: `build:\n\t@mkdir -p dist; cp double.js dist\n${MAKEFILE}`, '.gitignore': 'dist' },
    [fix, newTest(spec(4, 8, '../dist/double.js'))],
  ],
])('%s is the verdict on a test %s', async (verdict, _, files, script) => {
  const { proof, done } = await (await shop(files)).say(...script);
  expect([proof.verdict, done.reason]).toEqual([verdict, 'finished']);
  if (verdict === 'unknown') expect(proof.reason).toMatch(/skipped|nothing shows|not in a copy|live inside|flaky/);
});

test('a failing test fails the proof though only its folder marks it as one, and a helper is not run', async () => {
  const { say } = await shop({ 'package.json': { scripts: { test: 'node --test' } } });
  const { proof } = await say(fix, newTest(spec(4, 8)), write('test/edge.js', spec(5, 99)), write('test/db.js', ''));
  expect([proof.verdict, proof.tests.toSorted()]).toEqual(['failing', ['test/edge.js', 'test/new.test.js']]);
});

test('a coverage threshold that only the whole suite can reach does not fail the changed tests', async () => {
  const c8 = '"$@"; echo "ERROR: Coverage for lines (40%) does not meet global threshold (90%)"; exit 1';
  const { say } = await shop({ 'package.json': { scripts: { test: 'sh c8.sh node --test' } }, 'c8.sh': c8 });
  expect((await say(fix, newTest(spec(4, 8)))).proof.verdict).toBe('proved');
  expect((await say(write('more.js', ''), newTest(spec(4, 9)))).proof.verdict).toBe('failing');
});

test('a test of another file that the runner picks up as well proves nothing', async () => {
  const vitest = `echo ' ✓ test/new.test.js > zero'
grep -q '2' double.js && echo ' ✓ test/renew.test.js > old' || { echo ' × test/renew.test.js > old'; exit 1; }`;
  const { say } = await shop({ 'package.json': { scripts: { test: 'sh ./vitest run' } }, vitest });
  expect((await say(fix, newTest(spec(0, 0)))).proof.verdict).toBe('unproved');
});

test('tests that pass on what was built before the change are judged on a new build', async () => {
  const files = {
    Makefile: `build:\n\t@mkdir -p dist; cp double.js dist\n${MAKEFILE}`,
    '.gitignore': 'dist',
    'dist/double.js': double('n'),
  };
  const { say } = await shop(files, { commands: ['true'], prove: true });
  const { proof } = await say(fix, newTest(spec(4, 4, '../dist/double.js')));
  expect([proof.verdict, proof.reason]).toEqual(['unknown', expect.stringContaining('built afresh')]);
});

test('a test program that was compiled again is not an edited test', () => {
  const program = (text: string) => ({ kind: 'file' as const, mode: 0o755, hash: text, read: () => Buffer.from(text) });
  expect(editedTests([{ path: 'test/run', before: program('\0a'), after: program('\0b') }])).toEqual([]);
});

test('a test that failed before, in a changed file, is not blamed on the change and not called passing', async () => {
  const { p, say } = await shop({ 'test/new.test.js': spec(0, 7) });
  const { proof, done } = await say(fix, newTest(`${spec(0, 7)}\n${spec(4, 8)}`));
  expect([proof.verdict, proof.old, done.reason, p.model.requests.length]).toEqual(['failing', true, 'checks', 3]);
});

test('a proof asks first, is off beside configured checks, and /prove covers the session', async () => {
  const touching = `require('fs').writeFileSync(process.env.HOME + '/ran', '');\n${spec(4, 8)}`;
  const create = (path: string, content: string) => ({ calls: [['write', { path, content }]] });
  const asking = await shop({}, {}, 'edits');
  const { proof } = await asking.say(create('a.js', ''), create('test/a.test.js', touching));
  expect([proof.verdict, asking.p.has('../home/ran')]).toEqual(['unknown', false]);

  const { chat, say } = await shop({}, { commands: ['true'] });
  await say(fix);
  expect((await say(write('more.js', ''), newTest(spec(4, 8)))).proof).toBeUndefined();
  expect(await slash(chat, '/prove', { interactive: false })).toMatchObject({
    failed: false,
    display: { text: expect.stringMatching(/^proved/) },
  });
});

test('the receipt says when the tests failed, are stale, or were never run', async () => {
  const { say } = await shop({ 'test/old.test.js': spec(4, 8) });
  const tests = async (...script) => (await say(...script)).receipt.checks.at(-1).status;
  expect(await tests(write('a.js', ''))).toBe('unrun');
  expect(await tests(write('b.js', ''), bash('make test | cat'))).toBe('failed');
  expect(await tests(bash('make test'), fix)).toBe('stale');
  expect(await tests(write('c.js', ''), bash('make test'))).toBe('passed');
  expect((await say(bash('rm test/old.test.js'))).receipt.editedTests).toEqual([
    { path: 'test/old.test.js', change: 'removed' },
  ]);
});

test.each([
  ['a.test.ts', "it('a', () => {\n  one();\n});", "it('a', () => {\n  two();\n});", ['a edited']],
  ['a.test.ts', "it('a', () => {\n  one();\n});", '\ufeffit("a", () => {\r\n\tone()\r\n})\r\nit("b", f)', []],
  [
    'a.test.ts',
    "describe('g', () => {\n  it('a', f);\n});",
    "describe.skip('g', () => {\n});",
    ['g skipped', 'a removed'],
  ],
  ['a.test.ts', "it('a', () => is('1,000'));", "it('a', () => is('1000'));", ['a edited']],
  ['a.test.ts', "it('a', f);", "it('a', f);\nit.only('b', f);", ['undefined skipped']],
  ['test_a.py', 'def test_a():\n  pass', '@pytest.mark.skip\ndef test_a():\n  pass', ['test_a skipped']],
  ['a_test.go', 'func TestA(t *T) {\n\tx()\n}', 'func TestA(t *T) {\n\tt.Skip()\n\tx()\n}', ['TestA skipped']],
  ['src/lib.rs', 'fn a() {}\n#[test]\nfn works() {}', 'fn b() {}', ['works removed']],
])('in %s, going from %j to %j gives %j', (path, before, after, expected) => {
  const file = (text: string) => ({ kind: 'file' as const, mode: 0o644, hash: text, read: () => Buffer.from(text) });
  const edits = editedTests([{ path, before: file(before), after: file(after) }]);
  expect(edits.map(({ name, change }) => `${name} ${change}`)).toEqual(expected);
});

test.each([
  ['running 0 tests\ntest result: ok. 0 passed; 0 failed; 88 filtered out', true],
  ['test result: ok. 8 passed; 0 failed\ntest result: ok. 0 passed; 0 failed', false],
  ['===== 1 skipped in 0.01s =====', true],
  ['1 passed, 1 skipped in 0.01s', false],
  ['Tests:       2 skipped, 2 total', true],
  ['ok 1 - a # SKIP\n# tests 1\n# pass 0', true],
  ['ok  \tshop\t0.1s [no tests to run]\n?   \tshop/a\t[no test files]', true],
  ['ok  \tshop\t0.1s\n?   \tshop/a\t[no test files]', false],
  ['Ran 0 tests in 0.000s\n\nOK', true],
  ['all good', false],
])('a run that prints %j has tested nothing: %s', (output, expected) => {
  expect(ranNone(output, '/shop')).toBe(expected);
});
