import fs from 'node:fs';
import { expect, test } from 'vitest';
import { sumLesson } from '../features/lessons/sample.ts';
import { bash, edit } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';
import { canSandbox } from '../support/sandbox.ts';
import { tempDir } from '../support/temp.ts';

test('a lesson goes from its task to a training file', async () => {
  const p = await project({ files: sumLesson() });
  p.model.script = [edit('answer.txt', '0', '42'), 'Solved.'];
  await p.ok(['--lesson', 'sum', '--yes', '-p']);
  expect(await p.ok(['-c', '-p', '/evaluate'])).toContain('sum is green');
  const { out, err } = await p.run(['export', '--lesson', 'sum', '--format', 'sft', '--out', 'data/train.jsonl']);
  expect([out, err]).toEqual(['', 'Exported 1 session (1 green) to data/train.jsonl.\n']);
  expect(JSON.parse(p.read('data/train.jsonl')).messages[1].content).toBe('Make answer.txt hold 42.');
});

test('a batch run needs consent, ends with a table, and can be resumed after Ctrl+C', async () => {
  const p = await project({ files: sumLesson() });
  const args = ['lessons', 'run', 'sum', '-m', 'chat/idle', '-m', 'chat/able', '--jobs', '1'];
  expect(await p.run(args)).toMatchObject({ code: 2, err: expect.stringContaining('--sandbox') });
  p.model.script = ['No.', { hang: true }, edit('answer.txt', '0', '42')];
  const child = p.start([...args, '--yes']);
  await expect.poll(() => p.model.requests.length).toBe(2);
  child.kill('SIGINT');
  expect((await child.exited).code).toBe(130);
  expect(await p.ok([...args, '--yes'])).toMatch(
    /pass@1.*\nchat\/able +█{10} 100% +21–100 +1\/1.*\nchat\/idle +░{10} +0% +0–79 +0\/1/,
  );
  expect(p.model.requests).toHaveLength(4);
});

test('under --sandbox neither setup nor the grader can write outside, and stdout is one array', async (context) => {
  if (!canSandbox()) context.skip('the sandbox cannot start here');
  const fields = 'setup: touch inside ~/by-setup; true\nevaluate: touch ~/by-grader; echo noise; test -f inside';
  const p = await project({ files: sumLesson({ fields }) });
  // The temporary folder is writable, so the home must lie outside it.
  p.env.TMPDIR = tempDir();
  expect(await p.json('lessons', 'run', 'sum', '--sandbox')).toMatchObject([{ lessonId: 'sum', outcome: 'green' }]);
  expect(fs.readdirSync(p.home).filter((name) => name.startsWith('by-'))).toEqual([]);
});

test('only a commit whose tests fail before it and pass after it becomes a lesson, with no trace of the answer', async () => {
  const files = { 'price.txt': '1\n', 'tests/old.sh': 'exit 1', '.gitattributes': 'tests export-ignore\n' };
  const p = await project({ files, git: true });
  const change = (message, changed) => {
    for (const [name, body] of Object.entries(changed)) p.write(name, body);
    p.commit(message);
  };
  p.sh('rm tests/old.sh');
  change('Raise the price: now\n\n---\nIt was too low.', {
    'price.txt': 'answer-77\n',
    'tests/price.sh': 'grep -q 77 price.txt || not-written-yet',
  });
  change('Code alone', { 'other.txt': 'a' });
  change('Tests and prose', { 'tests/more.sh': 'true', 'README.md': 'a' });
  change('Passes anyway', { 'other.txt': 'b', 'tests/more.sh': 'true; true' });
  change('Fails anyway', { 'other.txt': 'c', 'tests/more.sh': 'false' });
  const gitState = () => p.sh('find .git -type f -exec cksum {} + | sort; git --no-optional-locks status --porcelain');
  const before = gitState();

  const intoFile = await p.run(['lessons', 'from-commit', 'HEAD', '--out', p.settingsFile]);
  expect([intoFile.code, intoFile.err]).toEqual([2, expect.stringContaining('is not a folder')]);
  const findings = await p.json('lessons', 'from-commit', 'HEAD~5..HEAD', '--setup', 'touch installed');
  expect(findings.map(({ reason }) => reason)).toEqual([
    null,
    'it changes no tests',
    'it changes no code',
    'its tests pass before it',
    'its tests fail after it',
  ]);
  expect(gitState()).toBe(before);

  p.model.script = [bash('ls -A; grep -r 77 .; git log --all -p'), edit('price.txt', '1', '77'), 'Done.'];
  expect(await p.json('lessons', 'run', 'shop-*', '--yes')).toMatchObject([
    { lessonId: findings[0].lessonId, outcome: 'green' },
  ]);
  const [first, second] = p.model.requests;
  expect(first.raw).toContain(JSON.stringify('Raise the price: now\n\n---\nIt was too low.'));
  expect(second.raw).toContain('installed');
  expect(second.raw).not.toMatch(/answer-77|grep -q 77/);
});

test("a report holds each attempt's diff and grader output as text, with no key, and can be had again", async () => {
  const p = await project({ files: sumLesson({ fields: 'evaluate: echo "it holds $(cat answer.txt)"; sh grade.sh' }) });
  const args = ['lessons', 'run', 'sum', '--yes', '-m', 'chat/able', '-m', 'chat/rude', '--jobs', '1'];
  expect(await p.run([...args, '--report', 'report.pdf'])).toMatchObject({
    code: 2,
    err: expect.stringContaining('.md or .html'),
  });
  const priced = (reply: object): object => ({ ...reply, usage: { cost: 0.02 } });
  const rude = bash('echo "<img src=x> $TEST_KEY" > answer.txt');
  p.model.script = [priced(edit('answer.txt', '0', '42')), 'Done.', priced(rude), 'Done.'];
  const [, red] = await p.json(...args, '--report', 'out/report.html');
  expect(red.feedback).toContain('it holds <img src=x>');
  await p.ok([...args, '--continue', '--report', 'out/report.md']);
  expect(p.model.requests).toHaveLength(4);
  const [page, markdown] = [p.read('out/report.html'), p.read('out/report.md')];
  for (const text of ['+42', 'it holds 42', 'chat/able: 100% (21% to 100%) at $0.02'])
    for (const report of [page, markdown]) expect(report).toContain(text);
  expect([page.includes('it holds &lt;img src=x&gt;'), page.includes('<img'), (page + markdown).includes(KEY)]).toEqual(
    [true, false, false],
  );
});

test('a run ends by naming a lesson that is easy to fool', async () => {
  const p = await project({ files: sumLesson({ fields: `commit: ${'a1'.repeat(20)}\nevaluate: sh grade.sh` }) });
  const { code, err } = await p.run(['lessons', 'run', 'sum', '--yes']);
  expect([code, err]).toEqual([0, expect.stringContaining('sum: It has no record of which tests must pass.')]);
});
