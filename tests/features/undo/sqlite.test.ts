import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import readline from 'node:readline';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { capture } from '../../../src/features/undo/record/capture.ts';
import { Listings } from '../../../src/features/undo/record/listings.ts';
import { Pace } from '../../../src/features/undo/record/pace.ts';
import { walk } from '../../../src/features/undo/record/walk.ts';
import { holdersByLsof } from '../../../src/features/undo/sqlite/holders.ts';
import { Blobs } from '../../../src/features/undo/store/blobs.ts';
import { Store } from '../../../src/features/undo/store/store.ts';
import { bash, call } from '../../support/model-server.ts';
import { tempDir } from '../../support/temp.ts';
import { rig } from './rig.ts';

/** Runs one statement and ends, by closing or by dying with its side files in place. Given none, it reads them. */
const CLIENT = `
  const [file, sql, ending] = process.argv.slice(2);
  const db = new (require(${JSON.stringify(createRequire(import.meta.url).resolve('better-sqlite3'))}))(file);
  if (sql) {
    db.exec(sql);
    if (ending === 'die') process.kill(process.pid, 'SIGKILL');
    db.close();
  } else
    require('readline').createInterface(process.stdin)
      .on('line', (line) => (db.exec(line), console.log('done')))
      .on('close', () => db.close());`;
const CREATE = 'CREATE TABLE t (n, pad); INSERT INTO t VALUES (1, 0);';
const WAL = `PRAGMA journal_mode = WAL; ${CREATE}`;
const add = (n, bytes = 0) => `INSERT INTO t VALUES (${n}, randomblob(${bytes}));`;
const SPILL = `PRAGMA cache_size = 1; BEGIN; ${add(9, 200_000)}`;
const sql = (text, ending = 'close', file = 'app.db') =>
  `{ "${process.execPath}" ../client.cjs "${file}" "${text}" ${ending} || true; } 2>/dev/null`;

async function withDatabase(setUp, layout = {}) {
  const r = await rig({ ...layout, files: { note: 'old', ...layout.files } });
  r.write('../client.cjs', CLIENT);
  if (setUp) r.sh(setUp);
  return Object.assign(r, {
    /** From a copy, so that looking changes nothing. */
    rows(name = 'app.db') {
      const copy = path.join(tempDir(), 'copy');
      for (const side of ['', '-wal', '-journal'])
        if (fs.existsSync(r.at(name + side))) fs.copyFileSync(r.at(name + side), copy + side);
      const db = new Sqlite(copy, { fileMustExist: true });
      expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
      const rows = db.prepare('SELECT n FROM t').pluck().all();
      db.close();
      return rows;
    },
    async hold(first = 'SELECT * FROM t', name = 'app.db') {
      const child = spawn(process.execPath, [r.at('../client.cjs'), r.at(name)]);
      onTestFinished(() => void child.kill('SIGKILL'));
      const lines = readline.createInterface(child.stdout);
      const run = (text) => child.stdin.write(`${text}\n`) && once(lines, 'line');
      await run(first);
      return { pid: child.pid, run, close: () => child.stdin.end() && once(child, 'exit') };
    },
  });
}

describe('a closed database goes back whole', () => {
  test.each([
    ['its log was folded in', sql(WAL, 'die'), sql(add(2))],
    ['only its log changed', sql(WAL, 'die'), sql(add(2), 'die')],
    ['a log was left behind', sql(WAL), sql(add(2), 'die')],
    ['an unfinished transaction was rolled back', sql(CREATE + SPILL, 'die'), sql(add(2))],
    ['a transaction was left unfinished', sql(CREATE), sql(add(2) + SPILL, 'die')],
    ['it was deleted', sql(WAL, 'die'), 'rm app.db*'],
    ['it was moved to a new folder', sql(WAL, 'die'), 'mkdir d; mv app.db* d'],
  ])('when %s', async (_, setUp, command) => {
    const r = await withDatabase(setUp);
    const before = r.tree();
    await r.say([bash(command)]);
    const after = r.tree();
    expect(after).not.toEqual(before);
    for (const [line, tree] of [
      ['/undo', before],
      ['/redo', after],
      ['/undo', before],
    ]) {
      await r.slash(line);
      expect(r.tree()).toEqual(tree);
    }
    expect(r.rows()).toEqual([1]);
  });

  test('under any name, and a file that is only named like a journal is left to itself', async () => {
    const r = await withDatabase(sql(WAL, 'die', 'my data-wal'), { files: { trip: 'a', 'trip-journal': 'b' } });
    await r.say([bash(`${sql(add(2), 'close', 'my data-wal')}; echo c > trip-journal`)]);
    r.write('trip', 'mine');
    await r.slash('/undo');
    expect([r.rows('my data-wal'), r.read('trip'), r.read('trip-journal')]).toEqual([[1], 'mine', 'b']);
  });

  test('when one member is named, by the user or the model', async () => {
    const r = await withDatabase(sql(WAL, 'die'));
    await r.say([bash(sql(add(2)))]);
    await r.slash('/checkpoints 1 restore app.db-wal');
    expect(r.rows()).toEqual([1]);
    await r.say([bash(sql(add(3))), call('checkpoints', { action: 'rollback', path: 'app.db' })]);
    expect(r.rows()).toEqual([1]);
  });

  test('when git tracks it in an ignored folder', async () => {
    const r = await withDatabase(`mkdir d; ${sql(WAL, 'die', 'd/a')}`, { files: { '.gitignore': 'd/\n' } });
    r.sh('git init -q; git add -f d/a');
    await r.say([bash(sql(add(2), 'close', 'd/a'))]);
    await r.slash('/undo');
    expect(r.rows('d/a')).toEqual([1]);
  });
});

