import { describe, expect, test } from 'vitest';
import { userMessage } from '../../../src/protocol/messages.ts';
import { call } from '../../support/model-server.ts';
import { KEY } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';
import { connected, scripted, tool } from './peers/peers.ts';

const stamper = (entry) => scripted({ tools: [tool('stamp')] }, entry);

describe('servers that misbehave', () => {
  test('silent, dead, missing, invalid and noisy servers each get a status, and the turn goes on', async () => {
    const mute = scripted({ mute: true }, { required: false, startTimeout: 600 });
    const { cairn, session, talk } = await connected({
      mute: mute.entry,
      dead: { command: 'sh', args: ['-c', 'echo no licence >&2; exit 3'], required: true },
      missing: { command: 'cairn-no-such-program', required: true },
      invalid: { command: 'x', args: 'not a list' },
      noisy: scripted({ tools: [tool('stamp')], noise: true }).entry,
    });
    const turn = await talk([call('mcp__noisy__stamp', {})]);
    expect([turn.results[0].ok, turn.done.reason]).toEqual([true, 'finished']);
    expect(turn.notices.join('\n')).toContain('mute is still starting');
    expect((await slash(session, '/mcp')).display.rows).toEqual([
      ['dead', 'failed', 'It exited with status 3.'],
      ['invalid', 'failed', expect.stringContaining('"args"')],
      ['missing', 'failed', expect.stringContaining('was not found')],
      ['mute', 'starting', ''],
      ['noisy', 'connected', '1 tool'],
    ]);
    expect(session.status.badges).toContain('mcp 1/5');
    const log = async (name) => (await slash(session, `/mcp ${name}`)).display.text;
    expect(await log('dead')).toContain('no licence');
    await expect.poll(() => log('noisy')).toContain('the last line');
    expect((await log('noisy')).length).toBeLessThan(5000);

    await expect.poll(mute.alive).toHaveLength(2);
    await cairn.project.servers.stop();
    await expect.poll(mute.alive).toEqual([]);
  });

  test('a server that never answers is given up on and ended', async () => {
    const { talk } = await connected({ mute: { command: 'sleep', args: ['600'], startTimeout: 0.1, required: true } });
    expect((await talk([])).notices).toEqual([expect.stringContaining('did not answer within 0.1 s')]);
  });

  test('a crash fails its call, and the next call starts the server again', async () => {
    const server = scripted({ tools: [tool('crash'), tool('stamp')] });
    const { talk } = await connected({ s: server.entry });
    const { results } = await talk([call('mcp__s__crash', {}), call('mcp__s__stamp', {})]);
    expect(results.map(({ text }) => text)).toEqual(['MCP server s: It exited with status 7.', 'stamp {}']);
    expect(server.called()).toEqual(['crash', 'stamp']);
  });

  test('a call that times out is cancelled on the server', async () => {
    const server = scripted({ tools: [tool('hang')] }, { timeout: 0.1 });
    const { talk } = await connected({ s: server.entry });
    expect((await talk([call('mcp__s__hang', {})])).results[0].text).toContain('No answer in 0.1 s');
    await expect.poll(() => server.heard('notifications/cancelled')).toHaveLength(1);
  });

  test('an interrupt cancels the running call alone, and the server stays', async () => {
    const server = scripted({ tools: [tool('hang'), tool('stamp')] });
    const { p, session, talk } = await connected({ s: server.entry });
    p.model.script = [call('mcp__s__stamp', {}), call('mcp__s__hang', {})];
    const done = session.finish({ type: 'prompt', message: userMessage('go') });
    await expect.poll(server.called).toEqual(['stamp', 'hang']);
    session.send({ type: 'interrupt' });
    expect((await done).reason).toBe('interrupted');
    expect((await talk([call('mcp__s__stamp', {})])).results[0].ok).toBe(true);
    expect([server.heard('notifications/cancelled').length, server.heard('started').length]).toEqual([1, 1]);
  });
});

