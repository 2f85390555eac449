import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bulkWrite } from '../../../src/features/undo/store/bulk-write.ts';
import { Database } from '../../../src/store/database.ts';
import { tempDir } from '../../support/temp.ts';

const MB = 1024 * 1024;

test('a bulk write stays in the log while it runs, and is in the database afterwards', async () => {
  const file = path.join(tempDir(), 'bulk.db');
  const db = new Database(file, ['CREATE TABLE blobs (data BLOB)']);
  onTestFinished(() => db.close());
  await bulkWrite(db, async () => {
    for (let count = 0; count < 10; count++) db.run('INSERT INTO blobs VALUES (?)', Buffer.alloc(MB));
    expect(fs.statSync(file).size).toBeLessThan(MB);
  });
  expect(fs.statSync(file).size).toBeGreaterThan(10 * MB);
  expect(db.sqlite.pragma('wal_autocheckpoint', { simple: true })).toBe(1000);
});
