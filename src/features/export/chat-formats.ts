import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../../protocol/messages.ts';
import { toTrace } from '../../providers/trace.ts';
import type { ChatMessage } from '../../providers/wires/chat-messages.ts';
import { type Trajectory, toolsOf } from './trajectory.ts';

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

/** Undefined when the model never finished a reply. */
export function sftRecord(trajectory: Trajectory): object | undefined {
  const system = trajectory.entries.findLast((entry) => entry.role === 'epoch')?.system;
  const messages = untilLastReply(toTrace(untilWholeReply(trajectory), system));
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
  return shared && chosen.length && rejected.length ? { prompt: good.slice(0, shared), chosen, rejected } : undefined;
}
