import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, call, edit } from '../../support/model-server.ts';
import { rig, treeOf } from './rig.ts';

// The expected tree is a plain model: each file is a mode and a row of slots, one to a line. The agent and the
// user write to different slots, so undo must take the agent's values back and keep the user's, or refuse.
const NAMES = ['a', 'b', 'd/c', 'd/e/f'];
const AGENT_SLOTS = [0, 2];
const USER_SLOTS = [1, 3];
const name = fc.constantFrom(...NAMES);
const change = fc.record({
  by: fc.constantFrom('tool', 'command'),
  kind: fc.constantFrom('set', 'set', 'set', 'remove', 'move', 'chmod'),
  name,
  to: name,
  slot: fc.constantFrom(...AGENT_SLOTS),
});
const action = fc.oneof(
  { weight: 3, arbitrary: fc.record({ turn: fc.array(change, { minLength: 1, maxLength: 3 }) }) },
  { weight: 3, arbitrary: fc.record({ user: name, slot: fc.constantFrom(...USER_SLOTS) }) },
  { weight: 3, arbitrary: fc.constant({ go: 'undo' }) },
  { weight: 2, arbitrary: fc.constant({ go: 'redo' }) },
);

const textOf = ({ slots }) => slots.map((value, index) => `${index}=${value};\r\n--${index}\n`).join('');
const equal = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const fresh = (value) => ({ mode: '644', slots: [value, value, value, value] });
const withSlot = (file, slot, value) => ({ ...file, slots: file.slots.with(slot, value) });

/** Applies a change to the model, and returns the call that makes it. */
function act(files, { by, kind, name, to, slot }, value) {
  const file = files[name];
  const tool = by === 'tool';
  if (!file) {
    files[name] = fresh(value);
    const content = textOf(files[name]);
    if (tool) return call('write', { path: name, content });
    return bash(`mkdir -p ${path.dirname(name)}; printf '%s' '${content}' > ${name}`);
  }
  if (kind === 'chmod') {
    files[name] = { ...file, mode: file.mode === '644' ? '755' : '644' };
    return bash(`chmod ${files[name].mode} ${name}`);
  }
  if (kind === 'set' || (kind === 'move' && files[to])) {
    files[name] = withSlot(file, slot, value);
    const [from, into] = [`${slot}=${file.slots[slot]};`, `${slot}=${value};`];
    return tool ? edit(name, from, into) : bash(`sed -i.bak 's/${from}/${into}/' ${name}; rm ${name}.bak`);
  }
  delete files[name];
  if (kind === 'remove') return tool ? call('delete', { path: name }) : bash(`rm ${name}`);
  files[to] = file;
  return tool ? call('move', { from: name, to }) : bash(`mkdir -p ${path.dirname(to)}; mv ${name} ${to}`);
}

/** The files with the step from `before` to `after` taken out; undefined on a conflict. */
function reversed(files, { before, after }) {
  const next = { ...files };
  for (const name of NAMES) {
    const [old, made, now] = [before[name], after[name], files[name]];
    if (equal(old, made)) continue;
    if (equal(now, made) || equal(now, old)) next[name] = old;
    else if (!old || !made || !now) return undefined;
    else {
      const pick = (was, became, is) => (is === became ? was : was === became || is === was ? is : undefined);
      const slots = now.slots.map((value, slot) => pick(old.slots[slot], made.slots[slot], value));
      if (slots.includes(undefined)) return undefined;
      next[name] = { mode: pick(old.mode, made.mode, now.mode), slots };
    }
  }
  return next;
}

const rendered = (files) =>
  Object.fromEntries(
    NAMES.flatMap((name) => (files[name] ? [[name, `${files[name].mode} ${textOf(files[name])}`]] : [])),
  );

test('after any sequence of changes, edits, undos and redos the tree is as expected, with no edit lost', async () => {
  const r = await rig();
  const umask = process.umask(0o022);
  const seen = { undo: 0, redo: 0, merged: 0, refused: 0 };
  const check = async (actions) => {
    await r.session.close();
    r.session = r.cairn.start();
    for (const entry of fs.readdirSync(r.dir)) fs.rmSync(r.at(entry), { recursive: true });
    let files = { a: fresh('a'), 'd/c': fresh('c') };
    for (const [name, file] of Object.entries(files)) r.write(name, textOf(file));
    const stacks = { undo: [], redo: [] };
    let count = 0;
    for (const { turn, user, slot, go } of actions) {
      const before = { ...files };
      if (turn) {
        const folders = Object.keys(r.tree());
        const { results } = await r.say(turn.map((each) => act(files, each, `v${++count}`)));
        expect(results.filter(({ ok }) => !ok)).toEqual([]);
        const step = { before, after: { ...files } };
        if (!equal(rendered(before), rendered(files)) || !equal(folders, Object.keys(r.tree()))) stacks.undo.push(step);
      } else if (user) {
        files[user] = withSlot(files[user] ?? fresh(`u${++count}`), slot, `u${++count}`);
        r.write(user, textOf(files[user]));
      } else {
        const step = stacks[go].at(-1);
        const next = step && reversed(files, step);
        const onDisk = r.tree();
        const outcome = await r.slash(`/${go}`).catch((error) => error);
        if (next) {
          expect(outcome).not.toBeInstanceOf(Error);
          seen[go] += 1;
          if (outcome.asked[0]?.reason?.includes('are kept')) seen.merged += 1;
          stacks[go].pop();
          files = next;
          if (go === 'redo') stacks.undo.push(step.turn);
          else if (!equal(onDisk, r.tree())) stacks.redo.push({ before, after: { ...files }, turn: step });
        } else {
          if (step) seen.refused += 1;
          expect([outcome.message, r.tree()]).toEqual([
            expect.stringMatching(step ? /cannot be merged/ : /is nothing to/),
            onDisk,
          ]);
        }
      }
      const found = Object.entries(treeOf(r.dir)).filter(([, what]) => !what.startsWith('folder'));
      expect(Object.fromEntries(found)).toEqual(rendered(files));
    }
  };
  const sequences = fc.array(action, { minLength: 8, maxLength: 16 });
  await fc
    .assert(fc.asyncProperty(sequences, check), { seed: 31, numRuns: 15, endOnFailure: true })
    .finally(() => process.umask(umask));
  expect(Object.entries(seen).filter(([, times]) => times === 0)).toEqual([]);
});
