import type { Database } from '../../../store/database.ts';
import type { SessionInfo } from '../../../store/session-info.ts';
import type { StoredSnapshot } from '../record/baseline.ts';
import type { RuleTexts } from '../record/ignore-rules.ts';
import type { Change } from './version.ts';

/** One checkpoint. A session's steps are only ever appended: what has been undone is worked out from them. */
export interface Step {
  /** From 1 in each session. */
  number: number;
  /** The number of the first step of its turn. */
  turn: number;
  /** How many messages the session had. */
  messages: number;
  time: number;
  /** `stray` holds what changed after Cairn was killed in a call, which may well be the user's own work. */
  kind: 'call' | 'restore' | 'undo' | 'redo' | 'stray';
  label: string;
  /** The prompt of its turn. */
  title: string;
  root: string;
  branch?: string;
  /** What was not covered, in words. */
  uncovered?: string;
  /** On a turn's first step: what any of its calls may have changed beyond the files, in words. */
  turnReach?: string[];
  /** Cairn was killed before it ended. */
  cutShort?: boolean;
  /** A reversal that stopped part-way. It reverses nothing yet, and the next try starts from what it did. */
  unfinished?: boolean;
  /** The earlier steps that it reverses, and for which paths. */
  reverses?: { steps: number[]; paths: string[]; forced: boolean };
  changes: Change[];
}

/** What a call is compared with when it has ended. */
interface Watch {
  starts: string[];
  began: number;
  before: StoredSnapshot;
  /** Present for a command. */
  rules?: RuleTexts;
  /** A command's own words. */
  text?: string;
}

/** A command after which nothing that is covered had changed. */
export type Unseen = Pick<Step, 'title' | 'label' | 'time' | 'messages'>;

/** A rename that a reversal is about to make. */
export interface Move {
  from: string;
  to: string;
  /** Where it waits until `to` is free. */
  parked?: string;
  ino: number;
}

/** Written before anything changes, so that another process can finish the step. Only a call has a `watch`. */
export interface Intent {
  session: string;
  worker: string;
  step: Step;
  watch?: Watch;
  moves?: Move[];
}

interface StepRow extends Pick<Step, 'number' | 'turn' | 'messages' | 'time'> {
  details: string;
  changes: string;
}

export type Lineage = Pick<SessionInfo, 'id' | 'parentId' | 'forkedAtIndex' | 'createdAt'>;

/** The steps of every session. They were typed when they were written, so they are not validated again. */
export class Log {
  private readonly db: Database;
  private readonly lineageOf: (id: string) => Lineage | undefined;

  constructor(db: Database, lineageOf: (id: string) => Lineage | undefined) {
    this.db = db;
    this.lineageOf = lineageOf;
  }

  /** Oldest first; of one turn, if it is given. */
  steps(session: string, turn?: number): Step[] {
    this.enrol(session);
    const sql = 'SELECT * FROM steps WHERE session = @session AND (@turn IS NULL OR turn = @turn) ORDER BY number';
    return this.db
      .all<StepRow>(sql, { session, turn: turn ?? null })
      .map(({ details, changes, ...row }) => ({ ...JSON.parse(details), ...row, changes: JSON.parse(changes) }));
  }

  /** The message count of the latest step that has been pruned, or -1. */
  prunedUpTo(session: string): number {
    const sql = 'SELECT pruned_messages AS messages FROM sessions WHERE id = ?';
    return this.db.get<{ messages: number }>(sql, session)?.messages ?? -1;
  }

  /** Gives a fork its own copy of the steps that it inherits, the first time that it is met. */
  enrol(session: string): void {
    if (this.db.get('SELECT 1 FROM sessions WHERE id = ?', session)) return;
    const lineage = this.lineageOf(session);
    if (lineage?.parentId) this.enrol(lineage.parentId);
    this.db.transaction(() => {
      const draftPid = lineage ? null : process.pid;
      const { changes } = this.db.run(
        'INSERT OR IGNORE INTO sessions (id, draft_pid) VALUES (?, ?)',
        session,
        draftPid,
      );
      if (!changes || !lineage?.parentId) return;
      const fork = {
        session,
        parent: lineage.parentId,
        kept: (lineage.forkedAtIndex ?? -1) + 1,
        at: lineage.createdAt,
      };
      this.db.run(
        `INSERT INTO steps SELECT @session, number, turn, messages, time, details, changes FROM steps
         WHERE session = @parent AND messages <= @kept AND time <= @at`,
        fork,
      );
      this.db.run(
        `UPDATE sessions SET last_number = (SELECT coalesce(max(number), 0) FROM steps WHERE session = @session),
           pruned_messages = (SELECT min(pruned_messages, @kept) FROM sessions WHERE id = @parent) WHERE id = @session`,
        fork,
      );
    });
  }

