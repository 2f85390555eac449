import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { build } from 'esbuild';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { KEY, project } from '../support/project.ts';
import { canSandbox } from '../support/sandbox.ts';
import { slash } from '../support/slash.ts';
import { tempDir } from '../support/temp.ts';

const bash = (command, more = {}) => ({ calls: [['bash', { command, ...more }]] });
const available = canSandbox();

/** The temporary folder is writable, so the project and the home lie outside it. */
async function sandboxed({ sandbox = true, settings = {}, run = {}, ...rest } = {}) {
  const p = await project({ settings: { sandbox, ...settings }, ...rest });
  p.env.TMPDIR = tempDir();
  const cairn = p.open({ mode: 'edits', attended: true, ...run });
  const chat = cairn.start();
  const sh = (command, { workspace } = chat) => workspace.run(command, { signal: new AbortController().signal });
  return { p, cairn, chat, sh };
}

async function loopbackServer() {
  const server = http.createServer((_, response) => response.end(`visit ${++server.visits}`));
  onTestFinished(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(server, { visits: 0, host: `127.0.0.1:${server.address().port}` });
}

test.runIf(process.platform === 'linux')('without its programs the sandbox names them, and nothing runs', async () => {
  const p = await project();
  p.env.PATH = tempDir();
  const { code, err } = await p.run(['--sandbox', '--yes', '-p', 'go']);
  expect([code, err, p.model.requests]).toEqual([1, expect.stringContaining('bubblewrap and socat'), []]);
  const { results } = await p.talk(p.open({ sandbox: true, mode: 'auto' }).start(), [bash('echo > made')]);
  expect([results[0].text, p.has('made')]).toEqual([expect.stringContaining('bubblewrap'), false]);
});

describe.runIf(available)('in the sandbox', () => {
  test('a command writes only in the workspace, added and listed folders and TMPDIR', async () => {
    const [added, listed] = [tempDir(), tempDir()];
    const { p, sh } = await sandboxed({ sandbox: { writable: [listed] }, run: { addDirs: [added] } });
    const outcome = await sh(`touch a ${added}/a ${listed}/a $TMPDIR/a ~/a`);
    const places = [p.dir, added, listed, p.env.TMPDIR, p.home];
    expect(places.map((place) => p.has(`${place}/a`))).toEqual([true, true, true, true, false]);
    expect([outcome.blocked, fs.readdirSync(p.dir), fs.readdirSync(added)]).toEqual([true, ['a'], ['a']]);
  });

  test('git can commit, but what would run later cannot be changed, and no stray file shows', async () => {
    const { p, sh } = await sandboxed({ git: true, files: { 'sub/.cairn/config.json': '{}' } });
    const config = p.read('.git/config');
    const guarded = ['.git/hooks/pre-commit', '.cairn/config.json', '.mcp.json', 'sub/.cairn/new'];
    await sh(`mkdir -p .cairn; for f in ${guarded.join(' ')} .git/config; do echo x >> $f; done; mv .git moved`);
    expect([guarded.filter(p.has), p.read('.git/config')]).toEqual([[], config]);
    const commit = await sh('touch a && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm a');
    expect([commit.output, p.sh('git show --name-only --format=')]).toEqual(['', 'a\n']);
    expect(fs.readdirSync(p.dir).sort()).toEqual(['.git', 'a', 'sub']);
  });

  test('keys are out of reach, in files and in the environment', async () => {
    const { p, cairn, sh } = await sandboxed();
    p.write(`${p.home}/.ssh/id`, 'private-half');
    p.write(`${p.home}/notes`, 'plain-notes');
    cairn.saveKey('openai', 'saved-key-0123456789');
    const { output } = await sh(`cat ~/notes ~/.ssh/id ${cairn.paths.keysFile}; env`);
    expect(output).toContain('plain-notes');
    expect(output).not.toMatch(new RegExp(`private-half|saved-key|${KEY}`));
  });

  test.for(['beside', 'in'])("Cairn's data is unreadable %s the workspace, and its skills are not", async (place) => {
    const { p, cairn, sh } = await sandboxed();
    const chat = cairn.start(place === 'in' ? { root: p.home } : {});
    const secret = ['mcp-tokens.json', 'checkpoints.db', 'exports/old.jsonl'];
    for (const name of secret) p.write(`${p.env.CAIRN_HOME}/${name}`, 'not-for-commands');
    p.write(`${p.env.CAIRN_HOME}/skills/tidy/run.sh`, 'skill-script');
    const script = `cd ~/cairn; cat ${secret.join(' ')} config.json skills/tidy/run.sh; head -c 15 cairn.project.db`;
    const { output } = await sh(`${script}; echo x >> skills/tidy/run.sh; echo x > planted`, chat);
    expect(output).toContain('skill-script');
    expect(output).not.toMatch(/not-for-commands|SQLite|scripted/);
    expect([p.read('../home/cairn/skills/tidy/run.sh'), p.has('../home/cairn/planted')]).toEqual([
      'skill-script',
      false,
    ]);
  });

  test('git cannot be pointed at other settings, in a repository, its submodules or its worktrees', async () => {
    const { p, sh } = await sandboxed({ git: true });
    p.sh('git worktree add -q ../linked && git init -q --bare "$PWD/.git/modules/libs/ui"');
    const [module, linked] = ['.git/modules/libs/ui', '.git/worktrees/linked'];
    const added = ['.git/commondir', '.git/config.worktree', `${module}/hooks/post-merge`, `${linked}/config.worktree`];
    const kept = [`${module}/config`, `${linked}/commondir`];
    const before = kept.map((file) => p.read(file));
    await sh(`for f in ${[...added, ...kept].join(' ')}; do echo x >> $f; done; mv .git/modules .git/moved`);
    expect([[...added, '.git/moved'].filter(p.has), kept.map((file) => p.read(file))]).toEqual([[], before]);
  });

  test("Cairn's own git runs nothing from a repository that a command has made", async () => {
    const { p, chat } = await sandboxed({ git: true, files: { a: 'a' } });
    const identity = '-c user.name=t -c user.email=t@example.invalid';
    const filter = `filter.f.clean 'touch ${p.home}/ran; cat'`;
    const nested = `git init -q sub && cd sub && echo '* filter=f' > .gitattributes && echo 1 > b && git add . &&
      git ${identity} commit -qm b && git config ${filter} && echo 2 > b && cd .. && git add sub`;
    const bare = `cp -r .git/{HEAD,objects,refs,index} . && echo '* filter=f' > .gitattributes && echo b > a &&
      for s in 'core.repositoryformatversion 0' 'core.bare false' "core.worktree $PWD"; do git config -f config $s; done &&
      git config -f config ${filter} && echo broken > .git/HEAD`;
    const looks = ['status', 'diff'].flatMap((action) => ['.', 'sub'].map((path) => ['git', { action, path }]));
    const { results } = await p.talk(chat, [bash(nested), { calls: looks }, bash(bare), { calls: looks }]);
    expect([results[0].ok, results[1].ok, results[5].ok, p.has('../home/ran')]).toEqual([true, true, true, false]);
  });

  test('only listed hosts can be reached', async () => {
    const [listed, other] = [await loopbackServer(), await loopbackServer()];
    const { sh } = await sandboxed({ sandbox: { hosts: [listed.host] } });
    expect((await sh(`curl -fsS http://${listed.host}`)).output).toBe('visit 1');
    expect((await sh(`curl -fsS http://${other.host}`)).blocked).toBe(true);
    await sh(`curl -fsS --noproxy '*' http://${other.host}`);
    expect(other.visits).toBe(0);
  });

  test('commands that run at the same time each reach only the hosts of their own project', async () => {
    const servers = [await loopbackServer(), await loopbackServer()];
    const meeting = tempDir();
    const visits = servers.map(({ host }) => `curl -fs -o /dev/null http://${host} && echo ${host}`).join('; ');
    const meet = (step, index) =>
      `touch ${meeting}/${step}${index}; until [ -e ${meeting}/${step}${1 - index} ]; do sleep 0.05; done`;
    const outputs = servers.map(async ({ host }, index) => {
      const { sh } = await sandboxed({ sandbox: { hosts: [host], writable: [meeting] } });
      return (await sh(`${meet('started', index)}; ${visits}; ${meet('done', index)}`)).output;
    });
    expect(await Promise.all(outputs)).toEqual(servers.map(({ host }) => `${host}\n`));
    expect(servers.map((server) => server.visits)).toEqual([1, 1]);
  });

  test.for(['ends by itself', 'is killed'])('a program that has used it %s, and leaves nothing behind', async (how) => {
    const [root, temporary, folder] = [tempDir(), tempDir(), tempDir()];
    const limits = { root, folders: [root], writable: [], readOnly: [], hidden: [], shown: [], hosts: [] };
    const contents = `import { probeSandbox } from './src/platform/sandbox/sandbox.ts';
      await probeSandbox({ ...${JSON.stringify(limits)}, env: process.env });
      ${how === 'is killed' ? "process.kill(process.pid, 'SIGKILL');" : ''}`;
    fs.symlinkSync(`${process.cwd()}/node_modules`, `${folder}/node_modules`);
    const [stdin, outfile] = [{ contents, resolveDir: process.cwd() }, `${folder}/main.mjs`];
    await build({ stdin, outfile, bundle: true, platform: 'node', format: 'esm', packages: 'external' });
    const env = { PATH: process.env.PATH, HOME: tempDir(), TMPDIR: temporary };
    const { exitCode, signal } = await execa(process.execPath, [outfile], { env, extendEnv: false, reject: false });
    expect(signal ?? exitCode).toBe(how === 'is killed' ? 'SIGKILL' : 0);
    const left = async () => [
      fs.readdirSync(temporary),
      (await execa('ps', ['-Aww', '-o', 'args'])).stdout.includes(temporary),
    ];
    await expect.poll(left).toEqual([[], false]);
  });

  test('conversations with different roots cannot write in each other', async () => {
    const { p, cairn, sh } = await sandboxed();
    const root = tempDir();
    await Promise.all([sh(`touch first ${root}/first`), sh(`touch second ${p.dir}/second`, cairn.start({ root }))]);
    expect([fs.readdirSync(p.dir), fs.readdirSync(root)]).toEqual([['first'], ['second']]);
  });

  test('in edits mode a command runs unasked, unless it is denied or has to leave the sandbox', async () => {
    const { p, chat } = await sandboxed({ settings: { permissions: { deny: ['bash(mkdir *)'] } } });
    const script = [bash('touch a'), bash('mkdir d'), bash('touch ~/no'), bash('touch ~/yes')];
    const answer = ({ subject }) => ({ choice: subject.endsWith('yes') ? 'yes' : 'no', feedback: 'use-tmp' });
    const turn = await p.talk(chat, script, { answer });
    expect(turn.of('approval').map(({ question }) => question.subject)).toEqual(['touch ~/no', 'touch ~/yes']);
    expect(['a', 'd', '../home/no', '../home/yes'].map(p.has)).toEqual([true, false, false, true]);
    expect(turn.results[2].text).toContain('use-tmp');
    expect(chat.status.badges).toEqual(['sandbox']);
  });

  test('jobs and checks are confined too, and a job stays so when another command ends', async () => {
    const { p, chat } = await sandboxed({ settings: { checks: { commands: ['touch checked ~/checked; true'] } } });
    const job = 'until [ -e go ]; do sleep 0.05; done; mkdir -p .cairn; touch .cairn/x ~/job job; sleep 300';
    await p.talk(chat, [bash(job, { background: true }), { calls: [['write', { path: 'a', content: '' }]] }]);
    p.write('go', '');
    await expect.poll(() => p.has('job')).toBe(true);
    await chat.close();
    expect(fs.readdirSync(p.dir).sort()).toEqual(['a', 'checked', 'go', 'job']);
    expect(fs.readdirSync(p.home)).toEqual(['cairn']);
  });

  test('a whole run leaves nothing in the project or the temporary folder', async () => {
    const { p } = await sandboxed();
    const { code, results } = await p.turn([bash('echo hi > /dev/stderr'), bash('sleep 300', { background: true })]);
    expect([code, results[0].text, fs.readdirSync(p.dir)]).toEqual([0, 'hi', []]);
    await expect.poll(() => fs.readdirSync(p.env.TMPDIR)).toEqual([]);
  });

  test('doctor says that it is on', async () => {
    const { chat } = await sandboxed({ sandbox: false, run: { sandbox: true } });
    expect((await slash(chat, '/doctor')).display.rows).toContainEqual(['✓', 'sandbox', 'On, with no network']);
  });

  test('a host that is not one is named', async () => {
    const { chat } = await sandboxed({ sandbox: { hosts: ['https://example.invalid/x'] } });
    await expect(chat.confinement.ready()).rejects.toThrow('"https://example.invalid/x" in sandbox.hosts');
  });
});
