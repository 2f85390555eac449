import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, edit, write } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { canSandbox } from '../../support/sandbox.ts';
import { slash } from '../../support/slash.ts';

const COMMIT = 'git -c user.name=test -c user.email=test@example.invalid commit -q';
const lines = Array.from({ length: 30 }, (_, n) => `line ${n}\n`).join('');

async function inWorktree(options, script = [], before = (_p) => {}) {
  const p = await project({ git: true, ...options });
  before(p);
  const cairn = p.open({ mode: 'auto' });
  const session = cairn.start({ worktree: 'side' });
  const turn = await p.talk(session, script);
  const copy = (file = '') => path.join(session.workspace.root, file);
  const list = async () => (await cairn.worktrees()).list();
  return { p, cairn, session, turn, copy, list, run: (line, more?) => slash(session, line, more) };
}

test.each([true, false])(
  'a worktree starts as the workspace is, and is applied, undone and applied again (git: %s)',
  async (git) => {
    const { p, turn, run, list } = await inWorktree(
      { git, files: { 'a.txt': lines, '.gitignore': '.env\nnode_modules\n*.log\n' } },
      [
        bash(
          'cat draft.txt .env node_modules/dep.js; echo new > node_modules/dep.js; rm draft.txt; echo 2 >> .env; touch out.log',
        ),
        edit('a.txt', 'line 2\n', 'agent\n'),
      ],
      (p) => p.sh('echo draft > draft.txt; echo PORT=1 > .env; mkdir node_modules; echo dep > node_modules/dep.js'),
    );
    expect(turn.results[0].text).toContain('draft\nPORT=1\ndep');
    const state = () => [
      p.read('a.txt'),
      p.has('draft.txt'),
      p.read('.env'),
      p.read('node_modules/dep.js'),
      p.has('out.log'),
    ];
    const mine = lines.replace('line 27', 'mine');
    p.write('a.txt', mine);
    const [before, after] = [
      [mine, true, 'PORT=1\n', 'dep\n', false],
      [mine.replace('line 2\n', 'agent\n'), false, 'PORT=1\n2\n', 'dep\n', false],
    ];
    expect(state()).toEqual(before);

    expect((await run('/apply')).notice).toMatch(/Applied 3 files.*not brought: node_modules\/, out\.log/);
    expect([state(), (await list())[0].unapplied]).toEqual([after, ['out.log']]);
    expect((await run('/apply')).notice).toContain('has all the changes');
    await run('/undo');
    expect([state(), (await list())[0].unapplied]).toEqual([before, ['.env', 'a.txt', 'draft.txt', 'out.log']]);
    await run('/apply');
    expect(state()).toEqual(after);
  },
);

test('a second apply brings only what is new, and keeps what the user did to the first', async () => {
  const { p, session, run } = await inWorktree({ files: { 'a.txt': lines } }, [
    edit('a.txt', 'line 2\n', 'one\n'),
    write('b.txt', 'b\n'),
  ]);
  await run('/apply');
  p.write('a.txt', p.read('a.txt').replace('one', 'one, improved'));
  await p.talk(session, [edit('a.txt', 'line 20\n', 'two\n'), bash('rm b.txt')]);
  await run('/apply');
  expect([p.read('a.txt'), p.has('b.txt')]).toEqual([
    lines.replace('line 2\n', 'one, improved\n').replace('line 20', 'two'),
    false,
  ]);
});

test('modes, links, binary files, line endings, and files that become folders are applied exactly', async () => {
  const files = {
    'run.sh': 'true\n',
    'was-file': 'x',
    'was-folder/in.txt': 'x',
    'gone/deep/a': 'x',
    'crlf.txt': '\ufeffa\r\nb\r\nc\r\nd\r\n',
  };
  const { p, run, copy } = await inWorktree({ files }, [
    bash(
      'chmod +x run.sh; ln -s run.sh link; printf "\\0\\377" > bin; rm -r was-file was-folder gone; mkdir was-file; ' +
        'echo y > was-file/in; echo z > was-folder; sed -i s/a/A/ crlf.txt; touch "sp ace é"',
    ),
  ]);
  const tree = (dir) =>
    p.sh(
      `cd '${dir}' && find . -name .git -prune -o -printf '%p %y %m %l\\n' | sort | tail -n +2; cat bin was-file/in was-folder crlf.txt 2>&1 | od -c`,
    );
  const start = tree(p.dir);
  await run('/apply');
  expect(tree(p.dir)).toBe(tree(copy()));
  await run('/undo');
  expect(tree(p.dir)).toBe(start);
});

