import { describe, expect, test } from 'vitest';
import { bash, call, edit } from '../../support/model-server.ts';
import { rig } from './rig.ts';

/** Two turns: messages 0–3 and 4–7. */
async function twoTurns(more) {
  const r = await rig({ files: { a: 'v0\n', b: 'b0\n' }, ...more });
  await r.say([edit('a', 'v0', 'v1')], { prompt: 'first' });
  await r.say([bash('echo v2 > a; echo b1 > b')], { prompt: 'second' });
  return Object.assign(r, { state: () => `${r.read('a')}${r.read('b')}`.replaceAll('\n', ' ').trim() });
}

test('/undo shows the diff, goes back a turn at a time and tells the model; /redo goes forward', async () => {
  const r = await twoTurns();
  const { asked, notice } = await r.slash('/undo');
  expect(asked).toMatchObject([{ title: 'Undo “second”?', preview: { files: [{ path: 'a' }, { path: 'b' }] } }]);
  expect([notice, r.state()]).toEqual(['Undid 2 files: a, b. /redo brings the changes back.', 'v1 b0']);
  await r.say(['Noted.']);
  expect(r.sent()).toContain('a (modified), b (modified)');
  const states = [];
  for (const line of ['/undo', '/redo', '/redo', '/undo']) states.push((await r.slash(line)) && r.state());
  expect(states).toEqual(['v0 b0', 'v1 b0', 'v2 b1', 'v1 b0']);
  await expect(r.slash('/undo --froce')).rejects.toThrow('Use --force');
});

test('headless, /undo without --yes shows what it would do and does nothing', async () => {
  const r = await twoTurns();
  await r.session.close();
  const { code, out } = await r.run(['-c', '-p', '/undo']);
  expect([code, out, r.state()]).toEqual([1, expect.stringMatching(/v2.*v1.*add --yes/s), 'v2 b1']);
});

test('/diff is net, and shows nothing of a file that a rule hides', async () => {
  const r = await twoTurns();
  await r.slash('/permissions deny read(b)');
  const { display } = await r.slash('/diff', { interactive: false });
  expect(display.files).toMatchObject([
    { path: 'a', hunks: [{ lines: ['-v0', '+v2'] }] },
    { path: 'b', hunks: [] },
  ]);
});

test('/checkpoints leads from the timeline to one step or one file, and the restore can be undone', async () => {
  const r = await twoTurns();
  const [second, first] = (await r.slash('/checkpoints')).choices.items;
  expect([first.label, (await first.preview()).files[0].hunks[0].lines]).toEqual(['#1 edit a', ['-v0', '+v1']]);
  const onlyB = (await r.slash(second.command)).choices.items.find(({ label }) => label === 'Only b');
  await r.slash(onlyB.command);
  expect(r.state()).toBe('v2 b0');
  await r.slash((await r.slash(first.command)).choices.items[0].command);
  expect(r.state()).toBe('v0 b0');
  await r.slash('/undo');
  expect(r.state()).toBe('v2 b0');
  await expect(r.slash('/checkpoints 9')).rejects.toThrow('no checkpoint 9');
});

test('/fork moves a cut out of a tool round, keeps the files unless asked, and can undo what it inherited', async () => {
  const r = await twoTurns();
  const parent = r.session.stored.id;
  await expect(r.slash('/fork 8')).rejects.toThrow('from 0 to 7');
  expect((await r.slash('/fork 5')).notice).toContain('after message 4, since 5 is inside a round');
  expect([r.state(), r.session.stored.info.messageCount]).toEqual(['v2 b1', 5]);
  await r.slash(`/load ${parent}`);
  await r.slash('/fork --files 3');
  expect(r.state()).toBe('v1 b0');
  await r.slash('/undo');
  expect([r.state(), r.cairn.sessions.find(parent).messageCount]).toEqual(['v0 b0', 8]);
});

