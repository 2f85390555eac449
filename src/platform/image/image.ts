import { CairnError } from '../../protocol/errors.ts';
import type { ImagePart } from '../../protocol/messages.ts';
import { formatSize } from '../fs/encoding.ts';
import type { ScaleLimits } from './scale.ts';
import { type ImageSize, imageSize } from './size.ts';

/** What every provider takes: 5 MB once in base64, and the longest side allowed in a request with many images. */
const SENDABLE: ScaleLimits = { bytes: 3.75 * 1024 * 1024, side: 2000, pieces: 6 };
const MAX_SOURCE_BYTES = 64 * 1024 * 1024;
const MAX_SOURCE_MEGAPIXELS = 200;

export interface FittedImage {
  /** Several when a tall image was cut, from top to bottom. */
  images: [ImagePart, ...ImagePart[]];
  /** Says how it was changed, if it was. */
  note?: string;
}

const SIGNATURES: ReadonlyArray<readonly [string, RegExp]> = [
  ['image/png', /^\x89PNG\r\n\x1a\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  // A text can start with these letters too, but has no NUL soon after.
  ['image/gif', /^GIF8[79]a.*\0/s],
  ['image/webp', /^RIFF.{4}WEBPVP8/s],
];

/** Judged by the first bytes, never by a file's name. */
export function imageType(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 1024);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** Throws for an image too large to be worth reading. */
export function checkImageBytes(size: number): void {
  if (size <= MAX_SOURCE_BYTES) return;
  throw new CairnError(
    `The image is ${formatSize(size)}, and the limit is ${formatSize(MAX_SOURCE_BYTES)}. Scale it down first.`,
  );
}

/** The image as providers take it: byte for byte if it is small enough, and scaled if not. */
export async function fitImage(bytes: Buffer, pieces: number = SENDABLE.pieces): Promise<FittedImage> {
  const mediaType = imageType(bytes);
  if (!mediaType) throw new CairnError('That is not a PNG, JPEG, GIF or WebP image. Convert it to one of those.');
  checkImageBytes(bytes.length);
  const size = imageSize(bytes, mediaType) ?? { width: 0, height: 0 };
  if (size.width * size.height > MAX_SOURCE_MEGAPIXELS * 1e6)
    throw new CairnError(
      `The image is ${shown(size)} pixels, and the limit is ${MAX_SOURCE_MEGAPIXELS} megapixels. Scale it down first.`,
    );
  if (bytes.length <= SENDABLE.bytes && Math.max(size.width, size.height) <= SENDABLE.side)
    return { images: [{ type: 'image', mediaType, data: bytes.toString('base64') }] };

  const { scaleImage } = await import('./scale.ts');
  const { images, from, to } = await scaleImage(bytes, { ...SENDABLE, pieces: Math.min(pieces, SENDABLE.pieces) });
  const cut = images.length > 1 ? `, in ${images.length} pieces from top to bottom` : '';
  const how =
    shown(from) === shown(to)
      ? `Scaled to fit, keeping its ${shown(to)}`
      : `Scaled from ${shown(from)} to ${shown(to)}`;
  return { images, note: `${how} pixels${cut}.` };
}

/** For a place that holds exactly one image. */
export async function imagePart(bytes: Buffer): Promise<ImagePart> {
  return (await fitImage(bytes, 1)).images[0];
}

function shown({ width, height }: ImageSize): string {
  return `${width}×${height}`;
}
