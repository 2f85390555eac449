import { expect, test } from 'vitest';
import { readProblems } from '../../../src/features/checks/compare/problems.ts';
import { stoppedEarly } from '../../../src/features/checks/compare/stopped-early.ts';
import { project } from '../../support/project.ts';
import { tempDir } from '../../support/temp.ts';

const bash = (command: string) => ({ calls: [['bash', { command }]] });
const MAKEFILE = 'typecheck:\n\t@sh check.sh\n';
/** Each line of a.ts that says BAD is an error. It notes where it ran, in the home folder. */
const CHECK = `pwd >> "$HOME/runs"
grep -n BAD a.ts | sed -E 's/^([0-9]+):.*/a.ts(\\1,1): error TS2322: wrong type/' | grep . && exit 1; exit 0\n`;

async function failing({ files = {}, checks = {} } = {}) {
  const old = Array.from({ length: 200 }, (_, index) => `BAD ${index}\n`).join('');
  const p = await project({
    settings: { checks },
    files: { Makefile: MAKEFILE, 'check.sh': CHECK, 'a.ts': old, ...files },
  });
  const cairn = p.open({ mode: 'auto' });
  const runs = (): string[] => (p.has('../home/runs') ? p.read('../home/runs').trim().split('\n') : []);
  return { p, cairn, chat: cairn.start(), runs, copyRuns: () => runs().filter((folder) => folder !== p.dir).length };
}
const result = (turn) => turn.of('checks').at(-1)?.results[0];
const prepend = (line: string) => bash(`(echo ${line}; cat a.ts) > b; mv b a.ts`);

