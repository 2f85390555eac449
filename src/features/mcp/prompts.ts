import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import { type UserMessage, userMessage } from '../../protocol/messages.ts';
import type { RemotePrompt } from './offer.ts';
import type { Server } from './server.ts';
import { readContent } from './tools/content.ts';

const WORD = /(?:([\w.-]+)=)?(?:"([^"]*)"|'([^']*)'(?!\S)|(\S+))/g;

const messagesSchema = z.array(z.object({ role: z.string(), content: z.unknown() })).catch([]);

export function usageOf(prompt: RemotePrompt): string {
  return (prompt.arguments ?? []).map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' ');
}

/** Takes `name=value` in any order, and other words in the declared order; the last argument gets what is left. */
function parseArguments(prompt: RemotePrompt, line: string): Record<string, string> {
  const declared = prompt.arguments ?? [];
  const given = new Map<string, string>();
  const loose: string[] = [];
  for (const [whole, name, double, single, bare] of line.matchAll(WORD)) {
    const value = double ?? single ?? bare ?? '';
    if (name && declared.some((argument) => argument.name === name)) given.set(name, value);
    else loose.push(name ? whole : value);
  }
  const open = declared.filter(({ name }) => !given.has(name));
  for (const [index, { name }] of open.entries())
    if (loose.length) given.set(name, loose.splice(0, index === open.length - 1 ? loose.length : 1).join(' '));
  const missing = declared.some(({ name, required }) => required && !given.has(name));
  if (missing || loose.length) throw new CairnError(`${prompt.name} takes ${usageOf(prompt) || 'no arguments'}.`);
  return Object.fromEntries(given);
}

/** A server's prompt, filled in from a command's arguments, as one message from the user. */
export async function fetchPrompt(
  server: Server,
  name: string,
  line: string,
  signal: AbortSignal,
): Promise<UserMessage> {
  const { prompts } = server.offer;
  const prompt = prompts.find((candidate) => candidate.name === name);
  if (!prompt) {
    const known = prompts.length ? `It has: ${prompts.map((other) => other.name).join(', ')}.` : server.fault;
    throw new CairnError(`${server.name} has no prompt named "${name}". ${known}`.trim());
  }
  const params = { name, arguments: parseArguments(prompt, line) };
  const { messages } = await server.request({ method: 'prompts/get', params }, { signal });
  const blocks = messagesSchema
    .parse(messages)
    .flatMap(({ role, content }) => [role === 'user' ? [] : { type: 'text', text: `[${role}]` }, content].flat());
  const { text, images } = await readContent(blocks);
  if (!text.trim() && images.length === 0) throw new CairnError(`The prompt ${name} came back empty.`);
  return userMessage(server.secrets.maskCredentials(text), images);
}
