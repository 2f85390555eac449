import { expect, test } from 'vitest';
import { claudeChat, claudeFile } from '../features/arrival/transcripts.ts';
import { scripted, tool } from '../features/mcp/peers/peers.ts';
import { asked, dialogOf } from '../support/dialog.ts';
import { bash, call } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

test('the first run shows what other agents have, and one yes and trust put it to use', async () => {
  const server = scripted({ tools: [tool('sum')] });
  const hook = (command) => [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }];
  const files = {
    'CLAUDE.md': 'Be brief.',
    'GEMINI.md': 'Prices are whole cents.',
    '.claude/settings.json': {
      permissions: { allow: ['Bash(touch:*)', 'mcp__ledger'], deny: ['Read(.env)'] },
      hooks: { PostToolUse: hook('touch hooked'), Notification: hook('say hi') },
    },
    '.cursor/mcp.json': { mcpServers: { ledger: server.entry } },
    '../home/.codex/config.toml': '[mcp_servers.notes]\ncommand = "notes"\n',
  };
  const p = await project({ files });
  p.write(claudeFile(p), claudeChat(p, 'count otters'));
  p.model.script = [bash('touch made'), call('mcp__ledger__sum', {}), 'Finished.'];
  const s = await openScreen(p, ['go on']);
  await asked(s, 'Bring these over');
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('y');
  await asked(s, 'Trust this project?');
  s.key('y');
  await s.see('Finished.');
  expect(s.text()).toContain('Imported 1 instruction file, 2 rules, 1 hook, 1 MCP server, 1 session.');
  expect([p.has('made'), p.has('hooked'), server.called()]).toEqual([true, true, ['sum']]);
  expect(p.sent()).toContain('whole cents');
  expect(p.read(p.settingsFile)).not.toContain('notes');
});

test('a no changes nothing and is not asked again, and /import offers it still', async () => {
  const p = await project({ files: { 'GEMINI.md': 'Hi.' } });
  const first = await openScreen(p);
  await asked(first, 'Bring these over');
  first.key('n');
  await first.see('/import offers it again');
  expect(p.has('AGENTS.md')).toBe(false);
  const second = await openScreen(p, ['hello']);
  await expect.poll(() => p.model.requests.length).toBe(1);
  await second.lose('esc to stop');
  second.send('/import');
  await asked(second, 'Bring these over');
  second.key('y');
  await second.see('Imported 1 instruction file.');
});
