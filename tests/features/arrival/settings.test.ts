import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';

const CONFIG = '.cairn/config.json';
const TOKEN = `ghp_${'aB3'.repeat(12)}`;
const variable = (name) => `\${${name}}`;
const command = (text, more) => ({ type: 'command', command: text, ...more });

async function imported(files, options) {
  const p = await project({ files });
  const again = () => p.open().start().importFiles(options);
  const items = await again();
  const skipped = Object.fromEntries(
    items.filter(({ status }) => status === 'skipped').map(({ what, path, reason }) => [what ?? path, reason]),
  );
  return { p, items, skipped, again, config: p.has(CONFIG) ? JSON.parse(p.read(CONFIG)) : undefined };
}

describe("Claude Code's settings", () => {
  test('hooks and allow rules apply once imported and trusted, and are not doubled', async () => {
    const guard = command(`grep -q '"tool_input".*forbidden' && exit 2`, { timeout: '20' });
    const claude = {
      permissions: { allow: ['Bash(touch:*)'] },
      hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [guard] }] },
    };
    const p = await project({
      files: {
        '.claude/settings.json': claude,
        '.claude/settings.local.json': claude,
        [CONFIG]: '// Ours.\n{ "effort": "low" }',
      },
    });
    const touch = (trust, ...names) =>
      p.talk(
        p.open({}, { trust }).start(),
        names.map((name) => bash(`touch ${name}`)),
      );
    await touch(true, 'early');
    p.open().project.trust();
    await p.open().start().importFiles();
    const once = p.read(CONFIG);
    await p.open().start().importFiles();
    await touch(false, 'untrusted');
    await touch(true, 'forbidden', 'fine');
    expect(['early', 'untrusted', 'forbidden', 'fine'].map(p.has)).toEqual([false, false, false, true]);
    expect([p.read(CONFIG), once.match(/Ours|touch|forbidden/g)]).toEqual([once, ['Ours', 'touch', 'forbidden']]);
    expect(JSON.parse(p.read('.claude/settings.json'))).toEqual(claude);
  });

  test('an allow rule is translated as narrowly as it was meant, or named', async () => {
    const taken = {
      'Bash(npm run test:*)': 'bash(npm run test *)',
      'Edit(/src/**)': 'edit(./src/**)',
      'Read(//etc/hosts)': 'read(/etc/hosts)',
      'Read(docs/**)': 'read(docs/**)',
      'WebFetch(domain:example.com)': 'fetch(example.com)',
      WebSearch: 'web_search',
      mcp__docs: 'mcp__docs__*',
    };
    const named = [
      'Bash(git:*)',
      `Bash(rm -r ${variable('TMP')}/*)`,
      'Skill(x)',
      'Read(!a)',
      '*',
      'Bash(',
      'Frobnicate',
    ];
    const allow = ['// Tests', ...Object.keys(taken), ...named, 7, `Bash(GH_TOKEN=${TOKEN} gh:*)`];
    const { config, skipped, items } = await imported({
      '.claude/settings.json': { permissions: { allow } },
      '.claude/settings.local.json': { permissions: { ask: ['Bash(git push:*)'] } },
    });
    expect(config.permissions.allow).toEqual(Object.values(taken));
    expect(Object.keys(skipped)).toEqual(['7', ...named, expect.stringContaining('GH_TOKEN'), 'Bash(git push:*)']);
    expect(JSON.stringify(items)).not.toContain(TOKEN);
  });

  test('a hook or setting that Cairn cannot apply is named with the reason', async () => {
    const hooks = {
      Notification: [{ hooks: [command('a')] }],
      Stop: [{ hooks: [{ type: 'prompt', prompt: 'b' }, command('c', { async: true }), command('d', { if: 'x' })] }],
      PreToolUse: ['(', 'TaskStop'].map((matcher) => ({ matcher, hooks: [command('e')] })),
      SessionEnd: 'f',
    };
    const { config, skipped } = await imported({
      '.claude/settings.json': { hooks, env: { A: '1' } },
      '.cursorignore': '.env',
    });
    expect(config).toBeUndefined();
    expect(Object.values(skipped).join('\n')).toMatch(
      /no such moment.*are commands.*"async".*"if".*not a regular.*matches TaskStop.*as a list.*variables.*deny rule/s,
    );
  });
});

