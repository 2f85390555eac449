import { MASK, maskDeep } from '../../config/secrets.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { CairnError, messageOf, RefusedError } from '../../protocol/errors.ts';
import type { AgentEvent } from '../../protocol/events.ts';
import type { ToolCall, ToolMessage } from '../../protocol/messages.ts';
import type { Answer } from '../../protocol/questions.ts';
import {
  MAX_RESULT_BYTES,
  type SeenFiles,
  type Tool,
  type ToolContext,
  type ToolResult,
  type Touches,
} from '../../protocol/tool.ts';
import type { ActiveCall, Turn } from '../../protocol/turn.ts';
import type { AgentParts } from '../parts.ts';
import type { Preparation } from '../state.ts';
import { decodeArguments } from './arguments.ts';
import { decideCall } from './decide.ts';
import { adviceOnOutside, rejectMisplacedPaths } from './outside-path.ts';
import { refusalFor } from './permit.ts';
import { seenFilesOf } from './seen-files.ts';
import type { Toolbox } from './toolbox.ts';

/** How long an interrupted tool gets to hand in its partial result. */
const GRACE_MS = 5000;

const INTERRUPTED = 'Interrupted. It may have done part of its work.';

/** What a tool that does not say is taken to touch. */
const ANYTHING: Touches = { external: { readOnly: false } };

interface Prepared {
  tool: Tool;
  call: ActiveCall;
  asked: boolean;
  /** Where each path to be written led, and what it held, when the user was shown the change. */
  shown: Map<string, string>;
}

function withinGrace<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(reject, GRACE_MS, new CairnError(INTERRUPTED));
    };
    signal.addEventListener('abort', giveUp, { once: true });
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    });
  });
}

/** Takes one turn's calls from the model's words to a result: `prepare` judges a call, `execute` runs it. */
export class Dispatcher {
  private readonly parts: AgentParts;
  private readonly turn: Turn;
  private readonly tools: Toolbox;
  private readonly seen: SeenFiles;
  private readonly prepared = new Map<string, Prepared>();
  private readonly faults = new Map<string, unknown>();

  constructor(parts: AgentParts, turn: Turn, tools: Toolbox) {
    this.parts = parts;
    this.turn = turn;
    this.tools = tools;
    this.seen = seenFilesOf(parts.session);
  }

  announcement(call: ToolCall): AgentEvent {
    const args = decodeArguments(call.arguments) ?? null;
    return { type: 'tool_call', id: call.id, name: call.name, args, subject: this.subjectOf(call) };
  }

  /** Never rejects: `unrun` reports a fault. */
  async prepare(call: ToolCall): Promise<Preparation> {
    try {
      return await this.judge(call);
    } catch (error) {
      this.faults.set(call.id, error);
      return { verdict: 'fail' };
    }
  }

  /** Never rejects. */
  async execute(call: ToolCall): Promise<ToolMessage> {
    const began = performance.now();
    try {
      const { ok = true, ...result } = await withinGrace(this.run(call.id), this.turn.signal);
      return this.message(call, { ok, ...result, ms: Math.round(performance.now() - began) });
    } catch (error) {
      return this.unrun(call, this.turn.signal.aborted ? new CairnError(INTERRUPTED) : error);
    }
  }

  /** The result of a call that did not run, for the given cause or the one that `prepare` found. */
  unrun(call: ToolCall, cause: unknown = this.faults.get(call.id)): ToolMessage {
    if (cause instanceof RefusedError)
      return this.message(call, { ok: false, refused: true, text: `Refused. ${cause.message}` });
    return this.message(call, { ok: false, text: messageOf(cause) });
  }

  /** The result of a call that was asked about, and got a no. */
  declined(call: ToolCall, answer: Extract<Answer, { choice: 'no' }>): ToolMessage {
    const { workspace } = this.parts;
    const bashReaches = this.tools.has('bash') && !workspace.sandboxed() && this.turn.mode() === 'auto';
    const advice = adviceOnOutside(this.prepared.get(call.id)?.call.touches ?? {}, workspace, bashReaches);
    return this.unrun(call, new RefusedError(refusalFor(answer, advice)));
  }

  private subjectOf(call: ToolCall): string {
    try {
      const { tool, args } = this.tools.resolve(call);
      return tool.subject?.(args, this.parts.workspace) ?? '';
    } catch {
      return '';
    }
  }

