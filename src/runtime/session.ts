import * as z from 'zod';
import { Agent, type Listener } from '../agent/agent.ts';
import type { Brief } from '../agent/parts.ts';
import { DEFAULT_PROFILE } from '../agent/profiles/profiles.ts';
import { assembleBrief } from '../agent/prompt/brief.ts';
import type { Todo } from '../protocol/display.ts';
import type { Activity, DoneEvent } from '../protocol/events.ts';
import type { Extension } from '../protocol/extension.ts';
import type { Gate } from '../protocol/gate.ts';
import type { Input } from '../protocol/inputs.ts';
import { type UserMessage, userMessage } from '../protocol/messages.ts';
import { type Mode, narrowerMode } from '../protocol/modes.ts';
import type { Workspace } from '../protocol/workspace.ts';
import type { Session } from '../store/stored-session.ts';
import { type Confinement, openConfinement } from './confinement.ts';
import { type Features, openFeatures } from './features.ts';
import { attachMentions } from './mentions.ts';
import { ModelChoice } from './model-choice.ts';
import type { RunOptions } from './options.ts';
import type { Host } from './project.ts';
import { SessionRules } from './session-rules.ts';
import { runUserCommand } from './shell-command.ts';
import { Tally, type Totals } from './totals.ts';

const DEFAULT_MAX_STEPS = 200;

/** One session with its agent: what every front end drives. */
export class Conversation {
  readonly session: Session;
  readonly options: RunOptions;
  readonly workspace: Workspace;
  readonly gate: Gate;
  readonly rules: SessionRules;
  /** The profile, model and effort. */
  readonly choice: ModelChoice;
  readonly confinement: Confinement;
  readonly features: Features;
  readonly agent: Agent;
  private readonly host: Host;
  private readonly tally: Tally;
  private readonly extensions: Extension[];
  private readonly onClosed: () => void;
  private closing?: Promise<void>;

  constructor(host: Host, session: Session, options: RunOptions, onClosed: () => void) {
    this.host = host;
    this.session = session;
    this.options = options;
    this.onClosed = onClosed;
    this.rules = new SessionRules(host, session, options.allow ?? []);
    this.choice = new ModelChoice(host, session, options);
    this.confinement = openConfinement(host, options, this.rules);
    const { workspace, gate } = this.confinement;
    this.workspace = workspace;
    this.gate = {
      ...gate,
      decide: (tool, touches, mode) => gate.decide(tool, touches, narrowerMode(mode, this.choice.profile.mode)),
    };
    this.features = openFeatures({
      host,
      session,
      options,
      workspace,
      gate: this.gate,
      parts: () => this.agent.parts,
      profile: () => this.choice.profile,
      model: () => this.choice.model,
      mode: () => this.mode,
      emit: (event) => this.agent.emit(event),
      note: (kind, text) => this.agent.note(kind, text),
    });
    this.extensions = Object.values(this.features);
    this.tally = new Tally(session);
    // Resuming never widens permissions, so plan is the only mode that a session keeps.
    const resumedMode = session.get('choice:planning', z.boolean()) ? 'plan' : undefined;
    this.agent = new Agent({
      session,
      workspace: this.workspace,
      gate: this.gate,
      extensions: this.extensions,
      mode: options.mode ?? resumedMode ?? host.settings.mode ?? 'manual',
      maxSteps: options.maxSteps ?? host.settings.maxSteps ?? DEFAULT_MAX_STEPS,
      attended: options.attended ?? false,
      model: () => this.choice.model,
      fallbackModel: () => this.choice.fallback,
      sampling: () => ({
        effort: this.choice.effort,
        temperature: options.temperature ?? this.choice.profile.temperature,
      }),
      brief: () => this.brief(),
      remember: (rules, scope) => this.rules.remember(rules, scope),
      secrets: () => host.providers.secrets(),
    });
    session.onTrouble = (text) => this.agent.emit({ type: 'notice', level: 'warning', text });
    this.agent.subscribe((event) => {
      this.tally.apply(event);
      for (const extension of this.extensions) extension.onEvent?.(event);
      if (event.type === 'mode' || event.type === 'session') session.set('choice:planning', this.mode === 'plan');
    });
  }

  get mode(): Mode {
    return this.agent.mode;
  }

  get activity(): Activity {
    return this.agent.activity;
  }

  /** Up to date by the time a listener hears of a change, like `todos`. */
  get totals(): Totals {
    return this.tally.totals;
  }

  get todos(): Todo[] {
    return this.tally.todos;
  }

  /** Words for the status bar, such as the lesson or the number of jobs. A `status` event says that they changed. */
  get badges(): string[] {
    const { name } = this.choice.profile;
    return [
      ...(name === DEFAULT_PROFILE ? [] : [name]),
      ...this.extensions.flatMap((extension) => extension.badges?.() ?? []),
    ];
  }

  send(input: Input): void {
    this.agent.send(input);
  }

  subscribe(listener: Listener): () => void {
    return this.agent.subscribe(listener);
  }

  /** What the user typed as a message, with each `@path` in it attached. */
  async compose(text: string, attachments: UserMessage['content'] = []): Promise<UserMessage> {
    const { parts, problems } = await attachMentions(text, this.workspace, this.gate);
    for (const problem of problems) this.agent.emit({ type: 'notice', level: 'warning', text: problem });
    return userMessage(text, [...parts, ...attachments]);
  }

  /** Starts a turn, or steers the running one. */
  async prompt(text: string, attachments?: UserMessage['content']): Promise<void> {
    this.send({ type: 'prompt', message: await this.compose(text, attachments) });
  }

  /** Sends an input that starts or ends a turn, and waits for that turn's end. */
  finish(input: Input): Promise<DoneEvent> {
    return new Promise((resolve) => {
      const stop = this.subscribe((event) => {
        if (event.type !== 'done' || event.parentCallId) return;
        stop();
        resolve(event);
      });
      this.send(input);
    });
  }

  /** The user's `!command`. Its progress arrives as events of a tool named `!`. */
  runShell(command: string, signal: AbortSignal): Promise<void> {
    const { workspace, agent } = this;
    return runUserCommand({ command, workspace, agent, signal, secrets: this.host.providers.secrets() });
  }

  /** The prompt and tools that a turn would start with now. */
  brief(): Promise<Brief> {
    const { options, extensions } = this;
    return assembleBrief({
      root: this.workspace.root,
      env: this.host.env,
      profile: this.choice.profile,
      options,
      extensions,
    });
  }

  /** Throws what the first request would run into, such as no model or an unknown tool, before anything is saved. */
  async checkReady(): Promise<void> {
    void [this.choice.model, this.choice.fallback];
    await this.confinement.ready();
    if (this.options.tools) await this.brief();
  }

  /** Stops a running turn, keeping its work, and gives the session up. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.send({ type: 'retract' });
      if (this.activity !== 'idle') await this.finish({ type: 'interrupt' });
      await Promise.allSettled(this.extensions.map(async (extension) => extension.close?.()));
      this.session.close();
      this.onClosed();
    })();
    return this.closing;
  }
}
