import type { ContentBlock } from '@agentclientprotocol/sdk';
import { parseJson } from '../../protocol/json.ts';
import { type AssistantMessage, callsOf, type Entry, textOf, type UserMessage } from '../../protocol/messages.ts';
import type { Feed } from './feed.ts';

function replayPrompt(message: UserMessage, feed: Feed): void {
  const images = message.content.flatMap((part): ContentBlock[] =>
    part.type === 'image' ? [{ type: 'image', mimeType: part.mediaType, data: part.data }] : [],
  );
  feed.send({ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: textOf(message) } });
  for (const content of images) feed.send({ sessionUpdate: 'user_message_chunk', content });
  feed.beginMessage();
}

function replayReply(message: AssistantMessage, subjects: Map<string, string>, feed: Feed): void {
  for (const part of message.content) {
    if (part.type === 'reasoning') feed.hear({ type: 'reasoning', delta: part.text });
    if (part.type === 'text') feed.say(part.text);
  }
  for (const { id, name, arguments: json } of callsOf(message)) {
    feed.hear({ type: 'tool_call', id, name, args: parseJson(json), subject: subjects.get(id) ?? '' });
    if (!subjects.has(id)) feed.settle({ type: 'tool_result', id, name, ok: false, text: 'It never had a result.' });
  }
}

/** Sends a stored conversation as the updates that it made when it was live. */
export function replay(entries: Entry[], feed: Feed): void {
  const subjects = new Map(
    entries.filter((entry) => entry.role === 'tool').map(({ callId, subject = '' }) => [callId, subject]),
  );
  for (const entry of entries) {
    if (entry.role === 'user') replayPrompt(entry, feed);
    if (entry.role === 'assistant') replayReply(entry, subjects, feed);
    if (entry.role === 'tool') feed.settle({ ...entry, type: 'tool_result', id: entry.callId });
    if (entry.role === 'event') feed.hear(entry.event);
  }
}
