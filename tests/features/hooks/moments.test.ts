import { describe, expect, test } from 'vitest';
import { bash, call } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

const LOG = 'cat >> "$HOME/events"';
const eventsOf = (p) =>
  p
    .read('../home/events')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const claude = (command, match) => ({ format: 'claude', command, match });
const says = (json) => `echo '${JSON.stringify(json)}'`;
const specific = (hookSpecificOutput) => says({ hookSpecificOutput });

test("hooks run at a session's start and end, and around a summary", async () => {
  const log = [{ command: LOG }];
  const sessionStart = [...log, { command: 'echo on-a-branch', match: 'startup|compact' }];
  const p = await project({ settings: { hooks: { sessionStart, sessionEnd: log, beforeCompact: log } } });
  const cairn = p.open();
  await cairn.start().close();
  const session = cairn.start();
  for (const _ of [1, 2]) await p.talk(session, ['Yes.']);
  expect(p.sent().match(/on-a-branch/g)).toHaveLength(1);
  await slash(session, '/compact the tests');
  await p.talk(session, []);
  expect(p.sent().match(/on-a-branch/g)).toHaveLength(1);
  await session.close();
  await p.talk(cairn.resume(session.id), []);
  expect(eventsOf(p)).toMatchObject([
    { event: 'sessionStart', source: 'startup', sessionId: session.id },
    { event: 'beforeCompact', trigger: 'manual', focus: 'the tests' },
    { event: 'sessionStart', source: 'compact' },
    { event: 'sessionEnd' },
    { event: 'sessionStart', source: 'resume' },
  ]);
});

describe("a hook in Claude Code's format", () => {
  async function turnWith(hooks, script, options) {
    const p = await project({ files: { 'src/a.txt': 'one two\n', 'b.txt': '' }, settings: { hooks }, git: true });
    const session = p.open({ mode: 'auto', attended: Boolean(options) }).start({ cwd: 'src' });
    return { p, session, ...(await p.talk(session, [...script, 'Done.', 'Done.'], options)) };
  }

  test('gets the input that it was written for', async () => {
    const log = [claude(LOG)];
    const edits = [
      { old_string: 'one', new_string: '1' },
      { old_string: 'two', new_string: '2' },
    ];
    const { p, session } = await turnWith(
      { prompt: log, beforeTool: [claude(LOG, 'Read|Edit|Bash')], afterTool: [claude(LOG, '^Wr.*')], turnEnd: log },
      [
        call('read', { paths: ['a.txt', 'gone.txt'] }),
        call('edit', { path: 'a.txt', edits }),
        call('apply_patch', {
          input: '*** Begin Patch\n*** Add File: c.txt\n+c\n*** Delete File: a.txt\n*** End Patch',
        }),
        call('write', { path: 'c.txt/no', content: '' }),
      ],
    );
    expect(eventsOf(p)).toMatchObject([
      { hook_event_name: 'UserPromptSubmit', prompt: 'do the task', session_id: session.id, cwd: p.at('src') },
      { hook_event_name: 'PreToolUse', tool_name: 'Read', tool_input: { file_path: p.at('src/a.txt') } },
      { tool_name: 'Read', tool_input: { file_path: p.at('src/gone.txt') } },
      { tool_name: 'Edit', tool_input: { file_path: p.at('src/a.txt'), new_string: '1\n2' } },
      { tool_name: 'Bash', tool_input: { command: expect.stringMatching(/^rm -rf .*a\.txt/) } },
      {
        hook_event_name: 'PostToolUse',
        tool_name: 'Write',
        tool_input: { content: 'c\n' },
        tool_response: { success: true },
      },
      { hook_event_name: 'Stop', stop_hook_active: false },
    ]);
  });

  test.each([
    [`f=b.txt; test -f "\${CLAUDE_PROJECT_DIR}/\${f}" -a -f b.txt && echo found >&2 && exit 2`, 'says: found'],
    [specific({ permissionDecision: 'deny', permissionDecisionReason: 'x'.repeat(30_000) }), 'says: xxx'],
    [says({ decision: 'block', reason: 'not now' }), 'says: not now'],
    [specific({ permissionDecision: 'ask' }), 'nobody to ask'],
    [specific({ permissionDecision: 'allow', updatedInput: { command: 'safe touch' } }), 'safe touch'],
    ['./missing.sh', 'exited with 127'],
  ])('refuses a call (%#)', async (command, why) => {
    const { p, results } = await turnWith({ beforeTool: [claude(command, 'Bash')] }, [bash('touch made')]);
    expect([results[0].text, p.has('src/made')]).toEqual([expect.stringContaining(why), false]);
  });

  test('lets a call through on exit 1 or a yes, and can tell the model and the user', async () => {
    const beforeTool = [
      claude('grep -q forbidden && exit 2'),
      claude(
        specific({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?', additionalContext: 'mind-the-gap' }),
      ),
      claude(says({ systemMessage: 'Logged.' })),
    ];
    const { p, notices, of } = await turnWith({ beforeTool }, [bash('touch made')], {
      answer: () => ({ choice: 'yes' }),
    });
    expect([p.has('src/made'), notices, of('approval')[0].question.reason]).toEqual([true, ['Logged.'], 'Sure?']);
    expect(p.sent()).toContain('mind-the-gap');
  });

  test('can end the turn, or send the model back', async () => {
    const stopped = await turnWith({ beforeTool: [claude(says({ continue: false, stopReason: 'Enough.' }))] }, [
      bash('touch made'),
    ]);
    expect([stopped.done.reason, stopped.p.has('src/made')]).toEqual(['limit', false]);
    const once = `grep -q '"stop_hook_active":true' || ${says({ decision: 'block', reason: 'run-the-tests' })}`;
    const { p, done } = await turnWith({ turnEnd: [claude(once)] }, []);
    expect([done.reason, p.sent().match(/run-the-tests/g)]).toEqual(['finished', ['run-the-tests']]);
  });
});
