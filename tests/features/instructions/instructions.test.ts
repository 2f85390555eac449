import fs from 'node:fs';
import { expect, test } from 'vitest';
import { environmentSection } from '../../../src/features/environment/environment.ts';
import { findPreferences } from '../../../src/features/environment/preferences.ts';
import { bash, call } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { slash } from '../../support/slash.ts';

const system = (p) => p.model.requests.at(-1).body.messages[0].content;
const times = (p, text) => p.sent().split(text).length - 1;
const read = (path) => call('read', { path });

test("the user's instructions come first, then each folder's from the git root down", async () => {
  const files = {
    '../AGENTS.md': 'above-the-root',
    '../home/cairn/AGENTS.md': 'rule-0',
    'AGENTS.md': 'rule-1',
    'SHAI.md': 'rule-2',
    'a/CLAUDE.md': 'rule-3\n@more.md\n```\n@fenced.md\n```',
    'a/more.md': 'rule-4\n@CLAUDE.md',
    'a/fenced.md': 'shadowed',
    'a/SHAI.md': 'rule-5',
    'a/b/AGENTS.md': 'too-deep',
  };
  const p = await project({ files, git: true });
  await p.talk(p.open().start({ root: p.at('a') }), []);
  expect(system(p).match(/rule-\d/g)).toEqual([0, 1, 2, 3, 4, 5].map((n) => `rule-${n}`));
  expect(system(p)).not.toMatch(/above-the-root|shadowed|too-deep/);
});

async function promptWith(files, prepare = () => {}) {
  const p = await project({ files, git: true });
  await p.talk(p.open().start({ cwd: prepare(p) }), []);
  return system(p);
}

test("other agents' files load beside AGENTS.md, and an override takes its place", async () => {
  const prompt = await promptWith({
    'AGENTS.md': 'shadowed',
    'AGENTS.override.md': 'rule-0',
    'CLAUDE.md': 'rule-1',
    '.claude/CLAUDE.md': 'rule-2',
    '.claude/rules/a.md': 'rule-3',
    '.claude/rules/web/b.md': '---\r\npaths:\r\n  - "src/**/*.{ts,tsx}"\r\n---\r\nrule-4',
    'CLAUDE.local.md': 'rule-5',
  });
  expect(prompt.match(/rule-\d|shadowed/g)).toEqual([0, 1, 2, 3, 4, 5].map((n) => `rule-${n}`));
  expect(prompt).toContain('For files that match `src/**/*.{ts,tsx}`:\n\nrule-4');
});

test('text that two files share is sent once, unless it is said of something else', async () => {
  const shared = 'Use tabs.\n\n## Tests\nRun:\n\n```\nmake a\n\nmake b\n```\n';
  const prompt = await promptWith({
    'AGENTS.md': `# AGENTS.md\n${shared}`,
    'CLAUDE.md': `# CLAUDE.md\n${shared}\nNever skip one.\n\n## In Python, avoid\nUse tabs.`,
  });
  expect(prompt).toContain('">\n# CLAUDE.md\n\n## Tests\n\nNever skip one.\n\n## In Python, avoid\n\nUse tabs.\n<');
});

test('an import inside a sentence counts outside code, for Markdown of the project', async () => {
  const prompt = await promptWith({
    'CLAUDE.md': 'Follow (@docs/a.md), not `@b.md`, me@b.md, @../c.md, @d.json or @types/node.',
    'docs/a.md': 'rule-0, and see @e.md.',
    'docs/e.md': 'rule-1 @../CLAUDE.md',
    ...{ 'b.md': 'shadowed', '../c.md': 'shadowed', 'd.json': 'shadowed' },
  });
  expect(prompt.match(/rule-\d|shadowed/g).sort()).toEqual(['rule-0', 'rule-1']);
  expect(prompt).toContain('Follow (@docs/a.md), not');
});

test("a submodule gets the outer project's instructions, and a repository that only lies in it does not", async () => {
  const files = {
    'AGENTS.md': 'rule-0',
    '.gitmodules': '[submodule "a"]\n\tpath = lib/a\n',
    'lib/a/AGENTS.md': 'rule-1',
  };
  const inside = (folder) => (p) => {
    p.sh(`git init -q ${folder}`);
    return p.at(folder);
  };
  expect(await promptWith(files, inside('lib/a'))).toMatch(/rule-0.*rule-1/s);
  expect(await promptWith(files, inside('lib/b'))).not.toContain('rule-0');
});

