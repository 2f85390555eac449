import type { Display } from './display.ts';
import type { AgentEvent, RecordedEvent } from './events.ts';
import type { Mode } from './modes.ts';
import type { Answer, Question } from './questions.ts';
import type { ToolResult, Touches } from './tool.ts';

/** A call that has passed validation. */
export interface ActiveCall {
  id: string;
  name: string;
  args: unknown;
  subject: string;
  /** What undo calls it, when it is made outside a turn. */
  title?: string;
  touches: Touches;
  readOnly: boolean;
  /** The calls that this one stands for, as a patch stands for one `edit`, `write`, `move` or `delete` a file. */
  parts?: ActiveCall[];
}

/** Has `around` see each part of a call as a call of its own. All have let theirs in before the work starts. */
export function aroundEachPart(
  call: ActiveCall,
  run: () => Promise<ToolResult>,
  around: (call: ActiveCall, run: () => Promise<ToolResult>) => Promise<ToolResult>,
): Promise<ToolResult> {
  return (call.parts ?? [call]).reduceRight((inner, part) => () => around(part, inner), run)();
}

export interface PermitRequest {
  tool: string;
  subject: string;
  touches: Touches;
  callId?: string;
  preview?: Display;
  /** Why it would run, said in place of the gate's reason. */
  purpose?: string;
  /** Runs without asking, unless a deny rule or plan mode refuses it. */
  approved?: boolean;
  /** Asks for this reason whatever the allow rules say, in every mode that does not refuse. */
  insist?: string;
}

/** What an extension or a tool can do during a turn. */
export interface Turn {
  signal: AbortSignal;
  mode(): Mode;
  emit(event: AgentEvent): void;
  /** Emits the event and keeps it for the resumed transcript. */
  record(event: RecordedEvent): void;
  /** Tells the model something before its next request. */
  note(kind: string, text: string): void;
  ask(question: Question): Promise<Answer>;
  /** Stops what is running and ends the turn as `limit`, with its work kept. The user reads `why`. */
  stop(why: string): void;
  /** Puts something through the gate, asking if need be. Throws `RefusedError` on a no. */
  permit(request: PermitRequest): Promise<void>;
  /** Runs permitted work inside every `aroundCall`, so that hooks and checkpoints cover it. */
  perform(call: ActiveCall, run: () => Promise<ToolResult>): Promise<ToolResult>;
}
