import type { AgentEvent } from '../protocol/events.ts';
import { type AssistantMessage, callsOf, textOf } from '../protocol/messages.ts';
import type { Model, ModelRequest } from '../protocol/model.ts';
import { mendJson } from './calls/mend-json.ts';
import type { Flaw } from './state.ts';

/** Every way of writing a call as text has one of these, so most replies need no closer look. */
const MAY_HOLD_CALL = /<tool_call>|<function=|invoke name=|tool▁call|\[TOOL_CALLS]|"name"/;

/** One reply from the model. An interrupted one keeps the text that had arrived, and nothing else. */
export async function streamReply(
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
  emit: (event: AgentEvent) => void,
): Promise<AssistantMessage> {
  let partial = '';
  try {
    return await model.stream(request, signal, (event) => {
      if (event.type === 'text') partial += event.delta;
      if (event.type === 'retry') partial = '';
      emit(event);
    });
  } catch (error) {
    if (!signal.aborted) throw error;
    return { role: 'assistant', content: partial.trim() ? [{ type: 'text', text: partial }] : [], stop: 'interrupted' };
  }
}

export interface Interpreted {
  message: AssistantMessage;
  flaw?: Flaw;
  /** Its calls were written as text. */
  fromText?: boolean;
}

/** A reply as the model meant it, and what is wrong with it. `isTool` is absent when no tool was offered. */
export async function interpret(reply: AssistantMessage, isTool?: (name: string) => boolean): Promise<Interpreted> {
  const content = reply.content.map((part) =>
    part.type === 'call' ? { ...part, arguments: mendJson(part.arguments) } : part,
  );
  const message = { ...reply, content };
  const text = textOf(reply);
  if (reply.stop === 'length') return { message, flaw: 'cut' };
  if (reply.stop === 'interrupted' || callsOf(reply).length) return { message };
  if (reply.stop === 'refusal') return { message, flaw: 'refused' };
  const lost = isTool && reply.lostCall && 'garbled';
  if (!text.trim()) return { message, flaw: lost ?? 'empty' };
  if (!isTool) return { message };
  if (!MAY_HOLD_CALL.test(text)) return { message, flaw: lost };

  const found = (await import('./calls/text-calls.ts')).findTextCalls(text, isTool);
  if (typeof found !== 'object') return { message, flaw: lost ?? found };
  const reasoning = content.filter((part) => part.type === 'reasoning');
  const prose = found.prose ? [{ type: 'text' as const, text: found.prose }] : [];
  return { message: { ...reply, content: [...reasoning, ...prose, ...found.calls] }, fromText: true };
}
