import { expect, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const agent = (head) => `---\nname: auditor\ndescription: Checks: sums\n${head}\n---\nCheck the sums.\n`;
const having = (head) => project({ files: { '.claude/agents/money/sums.md': agent(head) } });

test("a sub-agent of Claude Code's needs trust, and runs on the session's model when its own is not set up", async () => {
  const p = await having('tools: Read, Grep, mcp__docs\nmodel: sonnet\ncolor: red');
  expect(() => p.open().project.profile('auditor')).toThrow('need its trust');
  const cairn = p.open({ mode: 'auto' }, { trust: true });
  expect(cairn.project.profile('auditor')).toMatchObject({
    tools: ['read', 'search', 'mcp__docs__*'],
    model: undefined,
  });
  const { results } = await p.talk(cairn.start(), [
    call('Task', { subagent_type: 'auditor', prompt: 'Go' }),
    'They add up.',
    'Done.',
  ]);
  expect(results[0].text).toContain('They add up.');
  p.env.ANTHROPIC_API_KEY = 'never-sent-0123456789';
  expect(p.open({}, { trust: true }).project.profile('auditor').model).toBe('sonnet');
});

test.each(['disallowedTools: Write, Edit', 'permissionMode: plan'])('one with %s changes no file', async (head) => {
  const p = await having(head);
  p.write('old.txt', '');
  const patch = call('apply_patch', { input: '*** Begin Patch\n*** Add File: b\n+x\n*** End Patch' });
  const script = [call('write', { path: 'a', content: 'x' }), patch, call('delete', { path: 'old.txt' }), 'Done.'];
  await p.talk(p.open({ mode: 'auto', agent: 'auditor' }, { trust: true }).start(), script);
  expect(['a', 'b', 'old.txt'].map(p.has)).toEqual([false, false, true]);
});

test.each([
  ['tools: Read, Bash(git diff:*)', 'cannot limit a profile to Bash(git diff:*)'],
  ['hooks:\n  PreToolUse: [x]', 'no hooks for one profile'],
])('one whose limit cannot be kept is refused by name: %j', async (head, why) => {
  const { items, problems } = (await having(head)).open({}, { trust: true }).project.profiles();
  expect(items.map(({ name }) => name)).not.toContain('auditor');
  expect(problems).toMatchObject([{ reason: expect.stringContaining(why) }]);
});

test('the model cannot write itself one unasked', async () => {
  const p = await project();
  const script = [call('write', { path: '.claude/agents/a.md', content: 'x' }), 'Done.'];
  expect((await p.talk(p.open({ mode: 'auto' }).start(), script)).results).toMatchObject([{ refused: true }]);
});
