import * as z from 'zod';
import { Agent } from '../../agent/agent.ts';
import type { Listener } from '../../agent/event-stream.ts';
import type { Brief } from '../../agent/parts.ts';
import { DEFAULT_PROFILE } from '../../agent/profiles/profiles.ts';
import { assembleBrief } from '../../agent/prompt/brief.ts';
import { importNotice, loadImports } from '../../features/arrival/index.ts';
import { loadTakeUp } from '../../features/lessons/index.ts';
import { placeSession } from '../../features/worktrees/index.ts';
import type { CommandInfo } from '../../protocol/command.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { Activity, AgentEvent, SessionStatus } from '../../protocol/events.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { Input } from '../../protocol/inputs.ts';
import { type Message, type UserMessage, userMessage } from '../../protocol/messages.ts';
import { type Mode, narrowerMode } from '../../protocol/modes.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { ToolInfo } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { SavedOutput } from '../../store/output/saved-output.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type {
  Catalogue,
  ImportItem,
  ImportOptions,
  LessonStartOptions,
  OfferedTool,
  RequestPreview,
  Review,
  SessionJobs,
  SkillInfo,
} from '../api/services.ts';
import type { CommandOptions, CommandOutcome, Session, TurnResult } from '../api/session.ts';
import { type Features, openFeatures } from '../features.ts';
import type { LiveProject } from '../project/project.ts';
import { type Confinement, openConfinement } from './confinement.ts';
import { SessionExtensions } from './extensions.ts';
import { attachMentions } from './mentions.ts';
import { ModelChoice } from './model-choice.ts';
import { openSavedOutput } from './output.ts';
import { SessionRules } from './rules.ts';
import { runShellCommand } from './shell-command.ts';
import { StatusFeed, type StatusSources } from './status.ts';
import { RunningTotals } from './totals.ts';
import { stopAgent, untilDone } from './waiting.ts';
import { agentParts, featureContext } from './wiring.ts';

const PLANNING = 'choice:planning';

/** What a session needs from the Cairn that holds it. */
export interface SessionOwner {
  extensions: readonly Extension[];
  listCommands(session: LiveSession): Promise<CommandInfo[]>;
  runCommand(session: LiveSession, line: string, options: CommandOptions): Promise<CommandOutcome>;
  delegate(parent: LiveSession, options: SessionOptions, fork: boolean): LiveSession;
  closed(session: LiveSession): void;
}

/** One session with its agent and features. `Session` is the part of it that front ends get. */
export class LiveSession implements Session {
  readonly project: LiveProject;
  readonly stored: StoredSession;
  readonly options: SessionOptions;
  readonly workspace: Workspace;
  readonly gate: Gate;
  readonly rules: SessionRules;
  /** The profile, model and effort. */
  readonly choice: ModelChoice;
  readonly confinement: Confinement;
  readonly features: Features;
  readonly extensions: SessionExtensions;
  readonly agent: Agent;
  readonly savedOutput: SavedOutput;
  readonly statusFeed: StatusFeed;
  private readonly owner: SessionOwner;
  private readonly totals: RunningTotals;
  private listeners = 0;
  /** There from the moment that it is given up. */
  closing?: Promise<void>;