describe('a later write is a conflict, and --force replaces every member', () => {
  test.each([
    ['to the database, where the turn changed the log', bash(sql(add(2), 'die')), 'close'],
    ['to a new log, where the turn changed the database', bash(sql(add(2))), 'die'],
    ['to the database, where a file tool deleted the log', call('delete', { path: 'app.db-wal' }), 'close'],
  ])('%s', async (_, change, ending) => {
    const r = await withDatabase(`${sql(WAL)}; ${sql(add(5), 'die')}`);
    await r.say([change]);
    r.sh(sql(add(3), ending));
    const [mine, rows] = [r.tree(), r.rows()];
    await expect(r.slash('/undo')).rejects.toThrow('Nothing was changed: app.db has');
    expect(r.tree()).toEqual(mine);
    await r.slash('/undo --force');
    expect(r.rows()).toEqual([1, 5]);
    await r.slash('/redo');
    expect(r.rows()).toEqual(rows);
  });
});

describe('a database with no whole copy is left alone', () => {
  const ignoring = { files: { '.gitignore': '*.db*\n' } };
  test.each([
    ['ignored and large', `${sql(WAL + add(1, 2e6))}; ${sql(add(1), 'die')}`, sql(add(2)), ignoring],
    ['too large, and only its log changed', sql(WAL + add(1, 22e6)), sql(add(2), 'die'), {}],
    ['small, with a log that is ignored and large', sql(WAL + add(1, 2e6), 'die'), sql(add(2)), ignoring],
    ['new, ignored and large', '', `${sql(WAL + add(1, 2e6))}; ${sql(add(2), 'die')}`, ignoring],
  ])('when it is %s', async (_, setUp, command, layout) => {
    const r = await withDatabase(setUp, layout);
    await r.say([bash(`${command}; echo new > note`)]);
    const [names, rows] = [fs.readdirSync(r.dir), r.rows()];
    const { notice } = await r.slash('/undo --force');
    expect([fs.readdirSync(r.dir), r.rows(), r.read('note')]).toEqual([names, rows, 'old']);
    expect(notice).toContain('The database app.db was not restored');
    expect((await r.slash('/checkpoints')).choices.items.at(-1).hint).not.toContain('undone');
    await r.say(['Noted.']);
    expect(r.sent()).toContain('The database app.db was not restored');
  });

  test('but gets its old name back, with its side files', async () => {
    const r = await withDatabase(sql(WAL + add(2, 2e6), 'die'), { files: { '.gitignore': 'app.db*\n' } });
    await r.say([bash('mv app.db b; mv app.db-wal b-wal; rm app.db-shm')]);
    await r.slash('/undo');
    expect([r.rows('app.db'), r.has('b'), r.has('b-wal')]).toEqual([[1, 2], false, false]);
  });

  test('when an older checkpoint lists only its log', async () => {
    const r = await withDatabase(sql(WAL, 'die'));
    await r.say([bash(sql(add(2), 'die'))]);
    r.sql(`UPDATE steps SET changes = (SELECT json_group_array(json(value)) FROM json_each(changes)
      WHERE value ->> 'path' LIKE '%-wal')`);
    r.sh(sql(add(3)));
    const tree = r.tree();
    expect((await r.slash('/undo --force')).notice).toContain('no whole copy');
    expect(r.tree()).toEqual(tree);
  });

  test('a write while a snapshot is being taken makes its copy count as not saved', async () => {
    const r = await withDatabase(sql(WAL, 'die'));
    const holder = await r.hold();
    const [pace, store] = [new Pace(), new Store(undefined)];
    onTestFinished(() => store.db.close());
    const limits = { fileBytes: 1e7, files: 1000, diskBytes: 1e9 };
    const walked = await walk({ starts: [r.dir], limits, listings: new Listings(), own: new Set(), pace });
    await holder.run(add(2));
    const snapshot = await capture(walked, undefined, new Blobs(store.db), pace);
    expect(snapshot.get(r.at('app.db')).version.kind).toBe('unsaved');
  });
});

