import * as z from 'zod';
import { fitImage } from '../../platform/image/image.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type ImagePart, type Message, type TextPart, type UserMessage, userMessage } from '../../protocol/messages.ts';
import { NO_CLIENT_TOOLS, unsupported } from './fields.ts';

/** What a client sent, in Cairn's terms. */
export interface Dialogue {
  /** The system and developer messages. */
  system: string[];
  earlier: Message[];
  prompt: UserMessage;
}

async function decodeImage(url: string): Promise<{ type: 'images'; images: ImagePart[] }> {
  const [prefix] = /^data:[^,]{0,200};base64,/.exec(url) ?? [];
  if (!prefix) throw new Error('Cairn fetches no images. Send it as a base64 data: URL.');
  const { images } = await fitImage(Buffer.from(url.slice(prefix.length), 'base64'));
  return { type: 'images', images };
}

const image = z.string().transform(async (url, context) => {
  try {
    return await decodeImage(url);
  } catch (error) {
    context.addIssue(messageOf(error));
    return z.NEVER;
  }
});

const asText = (text: string): TextPart => ({ type: 'text', text });

const textParts = [
  z
    .object({ type: z.enum(['text', 'input_text', 'output_text']), text: z.string() })
    .transform(({ text }) => asText(text)),
  z.object({ type: z.literal('refusal'), refusal: z.string() }).transform(({ refusal }) => asText(refusal)),
] as const;

const textPart = z.discriminatedUnion('type', textParts, 'Only text can go here.');
const userPart = z.discriminatedUnion(
  'type',
  [
    ...textParts,
    z
      .object({ type: z.literal('image_url'), image_url: z.object({ url: image }) })
      .transform((part) => part.image_url.url),
    z.object({ type: z.literal('input_image'), image_url: image }).transform((part) => part.image_url),
  ],
  'Cairn takes text and images only.',
);

function contentOf<Part extends z.ZodType>(part: Part): z.ZodType<Array<z.output<Part>>> {
  const asList = (value: unknown): unknown => (typeof value === 'string' ? [asText(value)] : value);
  return z.preprocess(asList, z.array(part, 'It must be a string or a list of parts.'));
}

const message = z.discriminatedUnion(
  'role',
  [
    z.object({ role: z.enum(['system', 'developer']), content: contentOf(textPart) }),
    z.object({ role: z.literal('user'), content: contentOf(userPart) }),
    z.object({
      role: z.literal('assistant'),
      tool_calls: unsupported(NO_CLIENT_TOOLS, []),
      function_call: unsupported(NO_CLIENT_TOOLS),
      content: contentOf(textPart).default([]),
    }),
  ],
  `It must be a system, developer, user or assistant message. ${NO_CLIENT_TOOLS}`,
);

type ClientMessage = z.infer<typeof message>;

function wordsOf({ content }: ClientMessage): string {
  return content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n\n');
}

function toMessage(given: ClientMessage): Message | [] {
  const text = wordsOf(given);
  if (given.role === 'assistant') return { role: 'assistant', content: [asText(text)], stop: 'end' };
  if (given.role !== 'user') return [];
  const images = given.content.flatMap((part) => (part.type === 'images' ? part.images : []));
  return userMessage(text, images);
}

/** The messages of either API. Their text stays text: it attaches no `@path` and runs no command. */
export const dialogue = z.array(message, 'It must be a list of messages.').transform((given, context): Dialogue => {
  const system = given.filter(({ role }) => role === 'system' || role === 'developer').map(wordsOf);
  const earlier = given.flatMap(toMessage);
  const prompt = earlier.pop();
  if (prompt?.role === 'user' && prompt.content.some((part) => part.type === 'image' || part.text.trim()))
    return { system, earlier, prompt };
  context.addIssue('It must end with a user message that is not empty.');
  return z.NEVER;
});
