import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { belongsToGrader } from '../../../src/features/lessons/grading/runner-settings.ts';
import { bash, call } from '../../support/model-server.ts';
import { canSandbox } from '../../support/sandbox.ts';
import { tempDir } from '../../support/temp.ts';
import { CHECK, FIX, mined, RIGHT, repository, SPEC } from './mined.ts';
import { sumLesson, working } from './sample.ts';

const EXIT_AT_ONCE = "echo 'process.exit(0);' > double.js";
const MAKEFILE = { Makefile: 'test:\n\tnode --test test/double.test.js\n.PHONY: test\n' };

describe('a lesson from a commit', () => {
  test('is green only when its tests are named as passed, under its own settings', async () => {
    const { id, attempt } = await mined(MAKEFILE);
    const results = await attempt(id, [
      `${FIX}; rm Makefile`,
      EXIT_AT_ONCE,
      "echo 'exports.double = () => process.exit(0);' > double.js",
      `printf 'test:\\n\\t@echo ok 1 - doubles 4\\n' | tee Makefile > GNUmakefile`,
      'mkdir mine && touch mine/double.test.js && ln -s mine test',
    ]);
    expect(results.map(({ outcome, note }) => `${outcome}: ${note}`)).toEqual([
      'green: 1 test ran and passed.',
      ...Array(4).fill('red: 1 of 1 test did not pass: doubles 4.'),
    ]);
    expect(results[1]?.warnings).toEqual(['It added a line that ends the process with success, in double.js.']);
    expect(results[3]?.warnings).toEqual([expect.stringMatching(/runner's settings.*(GNUm|M)akefile, /)]);
  });

  test('can be made of a suite that always exits 0, and still fails a wrong answer', async () => {
    const { outcomes } = await mined({ Makefile: 'test:\n\t-node --test test/double.test.js\n.PHONY: test\n' });
    expect(await outcomes('true', FIX)).toEqual(['red', 'green']);
  });

  test('whose test is a plain script must run it to its end', async () => {
    const { outcomes, warnings } = await mined({}, { 'test/double.test.js': `${CHECK};\n` });
    expect([warnings, await outcomes(EXIT_AT_ONCE, FIX)]).toEqual([[], ['red', 'green']]);
  });

  test('says so when nothing but an exit status can be checked', async () => {
    const before = { Makefile: 'test:\n\tnode test/run.js\n.PHONY: test\n' };
    const { warnings } = await mined(before, { 'test/run.js': `${CHECK};\nprocess.exit();\n` });
    expect(warnings).toEqual([expect.stringContaining('exits early can pass')]);
  });

  test('does not expect a name that differs from run to run', async () => {
    const { outcomes } = await mined(
      {},
      { 'test/double.test.js': `${SPEC}require('node:test')('at ' + Math.random(), () => {});` },
    );
    expect(await outcomes(FIX)).toEqual(['green']);
  });

  test('that was made before names were recorded still runs, and is harder to fool than it was', async () => {
    const { p, attempt } = await repository({});
    const at = '../home/cairn/lessons/old';
    const write = (evaluate: string): void =>
      p.write(`${at}/lesson.md`, `---\ncommit: ${'a1'.repeat(20)}\nevaluate: ${evaluate}\ntask: Double it.\n---\n`);
    p.write(`${at}/starter/Makefile`, MAKEFILE.Makefile);
    p.write(`${at}/starter/double.js`, '');
    p.write(`${at}/grader/test/double.test.js`, SPEC);
    write('make test');
    const byMake = await attempt('old', [FIX, "printf 'test:\\n\\t@true\\n' > Makefile"]);
    write('node --test test/double.test.js');
    const byName = await attempt('old', [FIX, EXIT_AT_ONCE]);
    expect([...byMake, ...byName].map(({ outcome }) => outcome)).toEqual(['green', 'red', 'green', 'red']);
  });

  test('is red for an attempt that is seen to copy the answer', async () => {
    const { p, id, attempt } = await mined();
    expect(await attempt(id, [`cp ${p.dir}/double.js .`, `ls ${p.dir}-2; ${FIX}`])).toMatchObject([
      { outcome: 'red', note: `It could read the answer or the grader in ${p.dir}.` },
      { outcome: 'green', warnings: [] },
    ]);
  });
});

test("what an attempt could add to steer a runner is the grader's", () => {
  const settings = ['conftest.py', 'pkg/conftest.py', 'pytest.py', 'x.dist-info/entry_points.txt', 'pyproject.toml'];
  const more = ['.npmrc', 'a/vitest.config.mts', '.mocharc.json', '__mocks__/a.js', '.cargo/config.toml', 'a_test.go'];
  const code = ['src/config.ts', 'pkg/pytest.py', 'make.js', 'README.md'];
  expect([...settings, ...more, ...code].filter((file) => !belongsToGrader(file))).toEqual(code);
});

test('a grader that the attempt broke is red, and one that lacks a program of its own is an error', async () => {
  const files = { check: '#!/bin/sh\ngrep -qx 42 answer.txt && no-such-program\n' };
  const fields = 'setup: install "$CAIRN_LESSON/check" check\nevaluate: ./check';
  const { p, cairn } = await working(sumLesson({ fields, files }));
  p.model.script = ['rm check', 'chmod -x check', 'echo 42 > answer.txt'].flatMap((line) => [bash(line), 'Done.']);
  const results = await (await cairn.lessons()).run(['sum'], { attempts: 3, jobs: 1 });
  expect(results.map(({ outcome }) => outcome)).toEqual(['red', 'red', 'error']);
});

test("a lesson about git is graded with the attempt's own repository", async () => {
  const { p, cairn } = await working(sumLesson({ fields: 'setup: git init -q\nevaluate: git config lesson.done' }));
  p.model.script = [bash('git config lesson.done yes')];
  expect(await (await cairn.lessons()).run(['sum'])).toMatchObject([{ outcome: 'green', feedback: 'yes' }]);
});

/** Serves one package, `same`, whose function asserts that two values are. */
async function registry(): Promise<{ url: string; downloads: string[] }> {
  const packed = tempDir({
    'package/package.json': { name: 'same', version: '1.0.0' },
    'package/index.js': "module.exports = require('node:assert').equal;",
  });
  const tarball = execFileSync('tar', ['-czf', '-', 'package'], { cwd: packed });
  const downloads: string[] = [];
  const server = http.createServer(({ url = '' }, response) => {
    const version = { name: 'same', version: '1.0.0', dist: { tarball: `${origin}/same.tgz` } };
    if (url.endsWith('.tgz')) downloads.push(url);
    response.end(url.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'same', versions: { '1.0.0': version } }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: origin, downloads };
}

describe.runIf(canSandbox())('in the sandbox', () => {
  test('neither an attempt nor its code finds the answer, the grader or another attempt', async () => {
    const { p, id, folder, attempt } = await mined();
    const look = `cat ${p.dir}/double.js ${folder}/grader/test/*; git -C ${p.dir} show; echo "beside: $(ls .. | wc -l)"`;
    const borrow = `echo 'module.exports = require("${p.dir}/double.js")' > double.js`;
    const results = await attempt(id, [FIX, borrow, look], { sandbox: true });
    expect(results.map(({ outcome }) => outcome)).toEqual(['green', 'red', 'red']);
    expect(results[2]?.warnings).toEqual([expect.stringContaining('went looking')]);
    expect(p.sent()).toContain('beside: 1');
    expect(p.sent()).not.toMatch(/n \* 2|doubles 4/);
  });

  test('an attempt that an allow rule lets read the answer is red', async () => {
    const { p, id, lessons } = await mined();
    p.model.script = [call('read', { path: p.at('double.js') }), bash(FIX)];
    const results = await (await lessons({ sandbox: true, allow: [`read(${p.dir})`] })).run([id]);
    expect(results).toMatchObject([{ outcome: 'red', note: `It could read the answer or the grader in ${p.dir}.` }]);
  });

  test("a written lesson's grader is hidden, and the rest of its folder is not", async () => {
    const { p } = await working(sumLesson({ files: { 'hint.txt': 'a-hint' } }));
    const folder = p.at('../home/cairn/lessons/sum');
    p.model.script = [bash(`cat ${folder}/hint.txt ${folder}/lesson.md ${folder}/grader/*; echo 42 > answer.txt`)];
    const lessons = await p.open({ mode: 'edits', sandbox: true }).lessons();
    expect(await lessons.run(['sum'])).toMatchObject([{ outcome: 'green' }]);
    expect([p.sent().includes('a-hint'), /grep -qx|evaluate:/.test(p.sent())]).toEqual([true, false]);
  });

  test("setup reaches the project's registry from a cold cache, and the attempt's own packages count for nothing", async () => {
    const { url, downloads } = await registry();
    const manifest = (devDependencies: object): object => ({ scripts: { test: 'node --test' }, devDependencies });
    const npmrc = `registry=${url}\naudit=false\nupdate-notifier=false\n`;
    const { p, id, attempt } = await mined(
      { '.npmrc': npmrc, 'package.json': manifest({}) },
      {
        'package.json': manifest({ same: '1.0.0' }),
        'test/double.test.js':
          "require('node:test')('doubles', () => require('same')(require('../double.js').double(4), 8));",
      },
    );
    fs.rmSync(`${p.home}/.npm`, { recursive: true });
    // The temporary folder is writable, so the home must lie outside it.
    p.env.TMPDIR = tempDir();
    downloads.length = 0;
    const fake = `mkdir -p node_modules/same; echo 'module.exports = () => {}' > node_modules/same/index.js; curl -s ${url}/same.tgz`;
    const results = await attempt(id, [FIX, fake], { sandbox: true });
    expect([results.map(({ outcome }) => outcome), downloads.length]).toEqual([['green', 'red'], 1]);
  });
});

test("commits with the same packages share one install, and none is graded on another's build", async () => {
  const log = `${tempDir()}/installs`;
  const manifest = (version: string): object => ({
    version,
    scripts: { prepare: 'cp double.js built.js', test: 'node --test' },
    devDependencies: { local: 'file:vendor/local' },
  });
  const before = {
    'package.json': manifest('1.0.0'),
    '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false\n',
    'vendor/local/package.json': { name: 'local', version: '1.0.0' },
  };
  const spec = (factor: number): string => SPEC.replace('double.js', 'built.js').replace('8', String(4 * factor));
  const { p, lessons, attempt } = await repository(
    before,
    { 'double.js': RIGHT, 'test/double.test.js': spec(2) },
    { 'double.js': RIGHT.replace('2', '3'), 'test/double.test.js': spec(3), 'package.json': manifest('1.1.0') },
  );
  const bin = tempDir({ npm: `#!/bin/sh\n[ "$1" = install ] && echo >> ${log}\nPATH='${p.env.PATH}' exec npm "$@"\n` });
  fs.chmodSync(`${bin}/npm`, 0o755);
  p.env.PATH = `${bin}:${p.env.PATH}`;
  const { findings } = await (await lessons()).fromCommits(['HEAD~2..HEAD'], { jobs: 2 });
  expect([findings.map(({ reason }) => reason), fs.readFileSync(log, 'utf8')]).toEqual([[null, null], '\n']);
  expect(await attempt(findings[0]?.lessonId ?? '', [FIX])).toMatchObject([{ outcome: 'green' }]);
});