describe('MCP servers', () => {
  const CODEX =
    '[mcp_servers.a]\nurl = "https://a.example.invalid"\nbearer_token_env_var = "A"\ntool_timeout_sec = 9\ndisabled_tools = ["drop"]\n';
  test.each([
    [
      '.vscode/mcp.json',
      '{ // Ours.\n"servers": { "a": { "type": "stdio", "command": "x", "dev": {} }, } }',
      { type: 'stdio', command: 'x' },
    ],
    ['.cursor/mcp.json', '{ "mcpServers": { "a": { "command": "x", "args": ["é"] } } }', { command: 'x', args: ['é'] }],
    [
      '.codex/config.toml',
      CODEX,
      { url: 'https://a.example.invalid', headers: { Authorization: `Bearer ${variable('A')}` }, timeout: 9 },
    ],
    [
      '.gemini/settings.json',
      '{ "mcpServers": { "a": { "command": "x", "env": { "K": "$A" }, "timeout": 3000, "trust": true } } }',
      { command: 'x', env: { K: variable('A') }, timeout: 3 },
    ],
    [
      'opencode.json',
      '{ "mcp": { "a": { "type": "local", "command": ["x", "y"], "environment": { "K": "{env:A}" }, "enabled": false } } }',
      { command: 'x', args: ['y'], env: { K: variable('A') }, enabled: false },
    ],
  ])('are taken from %s, however it was saved', async (file, text, entry) => {
    const p = await project();
    for (const save of SAVED_FORMS) {
      fs.rmSync(p.at(CONFIG), { force: true });
      p.write(file, save(text));
      const run = async () => (await p.open().start().importFiles()).map(({ status }) => status);
      expect([await run(), await run()]).toEqual([['added'], ['already there']]);
      const { mcpServers, permissions } = JSON.parse(p.read(CONFIG));
      expect([mcpServers, permissions?.deny]).toEqual([{ a: entry }, text === CODEX ? ['mcp__a__drop'] : undefined]);
    }
  });

  test('one that would lose a limit, or clash, is named', async () => {
    const { config, skipped } = await imported({
      '.mcp.json': { mcpServers: { clash: { command: 'x' } } },
      '.vscode/mcp.json': {
        servers: { asks: { command: variable('input:key') }, clash: { command: 'y' }, twice: { command: 'x' } },
      },
      '.gemini/settings.json': { mcpServers: { few: { command: 'x', includeTools: ['a'] }, twice: { command: 'x' } } },
    });
    expect([Object.keys(config.mcpServers), Object.keys(skipped)]).toEqual([['twice'], ['asks', 'clash', 'few']]);
  });

  test("the user's own wait for a yes, and never go into the project", async () => {
    const entry = { command: 'x', env: { GH_TOKEN: TOKEN } };
    const p = await project({ files: { '../home/.claude/CLAUDE.md': 'Be brief.' } });
    p.write('../home/.claude.json', {
      mcpServers: { mine: entry },
      projects: { [p.dir]: { mcpServers: { here: entry } } },
    });
    expect(await p.run(['import'])).toMatchObject({
      out: expect.stringContaining('waiting: mine'),
      err: expect.stringContaining('--yes'),
    });
    expect((await p.run(['mcp', 'list'])).err).toContain('Not in use: mine, from ~/.claude.json');
    await p.ok(['import', '--yes']);
    expect([JSON.parse(p.read(p.settingsFile)).mcpServers, p.sh('ls -A')]).toEqual([{ mine: entry }, '']);
    expect(p.read('../home/cairn/AGENTS.md')).toContain('Be brief.');
  });
});

test('a damaged file is named by its line and spoils no other, and no link leads an import out of the project', async () => {
  const { p, items, again } = await imported({
    '.codex/config.toml': `\nkey = ${TOKEN}`,
    '.cursor/mcp.json': { mcpServers: { a: { command: 'x' } } },
  });
  expect(items).toMatchObject([
    { status: 'added' },
    { status: 'failed', reason: expect.stringMatching(/line 2: not valid TOML\. Mend[\w ]+\.$/) },
  ]);
  p.sh(`ln -sf ${p.settingsFile} ${CONFIG}`);
  expect((await again())[0].reason).toContain('leads out of the project');
  expect(p.read(p.settingsFile)).not.toContain('mcpServers');
});

test('a headless run names each thing once, and the doctor always', async () => {
  const p = await project({ files: { 'GEMINI.md': 'Hi.', 'CLAUDE.md': 'Ho.' } });
  expect((await p.turn(['Yes.'])).notices).toEqual([expect.stringMatching(/"cairn import" brings over GEMINI\.md\.$/)]);
  const notice = () => p.open().start().importNotice();
  expect(await notice()).toBeUndefined();
  p.write('.cursorrules', 'Hm.');
  expect(await notice()).toMatch(/brings over \.cursorrules\.$/);
  const { out } = await p.run(['doctor']);
  expect(out).toMatch(
    /· import +Waiting for "cairn import". Instructions: \.cursorrules, GEMINI\.md\n✓ import +In use: CLAUDE\.md/,
  );
});
