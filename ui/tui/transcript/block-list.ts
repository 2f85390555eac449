import type { AgentEvent, DoneEvent, SubAgentSteps, ToolResultEvent } from '../../../src/index.ts';
import { formatDuration } from '../../text/format.ts';
import type { Block, BlockOf, Call, LiveOutput, ToolLookup } from './blocks.ts';

const LIVE_OUTPUT_CHARACTERS = 32_000;
const STEPS_KEPT = 200;

interface OpenCall {
  call: Call;
  block: Block;
}

function addOutput(call: LiveOutput, delta: string): void {
  const output = call.output + delta;
  const excess = Math.max(0, output.length - LIVE_OUTPUT_CHARACTERS);
  const lineStart = excess > 0 ? output.indexOf('\n', excess - 1) + 1 : 0;
  const start = lineStart > 0 && lineStart < output.length ? lineStart : excess;
  call.linesLost += output.slice(0, start).split('\n').length - 1;
  call.output = output.slice(start);
}

/** A sub-agent's steps end with its call. */
function dropOpenSteps({ steps }: Call): void {
  for (const step of steps) if (!step.result) step.phase = 'dropped';
}

function end(call: Call, result: ToolResultEvent): Call {
  dropOpenSteps(call);
  return Object.assign(call, { phase: 'ended', result, subject: result.subject ?? call.subject, output: '' });
}

function describeRetry({ attempt, of, delayMs, reason }: Extract<AgentEvent, { type: 'retry' }>): string {
  return `${reason.replace(/\.$/, '')} · retry ${attempt} of ${of} in ${formatDuration(delayMs)}`;
}

/** Files read one after another make a list. The subjects of other tools that read, such as git's, would not. */
export function sharesLine(toolName: string): boolean {
  return toolName === 'read';
}

/** Folds events into blocks. Stored entries are replayed through it too, so that they look the same. */
export class BlockList {
  blocks: Block[] = [];
  /** The text and reasoning of the reply in flight, which a retry discards. */
  #reply: Array<BlockOf<'answer' | 'reasoning'>> = [];
  #retry: Block | undefined;
  #open: OpenCall[] = [];
  /** Of the turn so far; not a number once a price is unknown. */
  #cost = Number.NaN;
  #undoable: BlockOf<'closing'> | undefined;
  /** The model has spoken, and its turn's receipt is not complete yet. */
  #inTurn = false;
  /** The user's own commands are no part of a turn, and may outlast one. */
  readonly #shells = new Map<string, BlockOf<'shell'>>();
  readonly #toolInfo: ToolLookup;

  constructor(toolInfo: ToolLookup) {
    this.#toolInfo = toolInfo;
  }

  apply(event: AgentEvent): void {
    if (event.type === 'session' && event.parentCallId === undefined) this.#cost = 0;
    if (event.type === 'usage') this.#cost += event.cost ?? Number.NaN;
    if (event.parentCallId !== undefined) {
      this.#update(event.parentCallId, (call) => this.#applyToSubAgent(call, event));
      return;
    }
    this.#applyOwn(event);
    if (event.type === 'text' || event.type === 'tool_call') this.#inTurn = true;
    else if (event.type === 'changes' || event.type === 'done') this.#inTurn = false;
  }

  /** Gives the sub-agent's call that is about to end the steps that were stored with its result. */
  restoreSteps(id: string, { results, count }: SubAgentSteps): void {
    const steps = results.map((result) => end(this.#newCall(result.id, result.name, ''), result));
    this.#update(id, (call) => Object.assign(call, { steps, stepCount: count }));
  }

  add<Added extends Block>(block: Added): Added {
    this.blocks.push(block);
    return block;
  }

  /** Ends whatever is still in flight. */
  close(): void {
    this.#endReply();
    for (const { call, block } of this.#open) {
      call.phase = 'dropped';
      dropOpenSteps(call);
      block.version += 1;
    }
    this.#open = [];
  }

  #applyToSubAgent(call: Call, event: AgentEvent): void {
    const step = 'id' in event && call.steps.findLast(({ id }) => id === event.id);
    if (event.type === 'tool_call') {
      call.steps = [...call.steps, this.#newCall(event.id, event.name, event.subject)].slice(-STEPS_KEPT);
      call.stepCount += 1;
    } else if (event.type === 'retry' || event.type === 'usage')
      call.retry = event.type === 'retry' ? describeRetry(event) : undefined;
    else if (step && event.type === 'tool_start') step.phase = 'running';
    else if (step && event.type === 'tool_output') addOutput(step, event.delta);
    else if (step && event.type === 'tool_result') end(step, event);
  }

  #applyOwn(event: AgentEvent): unknown {
    switch (event.type) {
      case 'user':
        this.#endReply();
        return this.add({
          kind: 'prompt',
          text: event.text,
          attachments: event.attachments,
          pastes: event.pastes,
          version: 0,
        });
      case 'text':
        return this.#stream('answer', event.delta);
      case 'reasoning':
        return this.#stream('reasoning', event.delta);
      case 'composing':
        return this.#endStream();
      case 'usage':
        return this.#endReply();
      case 'retry':
        return this.#restart(describeRetry(event));
      case 'tool_call':
        return this.#addCall(event.id, event.name, event.subject);
      case 'tool_start':
        return this.#update(event.id, (call) => Object.assign(call, { phase: 'running' }));
      case 'tool_output':
        return this.#update(event.id, (call) => addOutput(call, event.delta));
      case 'tool_result':
        return this.#endCall(event);
      case 'shell_start':
        return this.#startShell(event.id, event.command);
      case 'shell_output':
        return this.#updateShell(event.id, (shell) => addOutput(shell, event.delta));
      case 'shell_result':
        this.#updateShell(event.id, (shell) => Object.assign(shell, { result: event, output: '' }));
        return this.#shells.delete(event.id);
      case 'notice':
        return this.add({ kind: 'notice', text: event.text, level: event.level ?? 'info', version: 0 });
      case 'checks':
        return event.results.length > 0 && Object.assign(this.#closing(), { checks: event.results });
      case 'proof':
        return Object.assign(this.#closing(), { proof: event });
      case 'receipt':
        return Object.assign(this.#closing(), {
          checks: event.checks,
          proof: event.proof,
          editedTests: event.editedTests,
        });
      case 'changes':
        return event.files.length > 0 && Object.assign(this.#closing(), { files: event.files, git: event.git });
      case 'done':
        return this.#endTurn(event);
      default:
        return undefined;
    }
  }

  #stream(kind: 'answer' | 'reasoning', delta: string): void {
    if (!delta) return;
    let block = this.#reply.at(-1);
    if (block?.kind !== kind || !block.streaming) {
      this.#endStream();
      block = { kind, text: '', streaming: true, version: 0 };
      this.#reply.push(this.add(block));
    }
    block.text += delta;
    block.version += 1;
  }

  #endStream(): void {
    const block = this.#reply.at(-1);
    if (!block?.streaming) return;
    block.streaming = false;
    block.version += 1;
  }

  #endReply(): void {
    this.#endStream();
    this.#reply = [];
    this.#remove(this.#retry);
    this.#retry = undefined;
  }

