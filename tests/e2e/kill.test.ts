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
