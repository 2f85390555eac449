import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { visibleNamesIn } from '../../../platform/fs/entries.ts';
import { isObject, maybe, maybeNumber, maybeText, parseJson } from '../../../protocol/json.ts';
import { type AssistantMessage, type ToolMessage, userMessage } from '../../../protocol/messages.ts';
import { jsonLines } from './json-lines.ts';
import { OpenCalls, type SessionFormat, type TranscriptItem, timestamp } from './transcript.ts';

/** Year, month and day. */
const DEPTH = 3;
const HEAD_BYTES = 1024;
const PACKED_AT_START = 50;

const text = maybe(
  z.union([
    z.string(),
    z
      .array(maybe(z.object({ text: z.string() })))
      .transform((parts) => parts.flatMap((part) => part?.text ?? []).join('\n')),
  ]),
);
const payloadSchema = z.object({
  type: maybeText,
  role: maybeText,
  content: text,
  message: maybeText,
  item: maybe(z.object({ type: maybeText, content: text })),
  num_turns: maybeNumber,
  call_id: maybeText,
  name: maybeText,
  arguments: maybeText,
  input: maybeText,
  action: z.unknown().optional(),
  output: text,
});
type Payload = z.infer<typeof payloadSchema>;
const lineSchema = z.object({ type: maybeText, timestamp, payload: maybe(payloadSchema) });
const meta = z.object({ id: z.string(), cwd: z.string(), source: z.unknown().optional() });
const wrappedOutput = z.object({ output: z.string(), metadata: z.object({ exit_code: z.number() }) });

/** Prompts come from the events: the user's messages among the items also hold what Codex added. */
async function* linesWithPrompts(
  file: string,
  signal?: AbortSignal,
): AsyncGenerator<z.infer<typeof lineSchema> & { prompt?: string }> {
  let told: { prompt: string; as?: string } | undefined;
  for await (const raw of jsonLines(file, signal)) {
    const line = lineSchema.parse(raw);
    const { type, message, item, role } = line.payload ?? {};
    const completed = type === 'item_completed' && item?.type === 'UserMessage' ? item.content : undefined;
    const prompt = line.type === 'event_msg' ? (type === 'user_message' ? message : completed) : undefined;
    // Some versions write both events.
    const isEcho = prompt !== undefined && told?.prompt === prompt && told.as !== type;
    if (prompt !== undefined) told = isEcho ? undefined : { prompt, as: type };
    else if (role === 'assistant') told = undefined;
    yield { ...line, prompt: isEcho ? undefined : prompt };
  }
}

/** The prompts, by number from 1, whose turns the user took back. */
async function rolledBack(file: string, signal?: AbortSignal): Promise<Set<number>> {
  const [standing, gone]: [number[], Set<number>] = [[], new Set()];
  let count = 0;
  for await (const { prompt, payload } of linesWithPrompts(file, signal)) {
    if (prompt !== undefined) standing.push(++count);
    if (payload?.type === 'thread_rolled_back' && payload.num_turns)
      for (const turn of standing.splice(-payload.num_turns)) gone.add(turn);
  }
  return gone;
}

function replyPart(item: Payload, calls: OpenCalls): AssistantMessage['content'][number] | undefined {
  const { type, role, content, call_id, name = 'shell', input } = item;
  if (type === 'message') return role === 'assistant' && content ? { type: 'text', text: content } : undefined;
  if (!call_id) return undefined;
  if (type === 'function_call') return calls.open(call_id, name, item.arguments ?? '{}');
  if (type === 'local_shell_call') return calls.open(call_id, name, JSON.stringify(item.action ?? {}));
  return type === 'custom_tool_call' ? calls.open(call_id, name, JSON.stringify({ input })) : undefined;
}

function resultOf({ type, call_id = '', output = '' }: Payload, calls: OpenCalls): ToolMessage | undefined {
  if (!type?.endsWith('_call_output')) return undefined;
  const { data } = wrappedOutput.safeParse(parseJson(output));
  const status =
    data?.metadata.exit_code ?? /^(?:Exit code:|Process exited with code) (\d+)$/m.exec(output.slice(0, 300))?.[1];
  return calls.answer(call_id, !Number(status), data?.output ?? output);
}

async function* read(file: string, signal?: AbortSignal): AsyncGenerator<TranscriptItem> {
  const [gone, calls] = [await rolledBack(file, signal), new OpenCalls()];
  let reply: { at?: number; message: AssistantMessage } | undefined;
  let turn = 0;
  for await (const { type, payload, prompt, timestamp: at } of linesWithPrompts(file, signal)) {
    if (prompt !== undefined) turn += 1;
    if (!payload || gone.has(turn)) continue;
    const part = type === 'response_item' && replyPart(payload, calls);
    if (part) {
      reply ??= { at, message: { role: 'assistant', content: [], stop: 'end' } };
      reply.message.content.push(part);
      continue;
    }
    const message = prompt === undefined ? type === 'response_item' && resultOf(payload, calls) : userMessage(prompt);
    // A summary that the provider made is encrypted, and leaves this empty.
    const summary = type === 'compacted' && payload.message;
    const item = message ? { message } : summary && { summary };
    if (!item) continue;
    if (reply) yield reply;
    reply = undefined;
    yield { ...item, at };
  }
  if (reply) yield reply;
}

function rolloutsUnder(folder: string, depth: number): string[] {
  const names = visibleNamesIn(folder).sort();
  return names.flatMap((name) => {
    const [, plain] = /^(rollout-.*\.jsonl)(?:\.zst)?$/.exec(name) ?? [];
    if (plain) return plain !== name && names.includes(plain) ? [] : [path.join(folder, name)];
    return depth > 0 ? rolloutsUnder(path.join(folder, name), depth - 1) : [];
  });
}

/** Every project's sessions lie together, by the thousand, and a first line is long. Its start says whose it is. */
function isPlainlyElsewhere(file: string, roots: string[]): boolean {
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    try {
      fs.readSync(descriptor, head);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    // Reading it in full names the fault.
    return false;
  }
  const cwd = parseJson(/"cwd": ?("(?:[^"\\]|\\.)*")/.exec(head.toString())?.[1] ?? '');
  return typeof cwd === 'string' && !roots.some((root) => cwd.startsWith(root));
}

export const codexSessions: SessionFormat = {
  agent: 'codex',
  files(store, roots, atStart) {
    const all = rolloutsUnder(store, DEPTH);
    const packed = all.filter((file) => file.endsWith('.zst'));
    const plain = all.filter((file) => !file.endsWith('.zst') && !isPlainlyElsewhere(file, roots));
    return [...(atStart ? packed.slice(-PACKED_AT_START) : packed), ...plain];
  },
  async header(file) {
    for await (const { type, payload } of jsonLines(file)) {
      const { data } = meta.safeParse(payload);
      return type === 'session_meta' && !(isObject(data?.source) && 'subagent' in data.source) ? data : undefined;
    }
    return undefined;
  },
  read,
};
