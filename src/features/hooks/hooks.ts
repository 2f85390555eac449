import { namedPath } from '../../permissions/path-pattern.ts';
import { messageOf, RefusedError } from '../../protocol/errors.ts';
import type { DoneReason } from '../../protocol/events.ts';
import type { CompactionRequest, Extension, Verdict } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import { type ActiveCall, aroundEachPart, type Turn } from '../../protocol/turn.ts';
import type { FeatureContext } from '../context.ts';
import type { HookEvent, HookReply } from './format.ts';
import type { HooksSettings } from './settings.ts';

/** How often in one turn `turnEnd` hooks can send the model back to work. */
const MAX_RETURNS = 3;

const warn = (turn: Turn, text: string): void => turn.record({ type: 'notice', level: 'warning', text });

/** The user's own commands, run at set moments of a session. */
export class Hooks implements Extension {
  readonly #context: FeatureContext<HooksSettings>;
  #returns = 0;
  #started = false;
  /** Where the summary ended when `sessionStart` hooks last ran. A later one has replaced what they said. */
  #summaryEnd = 0;

  constructor(context: FeatureContext<HooksSettings>) {
    this.#context = context;
  }

  async onPrompt(prompt: string, turn: Turn): Promise<void> {
    await this.#start(turn);
    const refusal = await this.#fire({ event: 'prompt', prompt }, turn, turn.signal);
    if (refusal) throw new RefusedError(`The prompt was not sent. ${refusal}`);
  }

  beforeTurn(): void {
    this.#returns = 0;
  }

  beforeRequest(turn: Turn): Promise<void> {
    return this.#start(turn);
  }

  async beforeCompact({ manual, focus = '' }: CompactionRequest, turn: Turn): Promise<void> {
    await this.#tell({ event: 'beforeCompact', trigger: manual ? 'manual' : 'auto', focus }, turn);
  }

  aroundCall(call: ActiveCall, run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult> {
    return aroundEachPart(call, run, (part, inner) => this.#around(part, inner, turn));
  }

  async #around(call: ActiveCall, run: () => Promise<ToolResult>, turn: Turn): Promise<ToolResult> {
    const event = { tool: call.name, callId: call.id, args: call.args };
    const before = await this.#fire({ event: 'beforeTool', ...event }, turn, turn.signal, call);
    if (before) throw new RefusedError(before);
    const objection = async ({ ok = true, text }: ToolResult): Promise<string | undefined> => {
      const refusal = await this.#fire({ event: 'afterTool', ...event, result: { ok, text } }, turn, turn.signal);
      if (refusal) warn(turn, refusal);
      return refusal;
    };
    const result = await run().catch(async (error: unknown) => {
      const refusal =
        error instanceof RefusedError ? undefined : await objection({ ok: false, text: messageOf(error) });
      if (refusal) turn.note('hook', refusal);
      throw error;
    });
    const refusal = await objection(result);
    return refusal ? { ...result, ok: false, text: `${result.text}\n\nThe call did run. ${refusal}` } : result;
  }

  async beforeFinish(turn: Turn): Promise<Verdict> {
    const refusal = await this.#fire(
      { event: 'turnEnd', reason: 'finished', returns: this.#returns },
      turn,
      turn.signal,
    );
    if (!refusal) return 'finish';
    warn(turn, refusal);
    turn.note('hook', refusal);
    this.#returns += 1;
    return this.#returns <= MAX_RETURNS ? 'continue' : 'failed';
  }

  async afterTurn(reason: DoneReason, turn: Turn): Promise<void> {
    if (reason === 'finished') return;
    const refusal = await this.#fire({ event: 'turnEnd', reason, returns: this.#returns }, turn);
    if (refusal) turn.note('hook', refusal);
  }

  forSubAgent(): Extension {
    return { aroundCall: (call, run, turn) => this.aroundCall(call, run, turn) };
  }

  async close(): Promise<void> {
    if (!this.#started) return;
    for (const { refusal, warning = refusal } of await this.#run({ event: 'sessionEnd' }))
      if (warning) this.#context.emit({ type: 'notice', level: 'warning', text: warning });
  }

  /** A session starts with its first turn here, so that one which is only listed or looked at runs nothing. */
  async #start(turn: Turn): Promise<void> {
    const { project, session } = this.#context;
    const first = !this.#started;
    this.#started = true;
    if (!project.settings.hooks?.sessionStart) return;
    const summaryEnd = session.last('compaction')?.entry.keepFrom ?? 0;
    if (!first && summaryEnd === this.#summaryEnd) return;
    this.#summaryEnd = summaryEnd;
    const source = first ? (session.last('assistant') ? 'resume' : 'startup') : 'compact';
    await this.#tell({ event: 'sessionStart', source }, turn);
  }

  /** For the moments that cannot be refused. */
  async #tell(event: HookEvent, turn: Turn): Promise<void> {
    const refusal = await this.#fire(event, turn, turn.signal);
    if (refusal) warn(turn, refusal);
  }

  /** Acts on what the hooks of a moment say, and returns the refusal if there is one. */
  async #fire(event: HookEvent, turn: Turn, signal?: AbortSignal, call?: ActiveCall): Promise<string | undefined> {
    const replies = await this.#run(event, turn, signal);
    const { refusal, stop } = replies.at(-1) ?? {};
    for (const { warning } of replies) if (warning && !signal?.aborted) warn(turn, warning);
    if (stop && event.event !== 'prompt') turn.stop(stop);
    if (refusal || stop) return refusal ?? stop;
    const insist = replies.find(({ question }) => question)?.question;
    if (insist && call) {
      const { name: tool, subject, touches, id: callId } = call;
      await turn.permit({ tool, subject, touches, callId, insist });
    }
    const context = replies.flatMap((reply) => reply.context || []).join('\n');
    if (context) turn.note('hook', context);
    return undefined;
  }

  async #run(event: HookEvent, turn?: Turn, signal?: AbortSignal): Promise<HookReply[]> {
    const { project, session, workspace, mode } = this.#context;
    const hooks = project.settings.hooks?.[event.event];
    if (!hooks?.length) return [];
    const { runHooks } = await import('./run-hooks.ts');
    return runHooks(hooks, event, {
      ...{ sessionId: session.id, cwd: workspace.root, env: project.env, signal },
      mode: turn?.mode() ?? mode(),
      secrets: project.providers.secrets(),
      locate: (path) => namedPath(workspace, path),
    });
  }
}
