import { fileURLToPath } from 'node:url';
import type { ContentBlock, EmbeddedResourceResource, ResourceLink } from '@agentclientprotocol/sdk';
import { fitImage } from '../../platform/image/image.ts';
import { UsageError } from '../../protocol/errors.ts';
import type { UserMessage } from '../../protocol/messages.ts';
import type { Session } from '../../runtime/api/index.ts';

export interface Prompt {
  /** What the user typed, with each mention in its place. */
  text: string;
  attachments: UserMessage['content'];
}

function fileOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** A link to a file becomes an `@path`, which the conversation attaches as it would a typed one. */
function linked({ name, uri }: ResourceLink, { workspace }: Session): Prompt {
  const file = fileOf(uri);
  const path = file && (workspace.relative(file) || '.');
  if (!path) return { text: `[${name}](${uri})`, attachments: [] };
  return { text: /\s/.test(path) ? `@"${path}"` : `@${path}`, attachments: [] };
}

type Warn = (text: string) => void;

/** The editor's own text of a file or a selection, which may not be saved yet. */
async function embedded(resource: EmbeddedResourceResource, session: Session, warn: Warn): Promise<Prompt> {
  const { workspace } = session;
  const file = fileOf(resource.uri);
  const name = file ? workspace.relative(file) + new URL(resource.uri).hash : resource.uri;
  if (file && !session.canRead(file)) {
    warn(`${name} was not attached: a deny rule hides it.`);
    return { text: name, attachments: [] };
  }
  if ('blob' in resource)
    return { text: name, attachments: (await fitImage(Buffer.from(resource.blob, 'base64'))).images };
  const text = `<file path=${JSON.stringify(name)}>\n${resource.text}\n</file>`;
  return { text: name, attachments: [{ type: 'text', text }] };
}

async function readBlock(block: ContentBlock, session: Session, warn: Warn): Promise<Prompt> {
  switch (block.type) {
    case 'text':
      return { text: block.text, attachments: [] };
    case 'image':
      return { text: '', attachments: (await fitImage(Buffer.from(block.data, 'base64'))).images };
    case 'resource_link':
      return linked(block, session);
    case 'resource':
      return embedded(block.resource, session, warn);
    case 'audio':
      throw new UsageError('Cairn takes no audio. Send text or an image.');
  }
}

export async function readPrompt(blocks: ContentBlock[], session: Session, warn: Warn): Promise<Prompt> {
  const parts = await Promise.all(blocks.map((block) => readBlock(block, session, warn)));
  const spaced = (whole: string, { text }: Prompt): string =>
    whole + (/\S\S/.test(whole.slice(-1) + text.slice(0, 1)) ? ' ' : '') + text;
  const prompt = { text: parts.reduce(spaced, '').trim(), attachments: parts.flatMap((part) => part.attachments) };
  if (!prompt.text && prompt.attachments.length === 0) throw new UsageError('The prompt is empty. Type a message.');
  return prompt;
}