  constructor(owner: SessionOwner, project: LiveProject, stored: StoredSession, options: SessionOptions) {
    this.owner = owner;
    this.project = project;
    this.stored = stored;
    this.options = options;
    this.rules = new SessionRules(project, stored, options.allow ?? []);
    this.choice = new ModelChoice(project, stored, options);
    this.savedOutput = openSavedOutput(project, stored, options);
    const placement = placeSession(project, stored, options);
    const copy = placement?.worktree.record.stage === 'shelved' ? undefined : placement?.worktree;
    this.confinement = openConfinement(
      project,
      { ...options, root: copy?.root ?? placement?.worktree.originRoot ?? options.root },
      this.rules,
      {
        readable: () => this.savedOutput.folders,
        prepare: copy && ((signal) => this.features.worktree.own?.prepareCommand(signal)),
      },
    );
    const { workspace, gate } = this.confinement;
    this.workspace = workspace;
    this.gate = {
      ...gate,
      decide: (tool, touches, mode) => gate.decide(tool, touches, narrowerMode(mode, this.choice.profile.mode)),
    };
    this.totals = new RunningTotals(stored);
    this.statusFeed = new StatusFeed({
      read: () => this.readStatus(),
      model: () => this.choice.modelIfAny,
      onlyReads: (tool) => ['read', 'search'].includes(this.toolInfo(tool).kind),
      emit: (event) => this.agent.emit(event),
    });
    const delegate = (given: SessionOptions, fork: boolean): LiveSession => owner.delegate(this, given, fork);
    this.features = openFeatures(featureContext(this, delegate), project.servers, placement);
    this.extensions = new SessionExtensions({
      given: [...this.features.all, ...owner.extensions],
      listable: this.features.all.filter((feature) => feature !== this.features.mcp),
      files: () => project.extensionFiles,
      first: this.features.worktree.own?.files,
      warn: (text) => this.warn(text),
    });
    this.agent = new Agent(agentParts(this));
    stored.onTrouble = (text) => this.warn(text);
    this.agent.subscribe((event) => this.hear(event));
  }

  get id(): string {
    return this.stored.id;
  }

  get mode(): Mode {
    return this.agent.mode;
  }

  get activity(): Activity {
    return this.agent.activity;
  }

  get working(): boolean {
    const { agent, extensions } = this;
    if (this.closing) return false;
    return agent.turnRunning || agent.operations.length > 0 || extensions.list.some((each) => each.working?.());
  }

  /** Whether anyone is there to answer a question. */
  get attended(): boolean {
    return this.options.attended ?? this.listeners > 0;
  }

  /** Whether it was last left in plan mode. */
  get planning(): boolean {
    return this.stored.get(PLANNING, z.boolean()) ?? false;
  }

  get status(): SessionStatus {
    return this.statusFeed.current;
  }

  get jobs(): SessionJobs {
    return this.features.jobs.api;
  }

  send(input: Input): void {
    if (this.closing && input.type !== 'answer') return;
    if (input.type === 'command') void this.sendCommand(input.line);
    else if (input.type === 'shell')
      void runShellCommand(input.command, this.project.env, this.features.jobs.foreground, this.agent);
    else this.agent.send(input);
  }

  subscribe(listener: Listener): () => void {
    const stop = this.agent.subscribe(listener);
    let counted = 1;
    this.listeners++;
    if (this.options.attended) this.statusFeed.refresh();
    return () => {
      this.listeners -= counted;
      counted = 0;
      stop();
    };
  }

  async compose(text: string, attachments: UserMessage['content'] = []): Promise<UserMessage> {
    await this.features.worktree.own?.files;
    const { parts, problems } = await attachMentions(text, this.workspace, this.gate);
    for (const problem of problems) this.warn(problem);
    return userMessage(text, [...parts, ...attachments]);
  }

  async run(prompt: string | UserMessage): Promise<TurnResult> {
    const message = typeof prompt === 'string' ? await this.compose(prompt) : prompt;
    return this.finish({ type: 'prompt', message });
  }

  async finish(input: Input): Promise<TurnResult> {
    if (this.closing) throw new CairnError(`Session ${this.id} is closed. Resume it to go on.`);
    return untilDone(this, () => this.send(input));
  }

  commands(): Promise<CommandInfo[]> {
    return this.owner.listCommands(this);
  }

  command(line: string, options: CommandOptions = {}): Promise<CommandOutcome> {
    return this.owner.runCommand(this, line, options);
  }

  addMessages(messages: readonly Message[]): void {
    for (const message of messages) this.agent.history.append(message);
  }

  addMcpServers(servers: Record<string, unknown>): void {
    this.features.mcp.add(servers);
  }

