import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';
import { claudeFile } from './transcripts.ts';

const leftOut = async (session) =>
  (await session.importable())
    .filter(({ status }) => status !== 'in use')
    .map(({ path, what, reason }) => [path, what, reason].filter(Boolean).join(' | '));

test("ask rules, unread settings and Claude Code's memory are named, and an agent's own records are not", async () => {
  const p = await project({
    files: {
      '.claude/settings.json': { $schema: 'x', permissions: { ask: ['Bash(git push:*)'] }, model: 'opus', env: {} },
      '.codex/config.toml': 'sandbox_mode = "read-only"\n[notice]\nhide = true\n',
      '.cursor/mcp.json': { mcpServers: [{ command: 'x' }] },
      '../home/.claude.json': { numStartups: 4 },
    },
  });
  p.write(claudeFile(p).replace('s1.jsonl', 'memory/MEMORY.md'), '- Likes tabs');
  expect(await leftOut(p.open().start())).toEqual(
    [
      /^.claude.settings.json \| Bash\(git push:\*\) \| Cairn has no ask rules/,
      /^.claude.settings.json \| model /,
      /^.cursor.mcp.json .* listed by name/,
      /^.codex.config.toml \| sandbox_mode /,
      /MEMORY.md .*cairn memory import/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("another agent's skill that cannot load, or loses a field, is named once", async () => {
  const p = await project({
    files: {
      '.claude/skills/empty/notes.txt': '',
      '.claude/skills/fine/SKILL.md': '---\nlicense: MIT\nmodel: inherit\n---\nFine.',
      '.claude/commands/ship.md': '---\nallowed-tools: Bash(git:*)\n---\nShip.',
      '.cairn/skills/own/SKILL.md': '---\nmodel: x\n---\nOurs.',
    },
  });
  const session = p.open().start();
  expect(await leftOut(session)).toEqual([
    '.claude/skills | empty | Not loaded. It holds no SKILL.md.',
    '.claude/commands | ship | Loaded, but "allowed-tools" is ignored.',
  ]);
  expect(await session.importNotice()).toContain('.claude/skills, .claude/commands');
  expect(await session.importNotice()).toBeUndefined();
});

test('started in a subfolder, the import takes all that was named, each in its own folder', async () => {
  const files = {
    'CLAUDE.md': 'Top.',
    '.roo/rules/a.md': 'One.',
    '.roo/rules/b.md': 'Two.',
    'api/CLAUDE.md': 'Inner.',
  };
  const p = await project({ git: true, files });
  const session = p.open({}, { cwd: p.at('api') }).start();
  expect(await session.importNotice()).toMatch(/brings over \.\.\/\.roo\/rules \(2 files\)\.$/);
  await session.importFiles();
  const imported = ['AGENTS.md', 'api/AGENTS.md'].map((file) => p.read(file).match(/^\w+/gm));
  expect([imported, await session.importNotice()]).toEqual([[['One', 'Two'], ['Inner']], undefined]);
});

test("the user's commands load from wherever their agent keeps them", async () => {
  const p = await project({
    files: { '../moved/commands/a.md': 'A.', '../home/.codex/prompts/b.md': 'B.', '.opencode/command/c.md': 'C.' },
  });
  const session = p.open({}, { env: { ...p.env, CLAUDE_CONFIG_DIR: p.at('../moved') } }).start();
  for (const name of 'abc')
    expect((await slash(session, `/${name}`)).input.message.content[0].text).toBe(`${name.toUpperCase()}.`);
});

test("a skill's inline commands are left to the model, and its folder is filled in", async () => {
  const body = `Status: !\`touch ran\`\nRun \${CLAUDE_SKILL_DIR}/go.sh`;
  const p = await project({ files: { '.claude/skills/go/SKILL.md': body } });
  const sent = JSON.stringify((await slash(p.open().start(), '/go')).input);
  expect(sent).toContain(`Run ${p.at('.claude/skills/go/go.sh')}`);
  expect([sent.includes('have not been run'), p.has('ran')]).toEqual([true, false]);
});
