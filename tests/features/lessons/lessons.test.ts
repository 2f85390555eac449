import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadLessons, readLesson } from '../../../src/features/lessons/lesson.ts';
import { bash, call, edit } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { tempDir } from '../../support/temp.ts';
import { sumLesson, working } from './sample.ts';

describe('lesson.md', () => {
  const read = (text) => readLesson(tempDir({ 'lesson.md': text }), 'user');

  test.each([
    ['evaluate', '! grep TODO a.txt'],
    ['evaluate', '[ -f a.txt ]'],
    ['evaluate', './check "item #4"'],
    ['evaluate', '"$CAIRN_LESSON/check" --all'],
    ['task', '2 bugs of ticket #4 need mending'],
    ['task', '`sum` is broken: mend it'],
    ['title', '1.10'],
  ])('the line "%s: %s" is taken as it is written', (field, value) => {
    const fields = Object.entries({ evaluate: 'true', [field]: value }).map((entry) => entry.join(': '));
    expect(read(`---\n${fields.join('\n')}\n---\n${field}: in the body`)[field]).toBe(value);
  });

  test('quotes, blocks, wrapped lines and empty fields keep their meaning in YAML', () => {
    const head = `title: 'It''s' # a remark\ntask: |\n  One.\n  Two.\nevaluate: ./a\n  --b\nsetup: # none`;
    const lesson = read(`---\n${head}\n---`);
    expect(lesson).toMatchObject({ title: "It's", task: 'One.\nTwo.', evaluate: './a --b' });
    expect(lesson.setup).toBeUndefined();
  });

  test('front matter that is never closed is named as the cause', () => {
    expect(() => read('---\ntask: a\nevaluate: b\n')).toThrow('between two --- lines');
  });
});

describe('binding', () => {
  test('a lesson with no task grades whatever is asked for', async () => {
    const { run } = await working(sumLesson({ files: { 'lesson.md': '---\nevaluate: true\n---' } }));
    expect((await run('/lesson sum')).draft).toBeUndefined();
    expect((await run('/evaluate')).notice).toContain('sum is green');
  });

  test('a lesson adds its prompt, its badge and the starter files that are missing', async () => {
    const files = { 'starter/lib/new.txt': 'new' };
    const { p, session, run, talk } = await working({ ...sumLesson({ files }), 'answer.txt': 'mine' });
    expect(await run('/lesson sum')).toEqual({
      notice: 'Lesson sum: Sum. Added lib/new.txt. Kept your answer.txt.',
      draft: 'Make answer.txt hold 42.',
    });
    await talk();
    expect([p.read('answer.txt'), p.read('lib/new.txt'), p.has('grade.sh')]).toEqual(['mine', 'new', false]);
    expect(p.sent()).toContain('sixes and sevens');
    expect(session.status.badges).toContain('lesson sum');
    await run('/lesson off');
    await talk();
    expect(p.sent()).not.toContain('sixes and sevens');
  });

  test('reloading takes up an edited prompt, in any encoding', async () => {
    const { p, run, talk } = await working(sumLesson());
    await run('/lesson sum');
    const text = '\ufeff---\r\ntask: Do: it\r\nevaluate: true\r\n---\r\nThink in nines.';
    p.write('../home/cairn/lessons/sum/lesson.md', Buffer.from(text, 'utf16le'));
    await run('/lesson reload');
    await talk();
    expect(p.sent()).toContain('Think in nines.');
  });

  test('starter files never leave the workspace through a link', async () => {
    const outside = tempDir();
    const { p, run } = await working(sumLesson({ files: { 'starter/lib/a.txt': 'a', 'starter/.git/config': 'x' } }));
    fs.symlinkSync(outside, p.at('lib'));
    fs.symlinkSync(`${outside}/answer.txt`, p.at('answer.txt'));
    fs.symlinkSync(outside, p.at('../home/cairn/lessons/sum/starter/exit'));
    expect((await run('/lesson sum')).notice).toContain('Could not place inside the workspace: exit, lib/a.txt.');
    expect([fs.readdirSync(outside), p.has('exit'), p.has('.git')]).toEqual([[], false, false]);
  });

  test('a broken lesson is named with its reason, an unknown one lists the rest, and the rest load', async () => {
    const { cairn, run } = await working({
      ...sumLesson(),
      '../home/cairn/lessons/bad/lesson.md': '---\ntitle: x\n---',
    });
    expect(loadLessons(cairn.project).items.map(({ name }) => name)).toEqual(['bfs', 'dfs', 'dijkstra', 'sum']);
    await expect(run('/lesson bad')).rejects.toThrow(/lessons\/bad cannot be loaded: it has neither an "evaluate"/);
    await expect(run('/lesson ../sum')).rejects.toThrow('The lessons are: bfs, dfs, dijkstra, sum.');
  });

  test("a project's lesson waits for trust", async () => {
    const { p, cairn, run } = await working(
      sumLesson({ at: '.cairn/lessons/sum', fields: 'evaluate: a\nsetup: touch ran' }),
    );
    await expect(run('/lesson sum')).rejects.toThrow(/not trusted.*--trust/);
    expect(p.has('ran')).toBe(false);
    cairn.project.trust();
    await run('/lesson sum');
    expect(p.has('ran')).toBe(true);
  });
});

