import { messageOf } from '../../protocol/errors.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { Cairn, Profile, Session } from '../../runtime/api/index.ts';
import { ApiError } from './api-error.ts';
import type { Dialogue } from './dialogue.ts';
import type { RunsOptions } from './options.ts';
import { Run, type RunSettings } from './run.ts';

/** A place in a stored session: just before the entry `end`, or at its present end. */
export interface Branch {
  sessionId: string;
  end?: number;
}

export interface Opening extends Pick<SessionOptions, 'effort' | 'temperature'> {
  /** A profile's name. */
  model: string;
  /** Added to the profile's prompt. */
  system: string[];
  save: boolean;
  from?: Branch;
}

/** The turns that the server has in hand. */
export class Runs {
  private readonly cairn: Cairn;
  private readonly options: RunsOptions;
  private readonly active = new Set<Run>();
  private closing = false;

  constructor(cairn: Cairn, options: RunsOptions) {
    this.cairn = cairn;
    this.options = options;
  }

  /** False when the server was started with `--no-save`, or its database cannot be opened. */
  get canStore(): boolean {
    return this.options.defaults.save !== false && !this.cairn.storeError;
  }

  profiles(): Profile[] {
    return this.cairn.project.profiles().items;
  }

  profile(name: string): Profile {
    try {
      return this.cairn.project.profile(name);
    } catch (error) {
      throw new ApiError(404, 'model_not_found', `'model' names an agent profile. ${messageOf(error)}`, 'model');
    }
  }

  checkRoom(): void {
    if (this.closing) throw new ApiError(503, 'shutting_down', 'The server is shutting down.');
    const { maxSessions } = this.options;
    if (this.active.size < maxSessions) return;
    const message = `The server is at its limit of ${maxSessions} running sessions. Try again, or raise --max-sessions.`;
    throw new ApiError(429, 'too_many_sessions', message);
  }

  /** Call `start` before anything is awaited, so that no other request can take the room or the session. */
  open({ model, system, save, from, effort, temperature }: Opening): Session {
    this.checkRoom();
    const { defaults } = this.options;
    const { prompt } = this.profile(model);
    const options: SessionOptions = {
      ...defaults,
      agent: model,
      attended: false,
      save,
      system: [defaults.system ?? prompt, ...system].join('\n\n'),
      effort: effort ?? defaults.effort,
      temperature: temperature ?? defaults.temperature,
    };
    if (!from) return this.cairn.start(options);
    return save && this.isFreeEnd(from)
      ? this.cairn.resume(from.sessionId, options)
      : this.cairn.fork(from.sessionId, from.end, options);
  }

  start(session: Session, { earlier, prompt }: Dialogue, settings: RunSettings): Run {
    session.subscribe(this.options.onEvent);
    session.addMessages(earlier);
    const run = new Run(session, prompt, settings);
    this.active.add(run);
    void run.ended.then(() => this.active.delete(run));
    return run;
  }

  /** Refuses new turns, and stops the running ones with their work kept. */
  async close(): Promise<void> {
    this.closing = true;
    for (const run of this.active) run.cancel();
    await Promise.all([...this.active].map((run) => run.ended));
  }

  private isFreeEnd({ sessionId, end }: Branch): boolean {
    const { sessions } = this.cairn;
    if (sessions.inUse(sessionId)) return false;
    return end === undefined || sessions.entries(sessionId).every(({ seq }) => seq < end);
  }
}