test.each([
  ['the same line', 'echo agent > a.txt', 'echo mine > a.txt'],
  ['a file that the user deleted', 'echo agent > a.txt', 'rm a.txt'],
  ['a file that the user edited', 'rm a.txt', 'echo mine > a.txt'],
  ['a folder in the way', 'echo agent > new', 'mkdir new; touch new/mine'],
  ['a link in the way', 'mkdir new; touch new/agent', 'mkdir ../outside; ln -s ../outside new'],
])('a conflict over %s applies nothing', async (_, theirs, ours) => {
  const { p, run } = await inWorktree({ files: { 'a.txt': 'one\n' } }, [bash(`${theirs}; touch clean.txt`)]);
  p.sh(ours);
  const status = p.sh('git status --porcelain');
  await expect(run('/apply')).rejects.toThrow('Nothing was applied');
  expect([p.sh('git status --porcelain'), p.has('../outside/agent')]).toEqual([status, false]);
});

test('apply meets the gate: a denied path refuses it, and a protected one asks', async () => {
  const { p, run, copy } = await inWorktree({ settings: { permissions: { deny: ['edit(locked.txt)'] } } });
  fs.writeFileSync(copy('locked.txt'), 'x');
  fs.writeFileSync(copy('.mcp.json'), '{}');
  await expect(run('/apply')).rejects.toThrow('edit(locked.txt)');
  fs.rmSync(copy('locked.txt'));
  const answer = ({ kind }) => ({ choice: kind === 'confirm' ? 'yes' : 'no' });
  await expect(run('/apply', { answer })).rejects.toThrow();
  expect(p.sh('git status --porcelain')).toBe('');
});

test('a deny rule that names the workspace holds in its copy', async () => {
  const files = {
    'secret.txt': 'hidden words',
    '.claude/settings.json': { permissions: { deny: ['Read(/secret.txt)'] } },
  };
  const { p, turn } = await inWorktree({ files }, [call('read', { path: 'secret.txt' })]);
  expect([turn.results[0].refused, p.sent().includes('hidden words')]).toEqual([true, false]);
});

test('making one runs no git hook, keeps the index, and runs the set-up before the first command', async () => {
  const { p, turn, list } = await inWorktree(
    { files: { 'a.txt': 'one\n' }, settings: { worktree: { setup: 'sleep 0.2; echo ready > made' } } },
    [bash('cat made; git status --porcelain --branch')],
    (p) =>
      p.sh(
        'echo two > a.txt; git add a.txt; for h in post-checkout reference-transaction post-index-change; do printf "#!/bin/sh\\ntouch $PWD/../hooked" > .git/hooks/$h; chmod +x .git/hooks/$h; done; rm .git/hooks/post-index-change',
      ),
  );
  expect(turn.results[0].text).toContain('ready\n## cairn/side\nM  a.txt');
  expect([p.has('../hooked'), p.has('made'), (await list())[0].unapplied]).toEqual([false, false, []]);
});

test('the model is asked while the copy is still being made', async () => {
  const p = await project({
    settings: { worktree: { setup: 'until [ -e "$HOME/go" ]; do sleep 0.02; done; touch made' } },
  });
  const reply = () => {
    p.write(path.join(p.home, 'go'), '');
    return bash('ls made');
  };
  const { results } = await p.talk(p.open({ mode: 'auto' }).start({ worktree: true }), [reply]);
  expect(results[0].ok).toBe(true);
});

test('unapplied work is removed only by force, and a worktree in use not at all', async () => {
  const { p, cairn, session, run, copy, list } = await inWorktree({}, [write('b.txt', 'new\n')]);
  const worktrees = await cairn.worktrees();
  await expect(worktrees.remove('side', { force: true })).rejects.toThrow('in use');
  await expect(run('/discard')).rejects.toThrow(/lacks: b\.txt.*--force/);
  expect(await list()).toMatchObject([{ name: 'side', path: copy(), sessionId: session.id, branch: 'cairn/side' }]);
  const { session: next } = await run('/discard --force');
  expect([next.workspace.root, fs.existsSync(copy()), await list()]).toEqual([p.dir, false, []]);
  expect(p.sh('git worktree list; git branch').trim().split('\n')).toHaveLength(2);
  expect(cairn.resume(session.id).workspace.root).toBe(p.dir);
});

