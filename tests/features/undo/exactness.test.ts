import fs from 'node:fs';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { PLANT, SETTINGS, scriptOf, turn } from './mischief.ts';
import { rig } from './rig.ts';

// For a long run: UNDO_SEQUENCES=2000 UNDO_KILLS=1000 UNDO_SEED=1 npx vitest run tests/features/undo/exactness.test.ts
const { UNDO_SEQUENCES = 10, UNDO_KILLS = 3, UNDO_SEED = 7 } = process.env;
const sample = (arbitrary, runs) =>
  fc
    .sample(arbitrary, { seed: Number(UNDO_SEED), numRuns: Number(runs), unbiased: true })
    .map((each, at) => [at, each]);

/** The tree by other programs than Cairn: every path's kind, mode and target, and every file's hash. */
const LIST = `find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec md5sum {} + | sort -k 2`;
const hashOf = (r) => r.sh(LIST).split('\n');
const isOnDisk = (r, word) => r.sh(`grep -rlsF -- '${word}' . "$CAIRN_HOME/set-aside" || true`) !== '';
const broughtIn = (r) => r.sh(`grep -rhoE 'bringIn-[0-9]+-' . || true`).split('\n').filter(Boolean);
const tally = { undos: 0, redos: 0, conflicts: 0, kills: 0 };
afterAll(() => process.env.UNDO_SEED && console.log(tally));

async function planted() {
  const r = await rig({ settings: SETTINGS });
  r.sh(PLANT);
  return r;
}

/** A turn that adds up to nothing may still be there to pass over, so each ends by changing a file. */
const stamp = (count) => () => `echo ${count} > turn`;

async function undo(r, expected, line = '/undo') {
  const words = broughtIn(r);
  await r.slash(line);
  tally.undos += 1;
  expect(words.filter((word) => !isOnDisk(r, word))).toEqual([]);
  if (expected) expect(hashOf(r)).toEqual(expected);
}

/** The user saves a file somewhere, new or not. Undo may refuse, but even forced it loses nothing. */
async function undoAroundUser(r, expected, { edits, pick }) {
  const places = r.sh(`find . -type ${edits ? 'f -size -2' : 'd'} ! -path '*.ignored*' ! -name .gitignore | sort`);
  const place = places
    .trim()
    .split('\n')
    .at(pick % places.trim().split('\n').length);
  fs.appendFileSync(r.at(edits ? place : `${place}/mine`), 'my own words\n');
  const saved = hashOf(r);
  await undo(r).catch(async (error) => {
    expect([error.message, hashOf(r)]).toEqual([expect.stringContaining('cannot be merged'), saved]);
    tally.conflicts += 1;
    await undo(r, undefined, '/undo --force');
  });
  expect(isOnDisk(r, 'my own words')).toBe(true);
  const theirs = r.sh(`grep -rlF 'my own words' . || true`).trim().split('\n');
  const pathOf = (line) => /\.(\/\S*)?/.exec(line)?.[0];
  const isOthers = (line) => !theirs.some((file) => `${file}/`.startsWith(`${pathOf(line)}/`));
  expect(hashOf(r).filter(isOthers)).toEqual(expected.filter(isOthers));
}

const sequence = fc.record({
  turns: fc.array(fc.record({ calls: turn, again: fc.boolean() }), { minLength: 1, maxLength: 3 }),
  user: fc.option(fc.record({ edits: fc.boolean(), pick: fc.nat(50) }), { freq: 2 }),
});

test.each(sample(sequence, UNDO_SEQUENCES))('sequence %i is undone and redone exactly', async (_, { turns, user }) => {
  const r = await planted();
  const hashes = [hashOf(r)];
  for (const { calls, again } of turns) {
    const { results } = await r.say(scriptOf(r, calls, stamp(hashes.length)));
    expect(results.filter(({ name, refused }) => name === 'bash' && refused)).toEqual([]);
    hashes.push(hashOf(r));
    if (!again) continue;
    await undo(r, hashes.at(-2));
    await r.slash('/redo');
    tally.redos += 1;
    expect(hashOf(r)).toEqual(hashes.at(-1));
  }
  for (const expected of hashes.slice(1, -1).reverse()) await undo(r, expected);
  await (user ? undoAroundUser(r, hashes[0], user) : undo(r, hashes[0]));
});

/** Makes Cairn kill itself just before its nth change to the workspace. */
const dieAt = (nth) => `const fs = require('fs'); let count = 0;
  for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'linkSync', 'symlinkSync', 'chmodSync']) {
    const real = fs[name];
    fs[name] = (...args) => {
      const inside = args.some((arg) => String(arg).startsWith(process.cwd() + '/'));
      if (inside && ++count === ${nth}) process.kill(process.pid, 'SIGKILL');
      return real(...args);
    };
  }`;

/** Runs a slash command in a Cairn that dies part-way, and says whether it did before it could finish. */
async function killedIn(r, line, nth) {
  const { id } = r.session.stored;
  await r.session.close();
  r.write('../die.cjs', dieAt(nth));
  const env = { NODE_OPTIONS: `--require ${r.at('../die.cjs')}` };
  const { code, err } = await r.run(['-c', '--yes', '-p', line], { env });
  expect([0, null], err).toContain(code);
  r.session = r.cairn.resume(id);
  if (code === null) tally.kills += 1;
  return code === null;
}

const killing = fc.record({
  calls: turn,
  during: fc.constantFrom('undo', 'undo', 'redo', 'command'),
  share: fc.nat(99),
});

test.each(sample(killing, UNDO_KILLS))(
  'after kill %i the work is finished exactly',
  async (_, { calls, during, share }) => {
    const r = await planted();
    const before = hashOf(r);
    if (during === 'command') {
      // The last random command kills the Cairn that this test started, and the closing one never runs.
      const script = scriptOf(r, [...calls, [{ kind: 'rename', p: 'd', q: 'b' }]]).slice(0, -1);
      const fatal = () => {
        const [[tool, { command }]] = script.at(-1)().calls;
        return { calls: [[tool, { command: `${command}; echo 1 > turn; kill -9 ${child.pid}` }]] };
      };
      r.model.script = [...script.slice(0, -1), fatal];
      const child = r.start(['--yes', '-p', 'go']);
      expect((await child.exited).code).toBe(null);
      tally.kills += 1;
      r.session = r.cairn.resume(r.cairn.sessions.list({})[0].id);
      return undo(r, before);
    }
    await r.say(scriptOf(r, calls, stamp(1)));
    const after = hashOf(r);
    const differing = after.filter((line) => !before.includes(line)).length;
    const nth = 1 + Math.floor((share / 100) * Math.ceil(differing / 2));
    if (during === 'redo') await undo(r, before);
    if (await killedIn(r, `/${during}`, nth)) await r.slash(`/${during}`);
    expect(hashOf(r)).toEqual(during === 'undo' ? before : after);
    await r.slash(during === 'undo' ? '/redo' : '/undo');
    expect(hashOf(r)).toEqual(during === 'undo' ? after : before);
  },
);
