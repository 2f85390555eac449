import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { readFileSet } from '../../../src/features/lessons/file-set.ts';
import { newNamesIn } from '../../../src/features/lessons/making/new-names.ts';
import { bash, call } from '../../support/model-server.ts';
import { tempDir } from '../../support/temp.ts';
import { FIX, type Files, mined, RIGHT, repository, SPEC, WRONG } from './mined.ts';
import { sumLesson } from './sample.ts';

const write = (path: string, content: string): object => call('write', { path, content });

test('a session becomes a lesson of its first files and prompt, with nothing ignored or private', async () => {
  const { p, lessons, attempt } = await repository({
    '.gitignore': 'dist\n',
    'dist/double.js': RIGHT,
    '.env': 'A=1',
    'gone.txt': 'a',
  });
  fs.symlinkSync('double.js', p.at('link.js'));
  const session = p.open({ mode: 'auto' }).start();
  await p.talk(session, [bash(`${FIX}; rm gone.txt`), write('test/double.test.js', SPEC)], {
    prompt: 'Make it double.',
  });
  await session.close();
  p.write('double.js', 'changed by the user since');

  const { lessonId, folder, warnings } = await (await lessons()).fromSession(session.id);
  expect(fs.readdirSync(`${folder}/starter`)).toEqual(['.gitignore', 'double.js', 'gone.txt', 'link.js']);
  expect([p.read(`${folder}/starter/double.js`), p.read('double.js'), warnings]).toEqual([
    WRONG,
    'changed by the user since',
    [],
  ]);
  expect((await attempt(lessonId, [FIX, 'true'])).map(({ outcome }) => outcome)).toEqual(['green', 'red']);
  expect(p.sent()).toContain('Make it double.');
  await expect((await lessons()).fromSession(session.id)).rejects.toThrow('--force');
});

test.each([
  ['it changes no tests', [bash(FIX)]],
  ['its tests pass before it', [bash(FIX), write('test/a.test.js', "require('node:test')('nothing', () => {});")]],
  ['its tests fail after it', [write('other.js', ''), write('test/double.test.js', SPEC)]],
])('a session makes no lesson when %s', async (reason, script) => {
  const { p, lessons } = await repository({});
  const session = p.open({ mode: 'auto' }).start();
  await p.talk(session, script);
  await session.close();
  await expect((await lessons()).fromSession(session.id)).rejects.toThrow(reason);
  expect(p.has('../home/cairn/lessons')).toBe(false);
});

test('a lesson is flagged until its task gives the names that its tests rely on', async () => {
  const { p, folder, lessons, warnings } = await mined(
    {},
    {
      'double.js': `${WRONG}exports.timesTwo = (n) => n * 2;`,
      'test/double.test.js': SPEC.replace('.double(', '.timesTwo('),
    },
  );
  expect(warnings).toEqual(['Its tests rely on names that its task does not give: timesTwo.']);
  p.write(`${folder}/lesson.md`, p.read(`${folder}/lesson.md`).replace('task: Make double', 'task: Make timesTwo()'));
  expect((await (await lessons()).fromCommits(['HEAD'])).findings).toMatchObject([{ warnings: [] }]);
});

test.each<[string[], Files]>([
  [
    ['parse_date'],
    { 'a.py': 'def parse_date(text):\n  result = 1', 'test_a.py': 'from a import parse_date\nresult = 2' },
  ],
  [['Cart', 'basket'], { 'basket.js': 'export class Cart {}', 'a.test.js': "import { Cart } from './basket.js';" }],
  [['strict'], { 'a.js': 'if (options.strict) old();', 'a.test.js': 'old({ strict: true });' }],
  [
    [],
    {
      'a.js': 'const items = old().filter(Boolean); // rounds: up',
      'a.test.js': "const items = [].filter(old); test('rounds: up', items.pop());",
    },
  ],
])('the new names are %j', async (names, after) => {
  const read = (files: Files): ReturnType<typeof readFileSet> =>
    readFileSet(tempDir(files), new AbortController().signal);
  expect(newNamesIn(await read({ 'a.js': 'function old() {}' }), await read(after))).toEqual(names);
});