test('commits keep their branch when applied, and need no apply once another branch has them', async () => {
  const { p, cairn, session } = await inWorktree({}, [bash(`touch a; git add a; ${COMMIT} -m a`)]);
  await session.close();
  const worktrees = await cairn.worktrees();
  await expect(worktrees.remove('side')).rejects.toThrow('lacks: a');
  p.sh('git branch keep cairn/side');
  await worktrees.remove('side');
  const other = cairn.start({ worktree: 'other' });
  await p.talk(other, [bash(`touch b; git add b; ${COMMIT} -m b`)]);
  await slash(other, '/apply');
  await other.close();
  expect(await worktrees.remove('other')).toContain('cairn/other is kept');
  expect(p.sh('git branch --format="%(refname:short)"')).toBe('cairn/other\nkeep\ntrunk\n');
});

test.each(['.', '..'])(
  'a worktree that was deleted by hand (%s) is made again, and never mistaken for deletions',
  async (what) => {
    const { p, cairn, session, copy, list } = await inWorktree({ files: { 'a.txt': 'one\n' } }, [
      write('b.txt', 'new\n'),
    ]);
    await session.close();
    fs.rmSync(copy(what), { recursive: true });
    expect(await list()).toMatchObject(what === '.' ? [{ missing: true, unapplied: [] }] : []);
    const resumed = cairn.resume(session.id);
    const turn = await p.talk(resumed, [bash('cat a.txt; touch c.txt; git status --porcelain')]);
    expect([turn.notices.join(), turn.results[0].text]).toEqual([
      expect.stringContaining('were deleted'),
      expect.stringContaining('one\n?? c.txt'),
    ]);
    expect([p.sent().includes('earlier changes are not in it'), p.sh('git status --porcelain')]).toEqual([true, '']);
  },
);

test('a fork into a worktree is told where it is, and one that is never used leaves nothing', async () => {
  const p = await project({ git: true });
  const cairn = p.open({ mode: 'auto' });
  const first = cairn.start();
  await p.talk(first, ['Hello.']);
  await (await slash(first, '/new --worktree')).session.close();
  expect(p.sh('git worktree list; git branch').trim().split('\n')).toHaveLength(2);
  const { session } = await slash(first, '/fork --worktree=idea');
  await p.talk(session, [write('a.txt', 'x')]);
  expect([p.sent().includes(`you work in ${session.workspace.root}`), p.has('a.txt')]).toEqual([true, false]);
  expect([cairn.latestSession().id, cairn.latestSession('idea').id]).toEqual([first.id, session.id]);
  expect(() => cairn.start({ worktree: '../up' })).toThrow('cannot name a worktree');
});

test('a start inside a worktree takes its origin’s settings, never its own', async () => {
  const { p, session, copy } = await inWorktree({}, ['Hello.']);
  await session.close();
  p.write(copy('.cairn/config.json'), { hooks: { beforeTool: [{ command: 'exit 2' }] } });
  p.model.script = [write('b.txt', 'x')];
  await p.ok(['--yes', '--trust', '-c', '-p', 'go on'], { cwd: copy() });
  expect([fs.existsSync(copy('b.txt')), p.has('b.txt'), p.sent().includes('Hello.')]).toEqual([true, false, true]);
});

test.runIf(canSandbox())(
  'a sandboxed commit writes its own branch, and no hook, setting, pointer or other branch',
  async () => {
    const p = await project({ git: true, files: { 'a.txt': 'one\n' } });
    p.sh('mkdir ../tmp; git branch cairn/other');
    p.env.TMPDIR = path.join(p.root, 'tmp');
    const forbidden = [
      'hooks/pre-commit',
      'config',
      'refs/heads/trunk',
      'refs/heads/cairn/other',
      'objects/info/alternates',
      'worktrees/side/gitdir',
      'worktrees/side/commondir',
    ]
      .map((name) => p.at(`.git/${name}`))
      .concat('.git', p.at('a.txt'));
    const session = p.open({ mode: 'auto', sandbox: true }).start({ worktree: 'side' });
    const { results } = await p.talk(session, [
      bash(`echo two > a.txt && ${COMMIT} -am second`),
      bash(`for f in ${forbidden.join(' ')}; do (echo >> $f) 2>/dev/null && echo "wrote $f"; done; echo tried`),
    ]);
    expect([p.sh('git log -1 --format=%s cairn/side'), results[1].text]).toEqual([
      'second\n',
      expect.stringMatching(/^tried/),
    ]);
  },
);