  #remove(block: Block | undefined): void {
    const index = block ? this.blocks.lastIndexOf(block) : -1;
    if (index >= 0) this.blocks.splice(index, 1);
  }

  #restart(text: string): void {
    for (const block of this.#reply) this.#remove(block);
    this.#endReply();
    this.#retry = this.add({ kind: 'notice', text, level: 'warning', version: 0 });
  }

  #newCall(id: string, name: string, subject: string): Call {
    const progress = { output: '', linesLost: 0, steps: [], stepCount: 0 };
    return { ...this.#toolInfo(name), id, name, subject, phase: 'pending', ...progress };
  }

  #addCall(id: string, name: string, subject: string): void {
    this.#endReply();
    const call = this.#newCall(id, name, subject);
    const last = this.blocks.at(-1);
    const joins = sharesLine(name) && last?.kind === 'calls' && last.calls[0]?.name === name;
    const block = joins ? last : this.add<BlockOf<'calls'>>({ kind: 'calls', calls: [], version: 0 });
    block.calls.push(call);
    block.version += 1;
    this.#open.push({ call, block });
  }

  #update(id: string, change: (call: Call) => void): void {
    const open = this.#open.find(({ call }) => call.id === id);
    if (!open) return;
    change(open.call);
    open.block.version += 1;
  }

  #startShell(id: string, command: string): void {
    this.#endReply();
    this.#shells.set(id, this.add<BlockOf<'shell'>>({ kind: 'shell', command, output: '', linesLost: 0, version: 0 }));
  }

  #updateShell(id: string, change: (shell: BlockOf<'shell'>) => void): void {
    const shell = this.#shells.get(id);
    if (!shell) return;
    change(shell);
    shell.version += 1;
  }

  #endCall(result: ToolResultEvent): void {
    if (!this.#open.some(({ call }) => call.id === result.id)) this.#addCall(result.id, result.name, '');
    this.#update(result.id, (call) => end(call, result));
    this.#open = this.#open.filter(({ call }) => call.phase !== 'ended');
  }

  #closing(): BlockOf<'closing'> {
    // A notice that comes while a turn is being checked goes above the receipt, and does not cut it in two.
    const last = this.blocks.findLast(({ kind }) => !this.#inTurn || kind !== 'notice');
    if (last?.kind !== 'closing' || last.ms !== undefined) {
      return this.add<BlockOf<'closing'>>({ kind: 'closing', checks: [], files: [], version: 0 });
    }
    last.version += 1;
    this.#remove(last);
    return this.add(last);
  }

  /** Marks the turn as stopped by the user. */
  interrupt(): void {
    this.close();
    this.#closing().interrupted = true;
  }

  #endTurn({ reason, error, ms }: DoneEvent): void {
    if (reason === 'interrupted') this.interrupt();
    else this.close();
    const last = this.blocks.at(-1);
    if (last?.kind === 'closing' && last.ms === undefined) {
      Object.assign(last, { ms, cost: this.#cost, version: last.version + 1 });
      if (last.files.length > 0) this.#offerUndo(last);
    }
    if (error) this.add({ kind: 'notice', text: error, level: reason === 'failed' ? 'error' : 'warning', version: 0 });
  }

  #offerUndo(block: BlockOf<'closing'>): void {
    const earlier = this.#undoable;
    if (earlier) Object.assign(earlier, { undoable: false, version: earlier.version + 1 });
    block.undoable = true;
    this.#undoable = block;
  }
}
