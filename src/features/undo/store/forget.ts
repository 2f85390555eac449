import fs from 'node:fs';
import type { Database } from '../../../store/database.ts';
import { Log } from './log.ts';
import { prune } from './prune.ts';
import { savedSessions } from './saved-sessions.ts';
import { Store } from './store.ts';

/** Removes what deleted sessions left in the store, unless some Cairn is in the middle of a change. */
export function forgetDeleted(storeFile: string, sessionsDb: Database): void {
  if (!fs.existsSync(storeFile)) return;
  const [store, saved] = [new Store(storeFile), savedSessions(sessionsDb)];
  try {
    const unlimited = { diskBytes: Number.POSITIVE_INFINITY, root: '', inUse: () => true };
    prune(store, new Log(store.db, saved.lineageOf), { ...saved, ...unlimited });
  } finally {
    store.db.close();
  }
}