test('a BOM, CRLF or UTF-16 changes nothing in the prompt', async () => {
  const p = await project();
  const cairn = p.open();
  for (const save of SAVED_FORMS) {
    p.write('AGENTS.md', save('# Règles\n\nUse tabs.\n'));
    await p.talk(cairn.start(), []);
    expect(system(p)).toContain('">\n# Règles\n\nUse tabs.\n</instructions>');
  }
});

test('changed instructions start a new epoch, and a change of branch does not', async () => {
  const p = await project({ files: { 'AGENTS.md': 'old-rule' }, git: true });
  const session = p.open().start();
  await p.talk(session, []);
  const first = system(p);
  p.sh('git checkout -q -b other && touch .git/MERGE_HEAD');
  await p.talk(session, []);
  expect(system(p)).toBe(first);
  p.write('AGENTS.md', 'new-rule');
  await p.talk(session, []);
  expect(system(p)).toMatch(/Git: on other; a merge is in progress.*new-rule/s);
});

test('the prompt says whether work is uncommitted, and names no file', async () => {
  const p = await project({ files: { 'a.txt': 'one' }, git: true });
  const { render } = environmentSection(p.dir, p.env);
  await expect.poll(render).toContain('Git: on trunk; nothing uncommitted');
  p.write('a.txt', 'two');
  await expect.poll(render).toMatch(/^Git: on trunk; uncommitted changes$/m);
});

test("a filter in the repository's own settings is not run to find that out", async () => {
  const p = await project({ files: { 'a.txt': 'one', '.gitattributes': '* filter=mark' }, git: true });
  p.sh('git config filter.mark.clean "touch ran; cat"; touch -t 200001010000 a.txt');
  expect(await environmentSection(p.dir, p.env).render()).toMatch(/^Git: on trunk$/m);
  expect(p.has('ran')).toBe(false);
});

test("the date is the user's own", async () => {
  const p = await project();
  const dateIn = async (TZ) => /^Date: .*/m.exec(await p.ok(['--show-context'], { env: { TZ } }))[0];
  expect(await dateIn('EAST-14')).not.toBe(await dateIn('WEST+12'));
});

test('a deeper file joins once, by a file tool or a cd, also across a resume and a fork', async () => {
  const files = {
    'a/AGENTS.md': 'rule-a',
    'a/x/f.txt': '',
    'b/CLAUDE.md': 'rule-b',
    'node_modules/c/AGENTS.md': 'rule-c',
    'node_modules/c/f.txt': '',
  };
  const p = await project({ files });
  const cairn = p.open({ mode: 'auto' });
  const first = cairn.start();
  const { id } = await p.talk(first, [read('a/x/f.txt'), read('a/x/f.txt'), read('node_modules/c/f.txt')]);
  expect(['rule-a', 'rule-b', 'rule-c'].map((rule) => times(p, rule))).toEqual([1, 0, 0]);
  await first.close();
  await p.talk(cairn.resume(id), [read('a/x/f.txt'), bash('cd b && true')]);
  await p.talk(cairn.fork(id), [read('a/x/f.txt')]);
  expect([times(p, 'rule-a'), times(p, 'rule-b')]).toEqual([1, 1]);
  expect(system(p)).not.toContain('rule-a');
});

test('a deeper file is in every request of a task that compacts, exactly once', async () => {
  const names = Array.from({ length: 14 }, (_, n) => `a/${n}.txt`);
  const files = Object.fromEntries(names.map((name) => [name, `filler for ${name}\n`.repeat(200)]));
  const p = await project({ files: { ...files, 'a/AGENTS.md': 'rule-a' }, provider: { contextWindow: 12_000 } });
  const left = [...names];
  const counts = [];
  p.model.always = ({ tools, raw, body }) => {
    if (tools.length === 0 || body.tool_choice === 'none') return 'A summary.';
    counts.push(raw.split('rule-a').length - 1);
    return left.length ? { ...read(left.shift()), text: 'Thinking aloud. '.repeat(200) } : 'Done.';
  };
  const turn = await p.talk(p.open().start(), []);
  expect(turn.notices.join()).toContain('Summarised');
  expect(counts).toEqual([0, ...names.map(() => 1)]);
});