  canRead(path: string): boolean {
    return this.gate.canRead(path);
  }

  async contextWindow(): Promise<number | undefined> {
    return this.choice.modelIfAny?.contextWindow();
  }

  toolInfo(name: string): ToolInfo {
    return this.extensions.toolInfo(name);
  }

  async preview(message?: UserMessage): Promise<RequestPreview> {
    const { previewRequest } = await import('../services/preview.ts');
    return this.project.mask(await previewRequest(await this.brief(), this.agent, message));
  }

  async tools(): Promise<OfferedTool[]> {
    return (await import('../services/preview.ts')).offeredTools(await this.brief());
  }

  attemptDiff(sessionId: string): Promise<FileDiff[]> {
    return this.features.race.diff(sessionId);
  }

  skills(): Catalogue<SkillInfo> {
    return this.features.skills.list();
  }

  review(): Promise<Review> {
    return this.features.review.review();
  }

  async importable(): Promise<ImportItem[]> {
    return (await loadImports()).survey(this);
  }

  async importFiles(options?: ImportOptions): Promise<ImportItem[]> {
    return (await loadImports()).importFiles(this, options);
  }

  importNotice(): Promise<string | undefined> {
    return importNotice(this);
  }

  async startLesson(id: string, options: LessonStartOptions = {}): Promise<string | undefined> {
    const { notice, task } = await (await loadTakeUp()).takeUpLesson(this.features.lessons.parts, id, options);
    if (!notice) return task;
    // A screen that is not listening yet finds it in the history.
    const event = { type: 'notice', text: notice } as const;
    this.agent.history.append({ role: 'event', event });
    this.agent.emit(event);
    return task;
  }

  /** The prompt and tools that a turn would start with now. */
  async brief(): Promise<Brief> {
    await this.extensions.ready();
    const { profile, modelIfAny } = this.choice;
    return assembleBrief({ profile, options: this.options, extensions: this.extensions.list, model: modelIfAny?.id });
  }

  async checkReady(): Promise<void> {
    void [this.choice.model, this.choice.fallback];
    await this.confinement.ready();
    if (this.options.tools || this.options.outputSchema) await this.brief();
  }

  checkSandbox(): Promise<void> {
    return this.confinement.ready();
  }

  close(): Promise<void> {
    this.closing ??= (async () => {
      await stopAgent(this.agent);
      this.statusFeed.close();
      await this.extensions.close();
      this.savedOutput.close();
      this.stored.close();
      this.owner.closed(this);
    })();
    return this.closing;
  }

  private async sendCommand(line: string): Promise<void> {
    const failure = (error: unknown): CommandOutcome => ({ notice: messageOf(error), failed: true });
    const { display, notice, failed, input } = await this.command(line).catch(failure);
    if (display) this.agent.emit({ type: 'display', display });
    if (notice) this.agent.emit({ type: 'notice', text: notice, level: failed ? 'error' : 'info' });
    if (input) this.send(input);
  }

  private warn(text: string): void {
    this.agent.emit({ type: 'notice', level: 'warning', text });
  }

  private hear(event: AgentEvent): void {
    this.totals.apply(event);
    this.extensions.each((extension) => extension.onEvent?.(event));
    if (event.type === 'mode' || event.type === 'session') this.stored.set(PLANNING, this.mode === 'plan');
    if (this.options.attended) this.statusFeed.follow(event);
  }

  private readStatus(): ReturnType<StatusSources['read']> {
    const { title, messageCount } = this.stored.info;
    const { profile, effort } = this.choice;
    const { totals, todos } = this.totals;
    const badges = profile.name === DEFAULT_PROFILE ? [] : [profile.name];
    this.extensions.each((extension) => badges.push(...(extension.badges?.() ?? [])));
    return {
      title,
      begun: messageCount > 0,
      mode: this.mode,
      folder: this.workspace.root,
      effort,
      totals,
      todos,
      badges,
    };
  }
}