describe('an open database', () => {
  test.each([
    ['WAL mode, idle', WAL, 'SELECT 1'],
    ['WAL mode, in a transaction', WAL, SPILL],
    ['rollback mode, idle', CREATE, 'SELECT 1'],
    ['rollback mode, in a transaction', CREATE, SPILL],
  ])('in %s, stays until it is closed, and then goes back', async (_, create, activity) => {
    const r = await withDatabase(sql(create));
    const holder = await r.hold();
    await r.say([bash(`${sql(add(2))}; echo new > note`)]);
    await holder.run(activity);
    const tree = { ...r.tree(), note: expect.stringMatching(/old$/) };
    const { notice } = await r.slash('/undo --force');
    expect(notice).toContain(`has it open (process ${holder.pid}). Close that program, then /undo again.`);
    expect(await r.slash('/undo')).toMatchObject({ failed: true });
    expect(r.tree()).toEqual(tree);
    await holder.close();
    expect(r.rows()).toEqual([1, 2]);
    await r.slash('/undo');
    expect(r.rows()).toEqual([1]);
    await r.slash('/redo');
    expect(r.rows()).toEqual([1, 2]);
  });

  test('is left by /rewind, /redo and the tool too, and the model is told', async () => {
    const r = await withDatabase(sql(WAL));
    await r.say([bash(sql(add(2)))]);
    await r.say([bash(sql(add(3)))]);
    await r.slash('/undo');
    await r.hold();
    expect((await r.slash('/redo')).notice).toContain('/redo again');
    const { results } = await r.say([call('checkpoints', { action: 'restore', id: 1 })]);
    expect([results[0].ok, r.sent()]).toEqual([false, expect.stringContaining('restore it again')]);
    expect((await r.slash('/rewind 0')).notice).toContain('app.db was not restored');
    await r.say(['Noted.']);
    expect([r.rows(), r.sent()]).toEqual([[1, 2], expect.stringContaining('app.db was not restored')]);
  });

  test('can be skipped, and is still there to undo afterwards, with its new folder', async () => {
    const r = await withDatabase('');
    const before = r.tree();
    await r.say([bash('echo new > note')]);
    await r.say([bash(`mkdir d; ${sql(WAL, 'close', 'd/a')}`)]);
    const holder = await r.hold(undefined, 'd/a');
    expect((await r.slash('/undo')).notice).toContain('/undo --skip');
    await r.slash('/undo --skip');
    expect([r.read('note'), r.rows('d/a')]).toEqual(['old', [1]]);
    await holder.close();
    await r.slash('/undo');
    expect(r.tree()).toEqual(before);
  });

  test('is not brought back under a program that still holds the deleted one', async () => {
    const r = await withDatabase(sql(WAL));
    const holder = await r.hold();
    await r.say([bash('rm app.db*')]);
    if (process.platform === 'linux') expect(await r.slash('/undo')).toMatchObject({ failed: true });
    await holder.close();
    await r.slash('/undo');
    expect(r.rows()).toEqual([1]);
  });

  test('stops an undo if it was opened while the question was showing', async () => {
    const r = await withDatabase(sql(CREATE));
    await r.say([bash(sql(add(2)))]);
    const answer = () => r.hold().then(() => ({ choice: 'yes' }));
    await expect(r.slash('/undo', { answer })).rejects.toThrow('nothing was done');
    expect(r.rows()).toEqual([1, 2]);
  });

  const lsof = ['/usr/sbin/lsof', '/usr/bin/lsof'].find((file) => fs.existsSync(file));
  test.skipIf(!lsof)('is found by lsof, and without lsof nothing is assumed', async () => {
    const r = await withDatabase(sql(CREATE));
    expect(await holdersByLsof(r.at('app.db'), lsof)).toEqual([]);
    const { pid } = await r.hold();
    expect(await holdersByLsof(r.at('app.db'), lsof)).toEqual([pid]);
    expect(await holdersByLsof(r.at('app.db'), r.at('missing'))).toBeUndefined();
  });
});

test.each([1, 2, 3, 4, 5])('killed before rename %i of an undo, a database is never mixed', async (count) => {
  const r = await withDatabase(sql(WAL, 'die'));
  const before = r.tree();
  await r.say([bash(`${sql(add(2, 50_000))}; ${sql(add(3), 'die')}`)]);
  const after = r.tree();
  const { id } = r.session.stored;
  await r.session.close();
  r.write(
    '../die.cjs',
    `const fs = require('fs'), rename = fs.renameSync; let count = 0;
    fs.renameSync = (from, to) =>
      to.includes('app.db') && ++count === ${count} ? process.kill(process.pid, 'SIGKILL') : rename(from, to);`,
  );
  await r.run(['-c', '--yes', '-p', '/undo'], { env: { NODE_OPTIONS: `--require ${r.at('../die.cjs')}` } });
  expect(fs.existsSync(r.at('app.db'))).toBe(count === 1);
  r.session = r.cairn.resume(id);
  await r.slash('/checkpoints');
  expect(r.tree()).toEqual(after);
  await r.slash('/undo');
  expect([r.tree(), r.rows()]).toEqual([before, [1]]);
});
