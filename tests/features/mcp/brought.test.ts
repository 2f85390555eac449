import { expect, test } from 'vitest';
import { parseSpec } from '../../../src/features/mcp/spec.ts';
import { call } from '../../support/model-server.ts';
import { connected, scripted, tool } from './peers/peers.ts';

const variable = (name) => `\${${name}}`;

test("the project's folder and the home folder are filled in", () => {
  const args = [`${variable('CLAUDE_PROJECT_DIR')}/`, '~/a', '--db=~/b', 'a~/c', '~other'];
  const spec = parseSpec(
    { command: '~/bin/s', args, cwd: '~', env: { A: '~/d' } },
    { env: { HOME: '/h' }, folder: '/shop' },
  );
  expect(spec).toMatchObject({
    command: '/h/bin/s',
    args: ['/shop/', '/h/a', '--db=/h/b', 'a~/c', '~other'],
    cwd: '/h',
    env: { A: '/h/d' },
    unset: [],
  });
});

test('an unset variable is named, and stops a server whose path it would send to the root', async () => {
  const [token, root] = [variable('TOKEN'), `${variable('DATA')}/`].map((arg) =>
    scripted({ tools: [tool('a')] }, { args: [arg] }),
  );
  const { talk, offered } = await connected({ token: token.entry, root: root.entry });
  const { notices } = await talk([]);
  expect(notices).toEqual([
    expect.stringMatching(/root: DATA is not set/),
    expect.stringMatching(/token: Not set.*TOKEN/),
  ]);
  expect([offered().map(({ name }) => name), root.heard('started')]).toEqual([['mcp__token__a'], []]);
});

test.each([[{ quick: true, agent: 'ask' }], [{ quick: true, tools: ['mcp__s__*'] }], [{ agent: 'ask' }]])(
  '%j gets only the MCP tools that read',
  async (options) => {
    const server = scripted({ tools: [tool('look', { annotations: { readOnlyHint: true } }), tool('drop')] });
    const { talk, offered } = await connected({ s: server.entry }, { run: { mode: 'auto', ...options } });
    await talk([call('mcp__s__look', {}), call('mcp__s__drop', {}), call('mcp_call', { tool: 'mcp__s__drop' })]);
    expect([offered().map(({ name }) => name), server.called()]).toEqual([['mcp__s__look'], ['look']]);
  },
);
