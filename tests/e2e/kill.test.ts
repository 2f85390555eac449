import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textOf } from '../../src/protocol/messages.ts';
import { bash, call, edit } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

const FILES = { 'a.txt': 'alpha\n', 'b.txt': 'beta\n', 'd/c.txt': 'gamma\n' };
/** The command names its project, so that it can be told from other tests' in the list of processes. */
const scriptFor = (mark) => [
  {
    text: 'First I look.',
    calls: [
      ['read', { path: 'a.txt' }],
      ['search', { pattern: 'beta' }],
    ],
  },
  { text: 'Then I edit.', ...edit('a.txt', 'alpha', 'omega') },
  bash(`echo more >> b.txt; mkdir gen; echo x > gen/new.txt; rm -r d; : ${mark}`),
  {
    calls: [
      ['write', { path: 'new/e.txt', content: 'new\n' }],
      ['move', { from: 'b.txt', to: 'moved.txt' }],
    ],
  },
  call('delete', { path: 'a.txt' }),
  'All done.',
];
/** Tool calls, results and replies; each is an event after which a kill can come. */
const MOMENTS = 28;
const isMoment = ({ type }) => ['user', 'usage', 'tool_call', 'tool_start', 'tool_result'].includes(type);

const eventsOf = (out) =>
  out
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

function tree(dir) {
  const names = fs.readdirSync(dir, { recursive: true }).sort();
  return names.map((name) => [
    name,
    fs.statSync(`${dir}/${name}`).isFile() && fs.readFileSync(`${dir}/${name}`, 'utf8'),
  ]);
}

// For the long run: KILL_RUNS=200 npx vitest run tests/e2e/kill.test.ts
const kills = fc.sample(fc.tuple(fc.noBias(fc.integer({ min: 1, max: MOMENTS })), fc.noBias(fc.nat(25))), {
  seed: 9,
  numRuns: Number(process.env.KILL_RUNS ?? 8),
});

test.each(kills)(
  'killed after event %i and %i ms more, a session loses no message, undoes and resumes',
  async (moment, lateMs) => {
    const p = await project({ files: FILES });
    const before = tree(p.dir);
    const mark = `run-of-${path.basename(p.root)}`;
    p.model.script = scriptFor(mark);
    const child = p.start(['--yes', '--json', '-p', 'work']);
    await new Promise((resolve) => {
      child.stdout.on('data', () => eventsOf(child.out).filter(isMoment).length >= moment && resolve());
      child.on('exit', resolve);
    });
    // The pause only picks the moment of the kill; nothing depends on its length.
    await sleep(lateMs);
    child.kill('SIGKILL');
    const events = eventsOf((await child.exited).out);
    // A command outlives a killed Cairn. The undo below must see where it ended.
    await expect.poll(() => p.sh('ps -A -ww -o args=').includes(mark)).toBe(false);

    const cairn = p.open({ mode: 'auto' });
    const session = cairn.resume(events.find(({ type }) => type === 'session').id);
    const entries = session.stored.since(0).map(({ entry }) => entry);
    const count = (items, key, value) => items.filter((item) => item[key] === value).length;
    expect(textOf(entries.find(({ role }) => role === 'user'))).toBe('work');
    expect(count(entries, 'role', 'assistant')).toBeGreaterThanOrEqual(count(events, 'type', 'usage'));
    expect(entries.map(({ callId }) => callId)).toEqual(
      expect.arrayContaining(events.filter(({ type }) => type === 'tool_result').map(({ id }) => id)),
    );

    if (JSON.stringify(tree(p.dir)) !== JSON.stringify(before)) await slash(session, '/undo');
    expect(tree(p.dir)).toEqual(before);

    // The scripted model fails the test if this request is one that a provider would reject.
    session.choice.choose(`${['chat', 'responses', 'messages'][moment % 3]}/scripted`);
    expect((await p.talk(session, ['Back.'])).text).toBe('Back.');
  },
);

const CHANGE = `echo omega > a.txt; rm -r d; mkdir many; for n in $(seq 0 59); do echo $n > many/$n.txt; done`;
const runs = Math.ceil(kills.length / 4);
const shares = fc.sample(fc.noBias(fc.nat(100)), { seed: 9, numRuns: runs }).map((percent) => percent / 100);

/** Kills Cairn `lateMs` after `ready` holds, unless it has ended by then. */
async function killWhen(child, ready, lateMs) {
  while (child.exitCode === null && !ready()) await sleep(1);
  await sleep(lateMs);
  child.kill('SIGKILL');
  await child.exited;
}

test.each(shares)('killed during /apply (%d), the work can still be undone, and applied whole', async (share) => {
  const p = await project({ files: FILES });
  const before = tree(p.dir);
  const { id } = await p.turn([bash(CHANGE)], ['--yes', '-w', 'side']);
  const [{ path: copy }] = await p.json('worktrees', 'list');
  await killWhen(p.start(['-r', id, '--yes', '-p', '/apply']), () => p.has('many/0.txt'), share * 10);
  const session = p.open({ mode: 'auto' }).resume(id);
  await slash(session, '/undo');
  expect(tree(p.dir)).toEqual(before);
  await slash(session, '/apply');
  expect(tree(p.dir)).toEqual(tree(copy));
});

test.each(shares)(
  'killed during a race (%d), the workspace is untouched or undoes, and no copy stays',
  async (share) => {
    const p = await project({ git: true, files: FILES });
    p.model.always = ({ results, tools }) =>
      results.length || !tools.length ? 'Done.' : call('write', { path: 'e.txt', content: 'new\n' });
    const child = p.start(['--yes', '--json', '--race', '2', '-p', 'work']);
    const stages = () => eventsOf(child.out).filter(({ type }) => type === 'race').length;
    await killWhen(child, () => stages() > share * 14, 0);
    const cairn = p.open({ mode: 'auto' });
    if (p.has('e.txt')) await slash(cairn.resume(eventsOf(child.out)[0].id), '/undo');
    expect(await (await cairn.worktrees()).list()).toEqual([]);
    expect(p.sh('git status --porcelain; git branch; git worktree list | wc -l')).toBe('* trunk\n1\n');
    // Whatever an attempt had written can still be applied.
    const wrote = ({ id }) => cairn.sessions.entries(id).some(({ entry }) => entry.role === 'tool' && entry.ok);
    const attempt = cairn.sessions.list({}).find((info) => info.parentId && wrote(info));
    if (attempt) await slash(cairn.resume(attempt.id), '/apply');
    expect(p.has('e.txt')).toBe(Boolean(attempt));
  },
);