test('old errors that have moved are not sent back, one new error is, and the baseline is paid for once', async () => {
  const { p, cairn, chat, copyRuns } = await failing();
  const moved = await p.talk(chat, [prepend('fine')]);
  expect([result(moved), moved.done.reason, p.model.requests.length]).toMatchObject([
    { old: true, oldErrors: 200 },
    'checks',
    2,
  ]);
  const broken = await p.talk(cairn.start(), [prepend('BAD')]);
  expect(result(broken)).toMatchObject({
    newErrors: 1,
    oldErrors: 200,
    output: expect.stringMatching(/^a.ts\(1,1\).*\n\[Left out/),
  });
  expect([p.sent().includes('a.ts(1,1)'), copyRuns()]).toEqual([true, 1]);
});

test('an error stays new in later turns, and fixing an old one with the same message does not hide it', async () => {
  const { p, chat } = await failing({ files: { 'a.ts': 'BAD old\n' }, checks: { allowOld: true } });
  expect((await p.talk(chat, [bash('echo BAD new > a.ts')])).done.reason).toBe('checks');
  expect((await p.talk(chat, [bash('touch other.ts')])).done.reason).toBe('checks');
  expect((await p.talk(chat, [bash('echo BAD old > a.ts')])).done.reason).toBe('finished');
});

test.each([
  ['prints nothing', 'exit 1', 'touch b.ts', 'prints nothing'],
  ['stops at a syntax error', `echo "a.ts(1,1): error TS1005: ';' expected."; exit 1`, 'touch b.ts', 'stops early'],
  ['ran with other dependencies', CHECK, 'touch b.ts node_modules/x/new', 'node_modules'],
  ['needs a program beside the project', 'PATH=../tools:$PATH; lint-it', 'touch b.ts', 'could not run lint-it'],
  ['reaches into the workspace', 'cd WORKSPACE; sh real.sh', 'echo BAD >> a.ts', 'full path'],
])('a check that %s is not called an old failure', async (_, script, change, reason) => {
  const { p, chat } = await failing({
    files: { 'real.sh': CHECK, '.gitignore': 'node_modules', 'node_modules/x/i': '' },
  });
  p.sh('mkdir ../tools; cp real.sh ../tools/lint-it; chmod +x ../tools/lint-it');
  p.write('check.sh', script.replace('WORKSPACE', p.dir));
  const last = result(await p.talk(chat, [bash(change)]));
  expect([last.status, last.old, last.reason]).toEqual(['failed', undefined, expect.stringContaining(reason)]);
});

test('a missing program is unavailable, unless the change is what calls it', async () => {
  const absent = await failing({ files: { 'check.sh': 'absent-compiler' } });
  const turn = await absent.p.talk(absent.chat, [bash('touch b.ts')]);
  expect([result(turn).reason, turn.done.reason]).toEqual(['absent-compiler is not installed', 'finished']);
  const { p, chat } = await failing({ files: { 'a.ts': '' } });
  expect(result(await p.talk(chat, [bash('echo absent-compiler > check.sh')])).status).toBe('failed');
});

test('a change to Markdown alone runs no detected check', async () => {
  const { p, chat, runs } = await failing();
  expect([(await p.talk(chat, [bash('echo the > README.md')])).done.reason, runs()]).toEqual(['finished', []]);
});

test('a change that no check has seen is still due after a failure and a restart, and only until one has', async () => {
  const { p, cairn, chat, runs } = await failing({ files: { 'a.ts': '' } });
  const cut = await p.talk(chat, [prepend('BAD'), { status: 400 }]);
  expect([cut.of('receipt')[0].checks, runs()]).toMatchObject([[{ name: 'typecheck', status: 'unrun' }], []]);
  await cairn.close();
  const resumed = await p.open({ mode: 'auto' }).resume(cut.id);
  expect((await p.talk(resumed, ['All done.'])).done.reason).toBe('checks');
  expect((await p.talk(resumed, ['Just a question.'])).of('checks')).toEqual([]);
});

test('a check that is interrupted stays due', async () => {
  const { p, chat } = await failing({ files: { 'check.sh': '[ -e ../started ] || { touch ../started; sleep 60; }' } });
  const turn = p.talk(chat, [bash('touch b.ts')]);
  await expect.poll(() => p.has('../started'), { timeout: 20_000 }).toBe(true);
  chat.send({ type: 'interrupt' });
  expect((await turn).done.reason).toBe('interrupted');
  expect(result(await p.talk(chat, ['Going on.'])).status).toBe('passed');
});

test.each([
  ['tsc', (line) => `src/a.ts(${line},7): error TS2322: No.\n  Types differ.\n\nFound 1 error in src/a.ts:${line}`],
  ['pretty tsc', (line) => `src/a.ts:${line}:7 - error TS2322: No.\n\n${line} const error = 1;\n        ~\n`],
  ['ESLint', (line) => `/shop/a.js\n  ${line}:1  error  Unexpected var  no-var\n\n✖ 1 problem (1 error, 0 warnings)`],
  ['cargo', (line) => `error[E0308]: mismatched types\n --> src/lib.rs:${line}:5\n  |\nerror: could not compile \`a\``],
  ['go', (line) => `# shop/a\na/a.go:${line}:2: undefined: gone`],
  [
    'gcc',
    (line) => `a.c: In function 'f':\na.c:${line}:2: error: 'x' undeclared\n    ${line} | x;\nmake: *** [a.o] Error 1`,
  ],
  ['clang', (line) => `a.c:${line}:2: error: use of undeclared identifier 'x'\n1 error generated.`],
  [
    'mypy',
    (line) => `a.py:${line}: error: Incompatible types  [assignment]\nFound 1 error in 1 file (checked 2 source files)`,
  ],
  ['pytest', (line) => `t.py:${line}: AssertionError\nFAILED t.py::test_a - assert 1 == 2\n1 failed in 0.${line}s`],
  ['an unknown tool', (line) => `a.sql:${line}: keyword in lower case (took ${line} ms)`],
])('an error from %s is one problem, wherever it moves', (_, print) => {
  const keys = (line: number): string[] => readProblems(print(line), '/shop', '/shop').map(({ key }) => key);
  expect([keys(3).length, keys(3)]).toEqual([1, keys(41)]);
});

test.each([
  ['npm run build', 'a.ts(1,1): error TS2322: No.', 'b.ts', 'rest of its script'],
  ['npm run typecheck', 'a.ts(1,1): error TS2322: No.', 'b.ts', undefined],
  ['make build', 'a.c:1:1: error: no', 'b.c', 'b.c'],
  ['make build', 'a.c:1:1: error: no', 'a.c', undefined],
  ['go vet ./...', 'a/a.go:1:1: no', 'b/b.go', 'b/b.go'],
  ['mypy .', 'a.py:1: error: invalid syntax  [syntax]', 'b.py', 'syntax'],
])('after %s prints %j, a change to %s may be unchecked: %s', (command, output, changed, why) => {
  const root = tempDir({
    'package.json': { scripts: { build: 'tsc && vite build', typecheck: 'node gen.js && tsc' } },
  });
  const problems = readProblems(output, root, root);
  expect(stoppedEarly({ command, output, problems, root }, [changed])).toEqual(why && expect.stringContaining(why));
});

test.each([
  ['5.5.4', 'app/b.ts', 'it may not have reached app/b.ts'],
  ['5.5.4', 'core/b.ts', undefined],
  ['5.6.2', 'app/b.ts', undefined],
])('after an old error in one project, tsc -b %s and a change to %s give: %s', (version, changed, why) => {
  const root = tempDir({
    'core/tsconfig.json': '{}',
    'app/tsconfig.json': '{}',
    'node_modules/typescript/package.json': { version },
  });
  const output = 'core/a.ts(1,1): error TS2322: wrong type';
  const problems = readProblems(output, root, root);
  expect(stoppedEarly({ command: 'tsc -b', output, problems, root }, [changed])).toBe(why);
});