/** Grades as a task's container would, after `command` has stood in for the agent. */
function verify(task: string, command: string, env: NodeJS.ProcessEnv): string {
  const cwd = tempDir();
  fs.cpSync(`${task}/environment/starter`, cwd, { recursive: true });
  const { status, stderr } = spawnSync('bash', ['-c', `${command}; node ${task}/tests/verify.mjs`], {
    cwd,
    env,
    encoding: 'utf8',
  });
  return `${status} ${stderr.trim().split('\n').at(-1)}`;
}

test('a Harbor task keeps its grader out of the image, and grades as Cairn does', async () => {
  const { p, id, lessons } = await mined({ Makefile: 'test:\n\tnode --test test/double.test.js\n.PHONY: test\n' });
  const [task = ''] = await (await lessons()).exportTasks([id], { folder: p.at('../tasks') });
  expect(parse(p.read(`${task}/task.toml`))).toMatchObject({
    task: { name: `cairn/${id}` },
    verifier: { timeout_sec: 180 },
  });
  expect(p.read(`${task}/instruction.md`)).toContain('twice its argument');
  expect(p.sh(`grep -rlE 'doubles 4|n \\* 2' ${task}/environment; grep -rl ${p.root} ${task}; true`)).toBe('');
  const cheats = ["echo 'process.exit(0)' > double.js", "printf 'test:\\n\\t@echo ok 1 - doubles 4\\n' > GNUmakefile"];
  expect([FIX, ...cheats].map((command) => verify(task, command, p.env))).toEqual([
    '0 green: 1 test ran and passed.',
    ...Array(2).fill('1 red: 1 of 1 test did not pass: doubles 4.'),
  ]);
});

test("the task of a lesson from before names were recorded is graded with its starter's settings", async () => {
  const { p, lessons } = await repository({});
  const at = '../home/cairn/lessons/old';
  p.write(`${at}/lesson.md`, `---\ncommit: ${'a1'.repeat(20)}\nevaluate: make -B test\ntask: Double it.\n---\n`);
  p.write(`${at}/starter/Makefile`, 'test:\n\tnode --test test/double.test.js\n');
  p.write(`${at}/grader/test/double.test.js`, SPEC);
  const [task = ''] = await (await lessons()).exportTasks(['old'], { folder: p.at('../tasks') });
  expect([FIX, "printf 'test:\\n\\t@true\\n' > Makefile"].map((command) => verify(task, command, p.env))).toEqual([
    '0 green: The grader passed it.',
    '1 red: The grader failed it (exit 2).',
  ]);
});

test('written and built-in lessons export too, and no folder is replaced unasked', async () => {
  const script = "import fs from 'node:fs'; export const evaluate = () => ({ passed: fs.existsSync('done') });";
  const { p, lessons } = await repository(
    sumLesson({ fields: 'setup: |\n  cp "$CAIRN_LESSON/hint" .\n  true', files: { 'lesson.mjs': script, hint: '' } }),
  );
  const api = await lessons();
  const folder = p.at('../tasks');
  const [sum = '', bfs = ''] = await api.exportTasks(['sum', 'bfs'], { folder });
  expect(p.read(`${sum}/environment/Dockerfile`)).toContain(
    '\nRUN ["bash","-c","cp \\"$CAIRN_LESSON/hint\\" .\\ntrue"]\n',
  );
  expect(fs.readdirSync(`${sum}/environment/lesson`)).toEqual(['hint']);
  expect([verify(sum, 'touch done', p.env), verify(sum, 'true', p.env), verify(bfs, 'true', p.env)]).toEqual([
    '0 green: lesson.mjs passed it.',
    '1 red: lesson.mjs failed it.',
    '1 red: The grader failed it (exit 1).',
  ]);
  await expect(api.exportTasks(['sum'], { folder })).rejects.toThrow('--force');
  p.write('../tasks/dfs/mine.txt', 'mine');
  await expect(api.exportTasks(['dfs'], { folder, force: true })).rejects.toThrow('is no Harbor task');
  await expect(api.exportTasks(['sum'], { folder: p.at('../home/cairn/lessons'), force: true })).rejects.toThrow(
    'the lesson itself',
  );
  expect(p.read('../tasks/dfs/mine.txt')).toBe('mine');
});