test('a sub-agent gets the instructions, deeper ones too', async () => {
  const p = await project({ files: { 'AGENTS.md': 'rule-top', 'a/AGENTS.md': 'rule-a', 'a/f.txt': '' } });
  await p.talk(p.open({ mode: 'auto' }).start(), [call('task', { prompt: 'look' }), read('a/f.txt'), 'Report.']);
  expect(p.model.requests[2].raw).toMatch(/rule-top.*rule-a/);
  expect(p.sent()).not.toContain('rule-a');
});

test('links, @ lines and deny rules cannot be used to send private files', async () => {
  const files = {
    '../home/diary.md': 'private',
    '.env': 'private',
    'hidden.md': 'private',
    'CLAUDE.md': 'fine\n@../home/diary.md\n@hidden.md',
    'docs/shared.md': 'linked-rule',
    'a/f.txt': '',
    'b/f.txt': '',
    'c/f.txt': '',
  };
  const p = await project({ files, settings: { permissions: { deny: ['read(hidden.md)'] } } });
  p.sh('ln -s ../home/diary.md SHAI.md; ln -s ../.env a/AGENTS.md; ln -s ../hidden.md b/AGENTS.md');
  p.sh('ln -s ../docs/shared.md c/AGENTS.md');
  const turn = await p.talk(
    p.open().start(),
    ['a', 'b', 'c'].map((folder) => read(`${folder}/f.txt`)),
  );
  expect(p.sent()).toMatch(/fine.*linked-rule/);
  expect(p.sent()).not.toContain('private');
  expect(turn.notices.join()).toMatch(/leads out of the project.*deny rule.*not Markdown/);
});

test('--no-context sends no instructions, skills, memory or paths', async () => {
  const p = await project({ files: { 'AGENTS.md': 'marker', 'a/AGENTS.md': 'marker', 'a/f.txt': '' } });
  const cairn = p.open({ context: false });
  const session = cairn.start();
  await slash(session, '/remember marker');
  await p.talk(session, [read('a/f.txt')]);
  for (const text of ['marker', p.root, '# Environment', '# Skills']) expect(p.sent()).not.toContain(text);
  expect(p.model.requests[0].tools.filter((name) => /skill|memory|recall/.test(name))).toEqual([]);
});

test('--show-context prints the request with its keys masked, and neither calls nor saves', async () => {
  const p = await project({ files: { 'AGENTS.md': `the-rule ${KEY}`, 'a.txt': 'attached' } });
  const out = await p.ok(['--show-context', 'look at @a.txt']);
  expect(out).toMatch(/the-rule \[masked key\].*recall: .*look at @a.txt.*attached/s);
  expect([p.model.requests, p.open().sessions.list({})]).toEqual([[], []]);
});

test('preferred commands are found in PATH without being run', async () => {
  const script = '#!/bin/sh\ntouch ran\n';
  const p = await project({ files: { 'bin/rg': script, 'bin/fdfind': script, 'bin/bat': '', 'bin/jq/x': '' } });
  for (const name of ['rg', 'fdfind']) fs.chmodSync(p.at(`bin/${name}`), 0o755);
  const env = { PATH: p.at('bin') };
  expect(findPreferences(env).map(({ command }) => command)).toEqual(['rg', 'fdfind']);
  expect(await p.ok(['--show-prefs'], { env })).toMatch(/fdfind +find/);
  await p.talk(p.open({}, { env: { ...p.env, ...env } }).start(), []);
  expect(system(p)).toContain('rg (for grep), fdfind (for find)');
  expect(p.has('ran')).toBe(false);
});

test('/init asks the agent for an AGENTS.md', async () => {
  const p = await project();
  const cairn = p.open();
  const session = cairn.start();
  await session.finish((await slash(session, '/init mind the tests')).input);
  expect(p.sent()).toMatch(/AGENTS\.md\. mind the tests.*exact commands/);
});

test('--show-context attaches no piped @path, and shows a lesson without setting it up', async () => {
  const p = await project({ files: { 'a.txt': 'typed-file', 'b.txt': 'piped-file' } });
  const out = await p.ok(['--show-context', 'see @a.txt'], { input: 'and @b.txt' });
  expect(out).toMatch(/and @b.txt.*typed-file/s);
  expect(out).not.toContain('piped-file');
  const [plain, lesson] = [await p.json('--show-context'), await p.json('--show-context', '--lesson', 'bfs')];
  expect(lesson.system.length).toBeGreaterThan(plain.system.length);
  expect(lesson.messages).toMatchObject([{ role: 'user' }]);
  expect([fs.readdirSync(p.dir), p.open().sessions.list({})]).toEqual([['a.txt', 'b.txt'], []]);
});
