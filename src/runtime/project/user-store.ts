import type { UserPaths } from '../../config/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { Database, IN_MEMORY } from '../../store/database.ts';
import { KeyValueStore } from '../../store/key-value-store.ts';
import { MIGRATIONS } from '../../store/migrations.ts';
import { Sessions } from '../../store/sessions.ts';

/** The user's database, which every project shares. */
export interface UserStore {
  db: Database;
  /** Why it could not be opened. Cairn then works from memory, and saves nothing. */
  storeError?: CairnError;
  sessions: Sessions;
  keyValues: KeyValueStore;
}

function storeOver(db: Database, storeError?: CairnError): UserStore {
  return { db, storeError, sessions: new Sessions(db), keyValues: new KeyValueStore(db) };
}

export function openUserStore(paths: UserPaths): UserStore {
  try {
    return storeOver(new Database(paths.database, MIGRATIONS));
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    return storeOver(new Database(IN_MEMORY, MIGRATIONS), error);
  }
}
