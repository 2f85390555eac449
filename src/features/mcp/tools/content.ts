import * as z from 'zod';
import { decodeText, formatSize } from '../../../platform/fs/encoding.ts';
import { fitImage, imageType } from '../../../platform/image/image.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { ImagePart } from '../../../protocol/messages.ts';
import { withoutRepeats } from './repeats.ts';

const MAX_IMAGES = 10;

const optional = z.string().optional().catch(undefined);
const resource = z.object({ uri: optional, mimeType: optional, text: optional, blob: optional });
const link = z.object({ uri: optional, uriTemplate: optional, name: optional, description: optional });

const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('image'), data: z.string() }),
  z.object({ type: z.literal('audio') }),
  z.object({ type: z.literal('resource'), resource }),
  link.extend({ type: z.literal('resource_link') }),
]);

export interface Content {
  text: string;
  images: ImagePart[];
}

/** Text, or the bytes of an image. */
type Piece = string | Buffer;

export function itemsOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

async function fitted(bytes: Buffer, room: number): Promise<{ images: ImagePart[]; note?: string }> {
  try {
    const { images, note } = await fitImage(bytes, room);
    return { images, note: note && `[Image: ${note}]` };
  } catch (error) {
    return { images: [], note: `[An image was left out. ${messageOf(error)}]` };
  }
}

function resourcePieces({ uri = '', mimeType, text, blob = '' }: z.infer<typeof resource>): Piece[] {
  const heading = `[Resource ${uri}]`;
  if (text !== undefined) return [heading, text];
  const bytes = Buffer.from(blob, 'base64');
  if (imageType(bytes)) return [heading, bytes];
  const binary = `[${formatSize(bytes.length)} of ${mimeType ?? 'binary data'}, not shown]`;
  return [heading, decodeText(bytes)?.text ?? binary];
}

/** A resource or a template of them, in one line. */
export function describeLink(listed: unknown): string {
  const { uri, uriTemplate, name, description } = link.safeParse(listed).data ?? {};
  return [uri ?? uriTemplate, name, description].filter(Boolean).join(' · ');
}

function piecesOf(written: unknown): Piece[] {
  const { data } = block.safeParse(written);
  switch (data?.type) {
    case 'text':
      return [data.text];
    case 'image':
      return [Buffer.from(data.data.replace(/^data:[^,]*,/, ''), 'base64')];
    case 'audio':
      return ['[Audio was left out: Cairn cannot pass it on.]'];
    case 'resource':
      return resourcePieces(data.resource);
    case 'resource_link':
      return [`[Resource link: ${describeLink(data)}]`];
    case undefined:
      return ['[Content of an unknown kind was left out.]'];
  }
}

export async function readContent(blocks: unknown[], structured?: unknown): Promise<Content> {
  const pieces = blocks.flatMap(piecesOf);
  const texts: string[] = [];
  const images: ImagePart[] = [];
  const total = pieces.filter((piece) => typeof piece !== 'string').length;
  let waiting = total;
  for (const piece of pieces) {
    if (typeof piece === 'string') texts.push(piece);
    else if (images.length < MAX_IMAGES) {
      waiting -= 1;
      // The pieces of a tall image must not crowd out the images after it.
      const result = await fitted(piece, Math.max(1, MAX_IMAGES - images.length - waiting));
      images.push(...result.images);
      if (result.note) texts.push(result.note);
    }
  }
  const lines = withoutRepeats(texts, structured);
  if (waiting > 0) lines.push(`[Only the first ${MAX_IMAGES} of ${total} images are kept.]`);
  return { text: lines.join('\n'), images };
}
