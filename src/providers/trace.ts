import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { UsageError } from '../protocol/errors.ts';
import type { AssistantMessage, ImagePart, Message, Note, TextPart, ToolCall } from '../protocol/messages.ts';
import { GO_ON, validTurns } from './request/history.ts';
import { type ChatMessage, chatMessages } from './wires/chat-messages.ts';

const DATA_URL = /^data:(image\/[\w.+-]+);base64,/;

const textPart = z.object({ type: z.literal('text'), text: z.string() });
const imagePart = z.object({
  type: z.literal('image_url'),
  image_url: z.object({ url: z.string().regex(DATA_URL, 'expected an image as a base64 data: URL') }),
});
const refusalPart = z.object({ type: z.literal('refusal'), refusal: z.string() });

/** Content is a string, a list of parts, or nothing. */
function contentOf<Part extends z.ZodType>(part: Part): z.ZodType<Array<z.output<Part>>> {
  const asList = (value: unknown): unknown =>
    typeof value === 'string' ? [{ type: 'text', text: value }] : (value ?? []);
  return z.preprocess(asList, z.array(part, 'expected a string or a list of parts')).default([]);
}

const richContent = contentOf(z.discriminatedUnion('type', [textPart, imagePart]));

const toolCall = z.object({
  id: z.string(),
  function: z.object({
    name: z.string(),
    arguments: z.union([z.string(), z.record(z.string(), z.json()).transform((value) => JSON.stringify(value))]),
  }),
});

const traceMessage = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'developer']), content: contentOf(textPart) }),
  z.object({ role: z.literal('user'), content: richContent }),
  z.object({
    role: z.literal('assistant'),
    content: contentOf(z.discriminatedUnion('type', [textPart, refusalPart])),
    tool_calls: z.array(toolCall).nullish(),
  }),
  z.object({ role: z.literal('tool'), tool_call_id: z.string(), content: richContent }),
]);

const traceSchema = z.array(traceMessage, 'expected an array of chat messages');

type TraceMessage = z.infer<typeof traceMessage>;

/** The conversation as OpenAI chat messages that any provider accepts, without notes, reasoning or opaque fields. */
export function toTrace(history: ReadonlyArray<Message | Note>, system = ''): ChatMessage[] {
  const messages = history.filter((item) => item.role !== 'note');
  const turns = validTurns(messages, { takesId: (id) => /^[!-~]{1,40}$/.test(id) });
  return chatMessages(
    system.toWellFormed(),
    turns.filter((turn) => turn !== GO_ON),
  );
}

function inputPart(part: z.infer<typeof textPart | typeof imagePart>): TextPart | ImagePart {
  if (part.type === 'text') return part;
  const [prefix = '', mediaType = ''] = DATA_URL.exec(part.image_url.url) ?? [];
  return { type: 'image', mediaType, data: part.image_url.url.slice(prefix.length) };
}

function replyOf({ content, tool_calls }: Extract<TraceMessage, { role: 'assistant' }>): AssistantMessage {
  const texts = content.map((part): TextPart => (part.type === 'text' ? part : { type: 'text', text: part.refusal }));
  const calls = (tool_calls ?? []).map(({ id, function: called }): ToolCall => ({ type: 'call', id, ...called }));
  return { role: 'assistant', content: [...texts.filter(({ text }) => text), ...calls], stop: 'end' };
}

function resultOf(
  { tool_call_id: callId, content }: Extract<TraceMessage, { role: 'tool' }>,
  name = 'unknown',
): Message {
  const parts = content.map(inputPart);
  const text = parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
  const images = parts.filter((part) => part.type === 'image');
  return { role: 'tool', callId, name, ok: true, text, ...(images.length > 0 && { images }) };
}

function parseTrace(json: unknown): TraceMessage[] {
  const { data, error } = traceSchema.safeParse(json);
  if (data) return data;
  const [issue] = error.issues;
  const place = issue?.path.length ? ` at ${toDotPath(issue.path)}` : '';
  throw new UsageError(`The trace is not valid${place}: ${issue?.message}. Give it messages as --trace prints them.`);
}

/** Reads an array of OpenAI chat messages. Its system and developer messages become one system prompt. */
export function fromTrace(json: unknown): { system?: string; messages: Message[] } {
  const system: string[] = [];
  const messages: Message[] = [];
  const names = new Map<string, string>();
  for (const message of parseTrace(json)) {
    if (message.role === 'user') messages.push({ role: 'user', content: message.content.map(inputPart) });
    else if (message.role === 'tool') messages.push(resultOf(message, names.get(message.tool_call_id)));
    else if (message.role === 'assistant') {
      for (const call of message.tool_calls ?? []) names.set(call.id, call.function.name);
      messages.push(replyOf(message));
    } else system.push(...message.content.map(({ text }) => text));
  }
  return system.length ? { system: system.join('\n\n'), messages } : { messages };
}