  /** Numbers a step and records what is about to happen. A step with no turn starts one. */
  begin(
    session: string,
    worker: string,
    draft: Omit<Step, 'number' | 'turn'> & { turn?: number },
    { watch, moves }: Pick<Intent, 'watch' | 'moves'>,
  ): Intent {
    this.enrol(session);
    return this.db.transaction(() => {
      const number = this.nextNumber(session);
      const intent = { session, worker, step: { ...draft, number, turn: draft.turn ?? number }, watch, moves };
      const values = [session, number, worker, draft.root, watch?.before.baseline ?? null, Date.now()];
      this.db.run('INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?, ?)', ...values, JSON.stringify(intent));
      return intent;
    });
  }

  /** Notes that the step is still being watched. */
  beat({ session, step }: Intent): void {
    this.db.run('UPDATE intents SET alive_at = ? WHERE session = ? AND number = ?', Date.now(), session, step.number);
  }

  /** Makes an abandoned intent a live worker's, unless another has been quicker. */
  adopt(intent: Intent, worker: string): Intent | undefined {
    const sql = "UPDATE intents SET worker = @to, data = json_set(data, '$.worker', @to) WHERE worker = @from";
    return this.db.run(sql, { from: intent.worker, to: worker }).changes ? { ...intent, worker } : undefined;
  }

  /** One for each turn that has changed nothing else, oldest first. */
  unseen(session: string): Unseen[] {
    return JSON.parse(
      this.db.get<{ unseen: string }>('SELECT unseen FROM sessions WHERE id = ?', session)?.unseen ?? '[]',
    );
  }

  setUnseen(session: string, unseen: readonly Unseen[]): void {
    this.enrol(session);
    this.db.run('UPDATE sessions SET unseen = ? WHERE id = ?', JSON.stringify(unseen), session);
  }

  /** A call that changes no file leaves no step, and yet may have made a commit or started a job. */
  setTurnReach(session: string, turn: number, reach: readonly string[]): void {
    const sql = "UPDATE steps SET details = json_set(details, '$.turnReach', json(?)) WHERE session = ? AND number = ?";
    this.db.run(sql, JSON.stringify(reach), session, turn);
  }

  /** Replaces an intent with what happened: nothing, its step, or its step and a stray one. */
  finish({ session, worker, step: { number } }: Intent, step?: Step, stray?: Step): void {
    this.db.transaction(() => {
      // Another process may have finished it meanwhile.
      if (!this.db.run('DELETE FROM intents WHERE worker = ?', worker).changes) return;
      if (step) this.insert(session, step);
      else
        this.db.run(
          'UPDATE sessions SET last_number = ? WHERE id = ? AND last_number = ?',
          number - 1,
          session,
          number,
        );
      if (stray) this.insert(session, { ...stray, number: this.nextNumber(session) });
    });
  }

  /** The intents that no live worker will finish, each with the time when it was last watched. */
  abandoned(liveWorkers: () => string[]): Array<Intent & { aliveAt: number }> {
    const rows = this.db.all<{ worker: string; aliveAt: number; data: string }>(
      'SELECT worker, alive_at AS aliveAt, data FROM intents ORDER BY alive_at',
    );
    const live = rows.length > 0 ? liveWorkers() : [];
    return rows
      .filter(({ worker }) => !live.includes(worker))
      .map(({ data, aliveAt }) => ({ ...JSON.parse(data), aliveAt }));
  }

  private nextNumber(session: string): number {
    const sql = 'UPDATE sessions SET last_number = last_number + 1 WHERE id = ? RETURNING last_number AS number';
    return this.db.get<{ number: number }>(sql, session)?.number ?? 1;
  }

  private insert(session: string, { number, turn, messages, time, changes, ...details }: Step): void {
    const values = [session, number, turn, messages, time, JSON.stringify(details), JSON.stringify(changes)];
    this.db.run('INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)', ...values);
  }
}