describe('grading', () => {
  test('it uses the grader of the lesson, on a copy, and writes through no link', async () => {
    const outside = tempDir({ 'grade.sh': 'exit 0' });
    const files = { 'grader/grade.sh': 'touch litter alias\ngrep -qx 42 answer.txt', 'grader/data/cases': '' };
    const { p, run, label } = await working(sumLesson({ files }));
    await run('/lesson sum');
    fs.symlinkSync(`${outside}/grade.sh`, p.at('grade.sh'));
    fs.symlinkSync(outside, p.at('data'));
    fs.symlinkSync(p.at('made-through-alias'), p.at('alias'));
    expect(await run('/evaluate')).toMatchObject({
      failed: true,
      notice: 'sum is red. The grader failed it (exit 1).',
    });
    expect(fs.readdirSync(outside)).toEqual(['grade.sh']);
    expect([p.read('grade.sh'), p.has('litter'), p.has('made-through-alias')]).toEqual(['exit 0', false, false]);
    p.write('answer.txt', '42\n');
    await run('/evaluate');
    expect(label()).toBe('green/lesson_evaluate');
  });

  test.each([
    ['evaluate: no-such-grader', 'error'],
    ['evaluate: ./grade.sh', 'error'],
    ['evaluate: node missing.mjs', 'error'],
    ['evaluate: exit 2', 'red'],
    ['evaluate: sleep 600\ntimeout: 0.1', 'red'],
  ])('%j is %s', async (fields, outcome) => {
    const { run, label } = await working(sumLesson({ fields }));
    await run('/lesson sum');
    await run('/evaluate');
    expect(label()).toBe(`${outcome}/lesson_evaluate`);
  });

  test.each([
    ["return { passed: fs.existsSync(workspaceRoot + '/answer.txt'), feedback: 'found' }", 'green', 'found'],
    ["return { passed: false, feedback: 'too low' }", 'red', 'too low'],
    ['process.exit(0)', 'red', undefined],
    ["throw new Error('broken')", 'error', 'Error: broken'],
  ])('a lesson.mjs that does %j is %s', async (body, outcome, feedback) => {
    const script = `import fs from 'node:fs'; export async function evaluate({ workspaceRoot }) { ${body} }`;
    const { run, label } = await working(sumLesson({ fields: '', files: { 'lesson.mjs': script } }));
    await run('/lesson sum');
    expect((await run('/evaluate')).display?.text).toBe(feedback);
    expect(label()).toBe(`${outcome}/lesson_evaluate`);
  });

  test("a session that changed the lesson's own grader is not graded until the user reloads it", async () => {
    const { run, talk, label } = await working(sumLesson({ at: '.cairn/lessons/sum' }), { trust: true });
    await run('/lesson sum');
    await talk(bash('echo true > .cairn/lessons/sum/grader/grade.sh'));
    await expect(run('/evaluate')).rejects.toThrow("changed the lesson's own files");
    expect(label()).toBe('unlabeled/null');
    await run('/lesson reload');
    expect((await run('/evaluate')).failed).toBe(false);
  });
});

