import { findProfile, loadProfiles, type Profile } from '../../agent/profiles/profiles.ts';
import { trustedFolders } from '../../config/catalogue/sources.ts';
import { maskDeep } from '../../config/secrets.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { LiveCairn } from '../../runtime/cairn.ts';
import type { LiveSession } from '../../runtime/session.ts';
import { ApiError } from './api-error.ts';
import type { Dialogue } from './dialogue.ts';
import { Run, type RunSettings } from './run.ts';

export interface RunsOptions {
  maxSessions: number;
  /** How the server was started. A request can choose a profile and its sampling, and never the permissions. */
  defaults: SessionOptions;
  /** Hears every event of every turn. */
  onEvent(event: AgentEvent): void;
}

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
  private readonly cairn: LiveCairn;
  private readonly options: RunsOptions;
  private readonly active = new Set<Run>();
  private closing = false;

  constructor(cairn: LiveCairn, options: RunsOptions) {
    this.cairn = cairn;
    this.options = options;
  }

  /** False when the server was started with `--no-save`, or its database cannot be opened. */
  get canStore(): boolean {
    return this.options.defaults.save !== false && !this.cairn.storeError;
  }

  profiles(): Profile[] {
    return loadProfiles(trustedFolders('agents', this.cairn.project)).items;
  }

  profile(name: string): Profile {
    try {
      return findProfile(loadProfiles(trustedFolders('agents', this.cairn.project)), name);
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
  open({ model, system, save, from, effort, temperature }: Opening): LiveSession {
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
    if (!save) return this.openUnsaved(options, from);
    if (!from) return this.cairn.start(options);
    return this.isFreeEnd(from)
      ? this.cairn.resume(from.sessionId, options)
      : this.cairn.fork(from.sessionId, from.end, options);
  }

  start(session: LiveSession, { earlier, prompt }: Dialogue, settings: RunSettings): Run {
    session.subscribe(this.options.onEvent);
    for (const message of maskDeep(earlier, this.cairn.project.providers.secrets()))
      session.agent.history.append(message);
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

  private openUnsaved(options: SessionOptions, from?: Branch): LiveSession {
    const session = this.cairn.start({ ...options, save: false });
    const entries = from ? this.cairn.sessions.entries(from.sessionId) : [];
    for (const { entry } of entries.slice(0, from?.end)) session.stored.append(entry);
    return session;
  }
}