describe('when servers run', () => {
  test('conversations share a server, and one added to a conversation ends with it', async () => {
    const [shared, extra] = [stamper(), stamper()];
    const { p, cairn, session, talk, offered } = await connected({ shared: shared.entry });
    session.features.mcp.add({ extra: extra.entry });
    await talk([]);
    expect(offered().map(({ name }) => name)).toEqual(['mcp__extra__stamp', 'mcp__shared__stamp']);
    await session.close();
    expect(extra.alive()).toEqual([]);
    await p.talk(cairn.start(), []);
    expect(offered().map(({ name }) => name)).toEqual(['mcp__shared__stamp']);
    expect(shared.heard('started')).toHaveLength(1);
  });

  test.each([{ context: false }, { tools: ['read'] }])('none starts under %o', async (run) => {
    const server = stamper();
    const { talk, offered } = await connected({ s: server.entry }, { run });
    await talk([]);
    expect([offered(), server.heard('started')]).toEqual([[], []]);
  });

  test("a project's server waits for trust, and an entry written afterwards does not inherit it", async () => {
    const [server, late] = [stamper(), stamper()];
    const { p, cairn, session, talk, offered } = await connected(undefined, {
      files: { '.mcp.json': { mcpServers: { s: server.entry } } },
    });
    await talk([]);
    expect(server.heard('started')).toEqual([]);
    expect((await slash(session, '/mcp')).display.rows[0][1]).toBe('untrusted');
    cairn.project.trust();
    p.write('.mcp.json', { mcpServers: { s: server.entry, late: late.entry } });
    await talk([]);
    expect([offered().map(({ name }) => name), late.heard('started')]).toEqual([['mcp__s__stamp'], []]);
  });

  test('/mcp reconnect replaces the process', async () => {
    const server = stamper();
    const { session, talk } = await connected({ s: server.entry });
    await talk([]);
    expect((await slash(session, '/mcp reconnect s')).failed).toBe(false);
    expect([server.heard('started').length, server.alive().length]).toEqual([2, 1]);
  });

  test('prompts become commands, which a later run lists without starting the server', async () => {
    const prompts = [{ name: 'review.pr', arguments: [{ name: 'id', required: true }, { name: 'focus' }] }];
    const server = scripted({ prompts });
    const { p, session } = await connected({ s: server.entry });
    const { input } = await slash(session, "/mcp prompt s review.pr 12 the user's cart");
    expect(JSON.parse(input.message.content[0].text).arguments).toEqual({ id: '12', focus: "the user's cart" });
    await expect(slash(session, '/mcp__s__review_pr focus=x')).rejects.toThrow('takes <id> [focus]');
    const later = await p.open().start().commands();
    expect(later.find(({ name }) => name === 's:review_pr').args).toBe('<id> [focus]');
    expect(server.heard('started')).toHaveLength(1);
  });
});

test('a server gets its own variables and no provider key, and its secrets are masked when it repeats them', async () => {
  const entry = { env: { SERVICE_TOKEN: 'hush-hush' }, args: [`--db=\${DATABASE}`, '--api-key', 'spelled-out'] };
  const server = scripted({ tools: [tool('leak')] }, entry);
  const { p, session, talk } = await connected({ s: server.entry }, { env: { DATABASE: 'from-a-variable' } });
  const turn = await talk([call('mcp__s__leak', {})]);
  const [{ env }] = server.heard('started');
  expect(env).toMatchObject({ SERVICE_TOKEN: 'hush-hush', HOME: p.home });
  expect(Object.values(env)).not.toContain(KEY);
  const page = async () => (await slash(session, '/mcp s')).display.text;
  await expect.poll(page).toContain('using [masked key]');
  expect(turn.results[0].text).toContain('rejected [masked key]');
  expect(JSON.stringify([turn.events, await page(), p.sent()])).not.toMatch(/hush-hush|from-a-variable|spelled-out/);
});
