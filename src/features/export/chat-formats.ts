import { isDeepStrictEqual } from 'node:util';
import { parseJson } from '../../protocol/json.ts';
import type { Message } from '../../protocol/messages.ts';
import { toTrace } from '../../providers/trace.ts';
import type { ChatMessage } from '../../providers/wires/chat-messages.ts';
import { IMAGE, type Trajectory, toolsOf } from './trajectory.ts';

export function defaultRecord({ info, messages: history, teacher, answeredBy }: Trajectory): object {
  const { id, lessonId, outcome, outcomeSource, parentId, forkedAtIndex } = info;
  const messages = toTrace(history);
  return {
    ...{ id, lessonId, outcome, outcomeSource, teacherModel: teacher, answeredBy, parentId, forkedAtIndex },
    exportedAt: new Date().toISOString(),
    messageCount: messages.length,
    messages,
  };
}

/** Trainers want an example to end with the model's own words. Empty when it has none. */
function untilLastReply(messages: ChatMessage[]): ChatMessage[] {
  return messages.slice(0, messages.findLastIndex(({ role }) => role === 'assistant') + 1);
}

/** An example to imitate must not end in a reply that the user cut off. */
function untilWholeReply({ messages }: Trajectory): Message[] {
  const last = messages.findLastIndex((message) => message.role === 'assistant' && message.stop !== 'interrupted');
  return messages.slice(0, last + 1);
}

function exampleOf(trajectory: Trajectory): ChatMessage[] {
  const system = trajectory.entries.findLast((entry) => entry.role === 'epoch')?.system;
  return untilLastReply(toTrace(untilWholeReply(trajectory), system));
}

/** Chat templates take arguments as an object, which they encode themselves, and text where OpenAI has null or parts. */
function forTemplates(messages: ChatMessage[]): object[] {
  return messages.map((message) => {
    const parts = typeof message.content === 'string' ? [{ text: message.content }] : (message.content ?? []);
    const content = parts.map((part) => ('text' in part ? part.text : IMAGE)).join('\n\n');
    if (message.role !== 'assistant' || !message.tool_calls) return { ...message, content };
    const calls = message.tool_calls.map((call) =>
      call.type === 'function'
        ? { ...call, function: { ...call.function, arguments: parseJson(call.function.arguments) } }
        : call,
    );
    return { ...message, content, tool_calls: calls };
  });
}

/** Undefined when the model never finished a reply. */
export function sftRecord(trajectory: Trajectory): object | undefined {
  const messages = exampleOf(trajectory);
  return messages.length ? { messages, tools: toolsOf(trajectory) } : undefined;
}

export function trlRecord(trajectory: Trajectory): object | undefined {
  const messages = forTemplates(exampleOf(trajectory));
  return messages.length ? { messages, tools: toolsOf(trajectory) } : undefined;
}

/** Undefined unless the branches share a request, and each has a reply of its own after it. */
export function dpoRecord(green: Trajectory, red: Trajectory): object | undefined {
  const [good, bad] = [toTrace(untilWholeReply(green)), toTrace(red.messages)];
  let shared = 0;
  while (shared < good.length && isDeepStrictEqual(good[shared], bad[shared])) shared++;
  // A call stays with its results.
  while (good[shared]?.role === 'tool' || bad[shared]?.role === 'tool') shared--;
  const [chosen, rejected] = [untilLastReply(good.slice(shared)), untilLastReply(bad.slice(shared))];
  if (!shared || chosen.length === 0 || rejected.length === 0) return undefined;
  return {
    prompt: forTemplates(good.slice(0, shared)),
    chosen: forTemplates(chosen),
    rejected: forTemplates(rejected),
    tools: toolsOf(red, green),
  };
}