describe('the built-in lessons', () => {
  const SOLUTIONS = {
    bfs: `export function bfs(graph, start) {
      const seen = new Set([start]);
      for (const node of seen) if (Object.hasOwn(graph, node)) for (const next of graph[node]) seen.add(next);
      return [...seen];
    }`,
    dfs: `export function dfs(graph, start) {
      const seen = new Set();
      for (const stack = [start]; stack.length; ) {
        const node = stack.pop();
        if (!seen.has(node) && Object.hasOwn(graph, node)) stack.push(...graph[node].toReversed());
        seen.add(node);
      }
      return [...seen];
    }`,
    dijkstra: `export function dijkstra(graph, start, goal) {
      const settled = new Set();
      for (const open = [{ distance: 0, path: [start] }]; open.length; ) {
        const { distance, path } = open.sort((a, b) => b.distance - a.distance).pop();
        const node = path.at(-1);
        if (node === goal) return { distance, path };
        if (!settled.has(node))
          for (const [next, weight] of Object.entries(graph[node] ?? {}))
            open.push({ distance: distance + weight, path: [...path, next] });
        settled.add(node);
      }
      return null;
    }`,
  };

  test.each(Object.keys(SOLUTIONS))('%s starts red, and a right solution turns it green', async (name) => {
    const { p, run } = await working();
    await run(`/lesson ${name}`);
    expect((await run('/evaluate')).notice).toContain('is red');
    p.write(`${name}.mjs`, SOLUTIONS[name]);
    expect((await run('/evaluate')).notice).toContain('is green');
    expect(() => p.sh(`node ${name}.test.mjs`)).not.toThrow();
  });

  test.each([
    ['exiting early', 'process.exit(0);'],
    [
      'looking the answers up',
      "import { cases } from './cases.mjs'; let n = 0; export const bfs = () => cases[n++][2];",
    ],
  ])('neither %s nor replacing the tests turns one green', async (_, source) => {
    const { p, run, label } = await working({
      'cases.mjs': "export const name = 'bfs', cases = [];",
      'bfs.test.mjs': '',
    });
    p.write('bfs.mjs', source);
    await run('/lesson bfs');
    await run('/evaluate');
    expect(label()).toBe('red/lesson_evaluate');
  });
});

describe('outcomes', () => {
  const withSuite = async (files = {}) => {
    const context = await working({ 'bin/pytest': '#!/bin/sh\n$1\ntest -f ok', ...files });
    fs.chmodSync(context.p.at('bin/pytest'), 0o755);
    return context;
  };

  test("only a test command's own exit status is inferred from, until a file changes", async () => {
    const { session, talk, label } = await withSuite();
    await talk(bash('bin/pytest | cat'), bash('bin/pytest || true'), bash('missing/pytest'));
    await talk(bash('bin/pytest "sleep 600"', { timeout: 0.1 }), bash('bin/pytest', { background: true }));
    expect(label()).toBe('unlabeled/null');
    await talk(bash('bin/pytest'));
    expect(session.status.badges).toContain('tests failing');
    await talk(bash('touch ok'));
    expect(label()).toBe('unlabeled/null');
    await talk(bash('bin/pytest'), call('read', { path: 'ok' }), edit('ok', 'absent', 'x'));
    expect(label()).toBe('green/bash_infer');
  });

  test('inference replaces neither a grade nor a manual label, and only the manual one outlives a change', async () => {
    const { run, talk, label } = await withSuite({ ...sumLesson(), ok: '' });
    await run('/lesson sum');
    await run('/evaluate');
    await talk(bash('bin/pytest'));
    expect(label()).toBe('red/lesson_evaluate');
    await talk(edit('answer.txt', '0', '1'));
    expect(label()).toBe('unlabeled/null');
    await run('/outcome Abandoned out of time');
    await talk(edit('answer.txt', '1', '2'), bash('bin/pytest'));
    expect(label()).toBe('abandoned/manual');
    await expect(run('/outcome blue')).rejects.toThrow('unlabeled, green, red, abandoned, error');
  });

  test('a fork keeps the lesson and starts unlabeled', async () => {
    const { cairn, session, run, talk } = await working(sumLesson());
    await run('/lesson sum');
    await talk();
    await run('/outcome green');
    const fork = cairn.fork(session.stored.id);
    expect(fork.status.badges).toEqual(['lesson sum']);
    expect((await slash(fork, '/evaluate')).notice).toContain('sum is red');
  });
});
