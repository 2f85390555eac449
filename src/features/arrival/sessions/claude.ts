import path from 'node:path';
import * as z from 'zod';
import { visibleNamesIn } from '../../../platform/fs/entries.ts';
import { anyJson, maybe, maybeText } from '../../../protocol/json.ts';
import { type AssistantMessage, type ImagePart, userMessage } from '../../../protocol/messages.ts';
import { claudeSlug } from '../places.ts';
import { jsonLines } from './json-lines.ts';
import { OpenCalls, type SessionFormat, type TranscriptItem, timestamp } from './transcript.ts';

/** What Claude Code puts in the user's role without the user having typed it. */
const INJECTED = /^\s*(<(system-reminder|local-command-\w+|ide_\w+|task-notification)>|\[Request interrupted by user)/;

const text = z.object({ type: z.literal('text'), text: z.string() });
const image = z
  .object({ type: z.literal('image'), source: z.object({ media_type: z.string(), data: z.string() }) })
  .transform(({ source }): ImagePart => ({ type: 'image', mediaType: source.media_type, data: source.data }));

/** Content is a string, or a list of blocks of which some are of unknown types. */
function blocks<Block extends z.ZodType>(block: Block): z.ZodType<Array<z.infer<Block>>> {
  const listed = (content: unknown): unknown =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
  return z.preprocess(listed, z.array(maybe(block))).transform((all) => all.filter((one) => one !== undefined));
}

const block = z.union([
  text,
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: anyJson }),
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    is_error: maybe(z.boolean()),
    content: blocks(z.union([text, image])).default([]),
  }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  image,
]);
type Block = z.infer<typeof block>;

const flag = maybe(z.boolean());
const lineSchema = z.object({
  type: maybeText,
  uuid: maybeText,
  parentUuid: maybeText,
  /** Across a compaction. */
  logicalParentUuid: maybeText,
  timestamp,
  isSidechain: flag,
  isMeta: flag,
  isApiErrorMessage: flag,
  isCompactSummary: flag,
  customTitle: maybeText,
  aiTitle: maybeText,
  message: maybe(z.object({ id: maybeText, content: blocks(block) })),
});
type Line = z.infer<typeof lineSchema>;

interface Node {
  parent?: string;
  /** The reply that it is part of. */
  reply?: string;
  /** The line before it in the file, for when its parent is missing. */
  previous?: string;
}

/** The lines and replies on the way back from the latest message. The rest were rewound, or are sub-agents'. */
async function findBranch(
  file: string,
  signal?: AbortSignal,
): Promise<{ kept: Set<string | undefined>; title?: string }> {
  const nodes = new Map<string, Node>();
  let [leaf, customTitle, aiTitle]: Array<string | undefined> = [];
  for await (const raw of jsonLines(file, signal)) {
    const line = lineSchema.parse(raw);
    [customTitle, aiTitle] = [line.customTitle ?? customTitle, line.aiTitle ?? aiTitle];
    if (!line.uuid || line.isSidechain || nodes.has(line.uuid)) continue;
    const reply = line.type === 'assistant' ? line.message?.id : undefined;
    nodes.set(line.uuid, { parent: line.parentUuid ?? line.logicalParentUuid, reply, previous: leaf });
    if (line.type === 'user' || line.type === 'assistant') leaf = line.uuid;
  }
  const kept = new Set<string | undefined>();
  for (let uuid = leaf; uuid && !kept.has(uuid); ) {
    const { parent, reply, previous } = nodes.get(uuid) ?? {};
    kept.add(uuid).add(reply);
    uuid = parent && !nodes.has(parent) ? previous : parent;
  }
  kept.delete(undefined);
  return { kept, title: customTitle ?? aiTitle };
}

const textsOf = (content: Block[]): string[] => content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
const imagesOf = (content: Block[]): ImagePart[] => content.filter((part) => part.type === 'image');

/** A slash command is stored as tags. */
function asTyped(written: string): string {
  const tag = (name: string): string | undefined =>
    new RegExp(`<command-${name}>(.*?)</command-${name}>`, 's').exec(written)?.[1];
  return written.startsWith('<command-') ? `${tag('name') ?? ''} ${tag('args') ?? ''}`.trim() : written;
}

function replyParts(content: Block[], calls: OpenCalls): AssistantMessage['content'] {
  return content.flatMap((part): AssistantMessage['content'] => {
    if (part.type === 'tool_use') return [calls.open(part.id, part.name, JSON.stringify(part.input ?? {}))];
    if (part.type === 'thinking') return part.thinking ? [{ type: 'reasoning', text: part.thinking }] : [];
    return part.type === 'text' ? [part] : [];
  });
}

/** The results of calls that ran side by side hang off the branch, so they are known by their calls instead. */
function fromUser({ message, isMeta, isCompactSummary }: Line, onBranch: boolean, calls: OpenCalls): TranscriptItem[] {
  const content = message?.content ?? [];
  const results = content.flatMap((part) => {
    if (part.type !== 'tool_result') return [];
    const result = calls.answer(
      part.tool_use_id,
      !part.is_error,
      textsOf(part.content).join('\n'),
      imagesOf(part.content),
    );
    return result ? [{ message: result }] : [];
  });
  if (!onBranch || isMeta) return results;
  if (isCompactSummary) return [{ summary: textsOf(content).join('\n') }];
  const typed = textsOf(content)
    .filter((part) => !INJECTED.test(part))
    .map(asTyped)
    .join('\n\n');
  const images = imagesOf(content);
  return typed.trim() || images.length ? [...results, { message: userMessage(typed, images) }] : results;
}

async function* read(file: string, signal?: AbortSignal): AsyncGenerator<TranscriptItem> {
  const { kept, title } = await findBranch(file, signal);
  if (title) yield { title };
  const [calls, seen] = [new OpenCalls(), new Set<string | undefined>()];
  let reply: { id?: string; at?: number; message: AssistantMessage } | undefined;
  for await (const raw of jsonLines(file, signal)) {
    const line = lineSchema.parse(raw);
    const { type, uuid, message, timestamp: at } = line;
    if (!message || line.isSidechain || line.isApiErrorMessage || seen.has(uuid)) continue;
    seen.add(uuid);
    const isReply = type === 'assistant' && (kept.has(uuid) || kept.has(message.id));
    const items = type === 'user' ? fromUser(line, kept.has(uuid), calls) : [];
    if (reply && (items.length > 0 || (isReply && reply.id !== message.id))) {
      yield reply;
      reply = undefined;
    }
    for (const item of items) yield { ...item, at };
    if (!isReply) continue;
    reply ??= { id: message.id, at, message: { role: 'assistant', content: [], stop: 'end' } };
    reply.message.content.push(...replyParts(message.content, calls));
  }
  if (reply) yield reply;
}

export const claudeSessions: SessionFormat = {
  agent: 'claude',
  files(store, roots) {
    const slugs = roots.map(claudeSlug);
    return visibleNamesIn(store)
      .filter((folder) => slugs.some((slug) => folder.startsWith(slug)))
      .flatMap((folder) => visibleNamesIn(path.join(store, folder)).map((name) => path.join(store, folder, name)))
      .filter((file) => file.endsWith('.jsonl'));
  },
  async header(file) {
    for await (const { cwd, isSidechain } of jsonLines(file))
      if (typeof cwd === 'string' && !isSidechain) return { id: path.basename(file, '.jsonl'), cwd };
    return undefined;
  },
  read,
};
