import fs from 'node:fs';
import path from 'node:path';
import Sqlite from 'better-sqlite3';
import { maskKeys } from '../config/secrets.ts';
import { CairnError, codeOf, messageOf } from '../protocol/errors.ts';
import { isObject } from '../protocol/json.ts';

export const IN_MEMORY = ':memory:';
const BUSY_MS = 15_000;

/** Says what went wrong with a database file, and what to do about it. */
export function explainDatabaseError(error: unknown, file: string): CairnError {
  if (error instanceof CairnError) return error;
  const code = codeOf(error) ?? '';
  const say = (text: string): CairnError => new CairnError(text, { cause: error });
  if (/NOTADB|CORRUPT/.test(code))
    return say(
      `${file} is damaged, and was left as it is. Restore it from a backup, or move it aside to start afresh.`,
    );
  if (/FULL|ENOSPC|EDQUOT|IOERR/.test(code))
    return say(`Cannot write ${file}: the disk is full or failing. Free some space.`);
  if (/READONLY|CANTOPEN|EACCES|EROFS|EPERM|ENOTDIR|EEXIST/.test(code))
    return say(`Cannot write ${file}. Make its folder writable, or set CAIRN_HOME to one that is.`);
  if (code.includes('BUSY')) return say(`${file} is locked by another program. Close that program and try again.`);
  return say(`Cannot use ${file}: ${messageOf(error)}.`);
}

/** One SQLite file, migrated on opening, with its statements prepared once. */
export class Database {
  /** The keys to keep out of it. */
  secrets: () => readonly string[] = () => [];
  readonly file: string;
  readonly sqlite: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();
  private runInTransaction?: Sqlite.Transaction<(work: () => unknown) => unknown>;

  /** Throws a `CairnError`, having changed nothing, if the file is damaged or from a newer version. */
  constructor(file: string, migrations: readonly string[]) {
    this.file = file;
    try {
      if (file !== IN_MEMORY && !fs.existsSync(file)) {
        fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
        fs.closeSync(fs.openSync(file, 'a', 0o600));
      }
      this.sqlite = new Sqlite(file, { timeout: BUSY_MS });
    } catch (error) {
      throw explainDatabaseError(error, file);
    }
    try {
      this.migrate(migrations);
    } catch (error) {
      this.sqlite.close();
      throw explainDatabaseError(error, file);
    }
  }

  private migrate(migrations: readonly string[]): void {
    const version = (): number => Number(this.sqlite.pragma('user_version', { simple: true }));
    if (version() > migrations.length)
      throw new CairnError(`${this.file} is from a newer version of Cairn, and was left as it is. Upgrade Cairn.`);
    this.enterWal();
    // In WAL mode NORMAL loses nothing when a process dies; a power cut can lose the last moments.
    this.sqlite.exec('PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -4000');
    if (version() === migrations.length) return;
    this.transaction(() => {
      // Read again under the lock: another process may have migrated meanwhile.
      for (const migration of migrations.slice(version())) this.sqlite.exec(migration);
      if (version() < migrations.length) this.sqlite.pragma(`user_version = ${migrations.length}`);
    });
  }

  /** The switch to WAL ignores the busy timeout when processes race to make it. */
  private enterWal(): void {
    for (const deadline = Date.now() + BUSY_MS; ; ) {
      try {
        this.sqlite.pragma('journal_mode = WAL');
        return;
      } catch (error) {
        if (!codeOf(error)?.includes('BUSY') || Date.now() > deadline) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 20);
      }
    }
  }

  private use<Result>(sql: string, action: (statement: Sqlite.Statement) => Result): Result {
    try {
      const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
      this.statements.set(sql, statement);
      return action(statement);
    } catch (error) {
      throw explainDatabaseError(error, this.file);
    }
  }

  /** The one way to write, and so the one place where keys are kept out of the file. */
  run(sql: string, ...values: unknown[]): Sqlite.RunResult {
    const masked = (value: unknown): unknown => {
      if (typeof value === 'string') return this.asStored(value);
      if (!isObject(value) || ArrayBuffer.isView(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, masked(field)]));
    };
    return this.use(sql, (statement) => statement.run(...values.map(masked)));
  }

  /** Text as `run` would write it, for a caller that cuts it or compares it with what is stored. */
  readonly asStored = (text: string): string => maskKeys(text, this.secrets());

  /** `Row` is the caller's word for what its query selects. */
  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.use(sql, (statement) => statement.get(...values) as Row | undefined);
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.use(sql, (statement) => statement.all(...values) as Row[]);
  }

  /** Takes the write lock first, so that processes wait their turn instead of failing half-way. */
  transaction<Result>(work: () => Result): Result {
    try {
      this.runInTransaction ??= this.sqlite.transaction((given: () => unknown) => given());
      return this.runInTransaction.immediate(work) as Result;
    } catch (error) {
      throw codeOf(error)?.startsWith('SQLITE') ? explainDatabaseError(error, this.file) : error;
    }
  }

  close(): void {
    this.sqlite.close();
  }
}
