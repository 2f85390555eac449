import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionMessageParam,
} from 'openai/resources/chat/completions';
import * as z from 'zod';
import { anyJson, maybe } from '../../protocol/json.ts';
import type { Content, ReplyPart, Result, Turn } from '../request/history.ts';
import { dataUrl } from './codec.ts';

/** The `opaque` of a reply's one reasoning part. Signatures of calls live here too, to end with its epoch. */
const chatReasoning = z.object({
  /** Where the text came from, and so where it goes back. */
  field: maybe(z.enum(['reasoning_content', 'reasoning', 'content'])),
  details: maybe(z.array(anyJson)),
  /** Each call's `extra_content`, by position. */
  extras: maybe(z.array(anyJson)),
});

export type ChatReasoning = z.infer<typeof chatReasoning>;

export interface ChatDialect {
  /** The user may not speak twice in a row. */
  mergeUser?: boolean;
  /** The user may not speak straight after a tool. */
  alternate?: boolean;
  /** Every reply needs `reasoning_content`, if only an empty one. */
  fillReasoning?: boolean;
  /** A reply's first call needs a thought signature. */
  signedCalls?: boolean;
}

/** OpenAI's reply, and the fields in which other providers take reasoning back. */
interface ChatReply extends ChatCompletionAssistantMessageParam {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: unknown[];
}

export type ChatMessage = Exclude<ChatCompletionMessageParam, { role: 'assistant' }> | ChatReply;

/** Gemini's documented stand-in for the signature of a call that it did not make. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

function userMessage(content: Content): ChatMessage {
  // Not every server takes a list of parts, so text alone goes as a string.
  if (content.every((part) => part.type === 'text'))
    return { role: 'user', content: content.map(({ text }) => text).join('\n\n') };
  const parts = content.map(
    (part): ChatCompletionContentPart =>
      part.type === 'text'
        ? { type: 'text', text: part.text }
        : { type: 'image_url', image_url: { url: dataUrl(part) } },
  );
  return { role: 'user', content: parts };
}

function replyMessage(parts: ReplyPart[], dialect: ChatDialect): ChatReply {
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
  const reasoning = parts.find((part) => part.type === 'reasoning');
  const { field, details, extras } = (reasoning && chatReasoning.safeParse(reasoning.opaque).data) ?? {};
  const calls = parts
    .filter((part) => part.type === 'call')
    .map((call, index) => ({
      id: call.id,
      type: 'function' as const,
      function: { name: call.name, arguments: call.arguments },
      extra_content: extras?.[index] ?? (dialect.signedCalls && index === 0 ? UNSIGNED : undefined),
    }));
  const message: ChatReply = { role: 'assistant', content: text || null, reasoning_details: details };
  if (calls.length) message.tool_calls = calls;
  if (!reasoning || !field) return message;
  if (field !== 'content') return { ...message, [field]: reasoning.text };
  // Mistral's kind of part, which OpenAI's types do not have.
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: reasoning.text }] };
  return Object.assign(message, { content: text ? [thinking, { type: 'text', text }] : [thinking] });
}

/** A tool message holds only text, so a result's images follow in the user's role. */
function imagesOf({ callId, images }: Result): Content {
  return images.length ? [{ type: 'text', text: `Images from the result of call ${callId}:` }, ...images] : [];
}

export function chatMessages(system: string, turns: Turn[], dialect: ChatDialect = {}): ChatMessage[] {
  const messages: ChatMessage[] = system.trim() ? [{ role: 'system', content: system }] : [];
  let lastSaid: Content = [];
  const reply = (message: ChatReply): void => {
    messages.push(dialect.fillReasoning ? { ...message, reasoning_content: message.reasoning_content ?? '' } : message);
  };
  const say = (content: Content): void => {
    const before = messages.at(-1)?.role;
    const merges = before === 'user' && dialect.mergeUser;
    if (before === 'tool' && dialect.alternate) reply({ role: 'assistant', content: 'Noted.' });
    if (merges) messages.pop();
    lastSaid = merges ? [...lastSaid, ...content] : content;
    messages.push(userMessage(lastSaid));
  };
  for (const turn of turns) {
    if (turn.role === 'user') {
      say(turn.content);
      continue;
    }
    reply(replyMessage(turn.content, dialect));
    for (const { callId, text } of turn.results) messages.push({ role: 'tool', tool_call_id: callId, content: text });
    const images = turn.results.flatMap(imagesOf);
    if (images.length) say(images);
  }
  return messages;
}