  private async judge(raw: ToolCall): Promise<Preparation> {
    const { id } = raw;
    const { tool, args: written } = this.tools.resolve(raw);
    const { name } = tool;
    const args = tool.locate?.(written, this.parts.workspace) ?? written;
    const touches = tool.touches?.(args) ?? ANYTHING;
    const subject = tool.subject?.(args, this.parts.workspace) ?? '';
    const parts = tool.standsFor?.(args)?.map((part) => ({ ...part, id, readOnly: false }));
    const withheld = parts?.find((part) => !this.tools.has(part.name));
    if (withheld)
      throw new RefusedError(`For ${withheld.subject}, this needs the ${withheld.name} tool, which is withheld here.`);
    const decision = await decideCall(this.parts.gate, { id, name, args, subject, touches, parts }, this.turn.mode());
    if (decision.verdict === 'refuse') throw new RefusedError(decision.reason);
    if (decision.verdict === 'ask') rejectMisplacedPaths(touches, this.parts.workspace);
    const readOnly = decision.readOnly && !tool.exclusive?.(args);
    const call: ActiveCall = { id, name, args, subject, touches, readOnly, ...(parts && { parts }) };
    this.guardMaskedKeys(raw, call);
    const asked = decision.verdict === 'ask';
    const shown = new Map<string, string>();
    if (asked) for (const path of touches.writes ?? []) shown.set(path, await this.stateOf(path));
    this.prepared.set(id, { tool, call, asked, shown });
    if (decision.verdict === 'run') return { verdict: 'run', readOnly };

    const { reason, rules } = decision;
    const title = tool.approvalTitle ?? decision.title;
    // With nobody to look at it, a preview would only read files that the call is not allowed to.
    const preview = this.parts.attended() ? await tool.preview?.(args, this.contextFor(call)) : undefined;
    const cautions = this.parts.attended() ? await this.cautionsFor(call) : [];
    return {
      verdict: 'ask',
      readOnly,
      question: { kind: 'permission', title, reason, rules, tool: name, subject, callId: id, preview, cautions },
    };
  }

  private async cautionsFor(call: ActiveCall): Promise<string[]> {
    return (await Promise.all(this.parts.extensions.map((extension) => extension.cautions?.(call) ?? []))).flat();
  }

  /** The model reads keys masked, so writing such text back would destroy them. */
  private guardMaskedKeys(raw: ToolCall, { touches }: ActiveCall): void {
    if (!raw.arguments.includes(MASK)) return;
    for (const path of touches.writes ?? []) {
      const text = readPlainText(this.parts.workspace.resolve(path)) ?? '';
      if (maskDeep(text, this.parts.secrets()) === text) continue;
      throw new CairnError(`${path} holds a key that you see as ${MASK}. Edit around it, and leave that text out.`);
    }
  }

  private async stateOf(path: string): Promise<string> {
    const { workspace } = this.parts;
    return `${workspace.resolve(path)} ${await workspace.fingerprint(path)}`;
  }

  private async run(id: string): Promise<ToolResult> {
    const prepared = this.prepared.get(id);
    if (!prepared) throw new Error(`Call ${id} was never prepared.`);
    const { tool, call } = prepared;
    return this.turn.perform(call, async () => {
      await this.checkAgain(prepared);
      this.turn.emit({ type: 'tool_start', id });
      return tool.run(call.args, this.contextFor(call));
    });
  }

  /** The mode and the files may have changed since the call was judged. */
  private async checkAgain({ call, asked, shown }: Prepared): Promise<void> {
    const decision = await decideCall(this.parts.gate, call, this.turn.mode());
    if (decision.verdict === 'refuse' || (decision.verdict === 'ask' && !asked))
      throw new RefusedError(decision.reason);
    for (const [path, state] of shown)
      if ((await this.stateOf(path)) !== state)
        throw new CairnError(`${path} changed while waiting for approval, so nothing was written. Read it again.`);
    this.turn.signal.throwIfAborted();
  }

  private contextFor({ id, name, subject }: ActiveCall): ToolContext {
    const { parts, turn } = this;
    return {
      workspace: parts.workspace,
      signal: turn.signal,
      callId: id,
      seen: this.seen,
      savedOutput: parts.savedOutput,
      mode: turn.mode,
      emit: turn.emit,
      ask: turn.ask,
      canRead: (path) => parts.gate.canRead(path),
      output: (text) => turn.emit({ type: 'tool_output', id, delta: text }),
      permit: (touches, preview) =>
        turn.permit({ tool: name, subject: touches.url ?? touches.command ?? subject, callId: id, touches, preview }),
    };
  }

  private message(call: ToolCall, result: Omit<ToolMessage, 'role' | 'callId' | 'name'>): ToolMessage {
    const prepared = this.prepared.get(call.id);
    const { name, subject } = prepared?.call ?? { name: this.tools.nameFor(call), subject: this.subjectOf(call) };
    const limit = Math.min(prepared?.tool.inlineBytes ?? MAX_RESULT_BYTES, MAX_RESULT_BYTES);
    const text = this.parts.savedOutput.fit(result.text, limit);
    this.prepared.delete(call.id);
    this.faults.delete(call.id);
    return { role: 'tool', callId: call.id, name, ...result, text, subject };
  }
}
