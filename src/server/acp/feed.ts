import type { SessionUpdate, ToolCall, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { escaped, fenced } from '../../platform/document/markdown-text.ts';
import type { Todo } from '../../protocol/display.ts';
import type { AgentEvent, ChecksEvent, ToolResultEvent } from '../../protocol/events.ts';
import { receiptItems, statusWords } from '../../protocol/verdicts/receipt.ts';
import { AnswerText } from '../answer-text.ts';
import { type CallView, textContent } from './call-view.ts';
import type { Side } from './diffs.ts';

/** An update replaces a call's content, so only the end of its live output is sent each time. */
const LIVE_OUTPUT_LENGTH = 4000;

type EventOf<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>;

interface OpenCall {
  id: string;
  name: string;
  output: string;
  shown: ToolCall;
}

function checksMarkdown({ results }: ChecksEvent): string {
  return results
    .map((result) => `Check ${escaped(result.name)}: ${statusWords(result)}${detailsMarkdown(result)}`)
    .join('\n\n');
}

function detailsMarkdown({ reason, output }: { reason?: string; output?: string }): string {
  return `${reason ? ` (${escaped(reason)})` : ''}${output ? `\n\n${fenced(output)}` : ''}`;
}

/** Turns an agent's events into an editor's session updates. */
export class Feed {
  readonly view: CallView;
  readonly send: (update: SessionUpdate) => void;
  private readonly open = new Map<string, OpenCall>();
  private text = new AnswerText();

  constructor(view: CallView, send: (update: SessionUpdate) => void) {
    this.view = view;
    this.send = send;
  }

  hear(event: AgentEvent): void {
    if (event.type === 'tool_call') this.announce(event);
    else if (event.type === 'tool_start') this.update({ toolCallId: event.id, status: 'in_progress' });
    else if (event.type === 'tool_output') this.showOutput(event);
    else if (event.type === 'tool_result') this.settle(event, 'new');
    else if (!event.parentCallId) this.hearOwn(event);
  }

  /** The next text starts a message, rather than a paragraph. */
  beginMessage(): void {
    this.text = new AnswerText();
  }

  /** A paragraph of Cairn's own, in Markdown. */
  say(markdown: string): void {
    this.text.endReply();
    this.write(markdown);
    this.text.endReply();
  }

  notice(text: string): void {
    this.say(escaped(text));
  }

  showPlan(todos: Todo[]): void {
    this.send({
      sessionUpdate: 'plan',
      entries: todos.map(({ text, status }) => ({ content: text, status, priority: 'medium' })),
    });
  }

  update(call: ToolCallUpdate): void {
    this.send({ sessionUpdate: 'tool_call_update', ...call });
  }

  /** The latest unfinished call that fits, as the editor was told of it. */
  findCall(fits: (call: OpenCall) => boolean): ToolCall | undefined {
    return [...this.open.values()].findLast(fits)?.shown;
  }

  settle(event: ToolResultEvent & Pick<AgentEvent, 'parentCallId'>, onDisk?: Side): void {
    const { id: toolCallId, ok, text, display } = event;
    if (!this.open.delete(toolCallId)) return;
    this.update({
      toolCallId,
      status: ok ? 'completed' : 'failed',
      content: display ? this.view.content(display, onDisk) : [textContent(fenced(text))],
      ...(display?.kind === 'diff' && { locations: this.view.changed(display.files) }),
    });
    if (display?.kind === 'todos' && !event.parentCallId) this.showPlan(display.items);
  }

  private hearOwn(event: AgentEvent): void {
    if (event.type === 'text') this.write(event.delta);
    if (event.type === 'reasoning') this.think(event.delta);
    if (event.type === 'usage') this.text.endReply(event.cut);
    if (event.type === 'mode') this.send({ sessionUpdate: 'current_mode_update', currentModeId: event.mode });
    if (event.type === 'notice') this.notice(event.text);
    if (event.type === 'checks' && event.results.every(({ status }) => status === 'missing'))
      this.think(`\n\n${checksMarkdown(event)}\n\n`);
    else if (event.type === 'checks') this.say(checksMarkdown(event));
    if (event.type === 'proof' || event.type === 'receipt')
      this.say(
        receiptItems(event)
          .map((item) => `${item.mark} ${escaped(item.text)}${detailsMarkdown(item)}`)
          .join('\n\n'),
      );
    if (event.type !== 'retry') return;
    this.text.retry();
    this.think(`\n\n${escaped(event.reason)} (retry ${event.attempt} of ${event.of})\n\n`);
  }

  private write(delta: string): void {
    const text = this.text.add(delta);
    if (text) this.send({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
  }

  private think(text: string): void {
    if (text) this.send({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text } });
  }

  private announce(event: EventOf<'tool_call'>): void {
    const { id, name, subject, args, parentCallId } = event;
    const call = this.view.describe(name, subject, args);
    const title = parentCallId ? `↳ ${call.title}` : call.title;
    const shown = { ...call, title, toolCallId: id };
    this.open.set(id, { id, name, output: '', shown });
    this.send({ sessionUpdate: 'tool_call', ...shown, status: 'pending' });
    this.beginMessage();
  }

  private showOutput(event: EventOf<'tool_output'>): void {
    const call = this.open.get(event.id);
    if (!call) return;
    call.output = (call.output + event.delta).slice(-LIVE_OUTPUT_LENGTH);
    this.update({ toolCallId: event.id, content: [textContent(fenced(call.output))] });
  }
}