test('/rewind offers the prompts, forks, restores the files and hands the prompt back', async () => {
  const r = await twoTurns();
  const { items } = (await r.slash('/rewind')).choices;
  expect(items.map(({ label }) => label)).toEqual(['second', 'first']);
  await r.slash(items[1].command, { answer: async () => ({ choice: 'no' }) });
  expect([r.state(), r.cairn.sessions.list({}).length]).toEqual(['v2 b1', 1]);
  const { draft } = await r.slash(items[1].command);
  expect([draft, r.state(), r.session.stored.info.messageCount]).toEqual(['first', 'v0 b0', 0]);
  await r.slash('/redo');
  expect(r.state()).toBe('v2 b1');
});

test('/rewind marks only the prompts since which a change still stands', async () => {
  const r = await twoTurns();
  await r.slash('/undo');
  const { items } = (await r.slash('/rewind')).choices;
  expect(items.map(({ hint }) => hint)).toEqual(['', 'files changed since']);
});

test('/rewind can go further back from a rewind', async () => {
  const r = await twoTurns();
  await r.slash('/rewind 4');
  expect(r.state()).toBe('v1 b0');
  await r.slash('/rewind 0');
  expect(r.state()).toBe('v0 b0');
});

describe('the checkpoints tool', () => {
  const tool = (args) => call('checkpoints', args);

  test('lists, shows the latest, rolls back by path and restores by id, all within a turn that can be undone', async () => {
    const r = await twoTurns();
    const { results, of } = await r.say([
      tool({ action: 'list', path: 'b' }),
      tool({ action: 'latest', path: 'b' }),
      tool({ action: 'rollback', path: 'b' }),
      tool({ action: 'rollback', path: 'b' }),
      tool({ action: 'restore', id: '#1' }),
    ]);
    expect(results.map(({ ok }) => ok)).toEqual([true, true, true, false, true]);
    expect([results[0].text, results[1].text]).toEqual([
      expect.stringMatching(/^#2 [^\n]*$/),
      expect.stringContaining('-b0\n+b1'),
    ]);
    expect([r.state(), of('files_changed').map(({ paths }) => paths)]).toEqual(['v0 b0', [['b'], ['a']]]);
    await r.slash('/undo');
    expect(r.state()).toBe('v2 b1');
  });

  test.each(['/mode plan', '/mode manual', '/permissions deny edit(b)'])('restores nothing after %s', async (line) => {
    const r = await twoTurns();
    await r.slash(line);
    const { results } = await r.say([tool({ action: 'rollback' })]);
    expect([results[0].refused, r.state()]).toEqual([true, 'v2 b1']);
  });

  test('asks before it restores a protected file, even in auto mode', async () => {
    const r = await rig();
    r.write('.mcp.json', '{}');
    await r.say([bash('echo " " >> .mcp*')]);
    const { results } = await r.say([tool({ action: 'rollback' })]);
    expect([results[0].refused, r.read('.mcp.json')]).toEqual([true, '{} \n']);
  });

  test('takes under 550 bytes of the request', async () => {
    const r = await rig();
    await r.say(['Hello.']);
    const offered = JSON.parse(r.sent()).tools.find((each) => each.function.name === 'checkpoints');
    expect(Buffer.byteLength(JSON.stringify(offered))).toBeLessThan(550);
  });
});

test('what a turn’s checks build is undone with it, and what /check builds on its own', async () => {
  const r = await rig({ files: { a: 'v0' }, settings: { checks: { commands: ['echo built >> out'] } } });
  await r.say([edit('a', 'v0', 'v1')]);
  await r.slash('/check');
  expect(r.read('out')).toBe('built\nbuilt\n');
  await r.slash('/undo');
  expect([r.read('a'), r.read('out')]).toEqual(['v1', 'built\n']);
  await r.slash('/undo');
  expect([r.read('a'), r.has('out')]).toEqual(['v0', false]);
});

test('/checkpoints counts a moved file once, as its diff does', async () => {
  const r = await rig({ files: { a: 'a' } });
  await r.say([bash('mv a b')]);
  expect((await r.slash('/checkpoints')).choices.items[0].hint).toMatch(/ 1 file$/);
});

test('the list of changed files outlasts a compaction, without those that were undone', async () => {
  const r = await twoTurns();
  await r.slash('/undo');
  r.model.script = ['A summary that names no file.'];
  await r.slash('/compact');
  await r.say(['Noted.']);
  expect(r.sent()).toMatch(/This session has changed 1 file: a \(modified\)/);
});
