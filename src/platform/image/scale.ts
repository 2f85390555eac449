import type { Sharp } from 'sharp';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { ImagePart } from '../../protocol/messages.ts';
import type { ImageSize } from './size.ts';

export interface ScaleLimits {
  side: number;
  bytes: number;
  /** How many images a tall one may be cut into. */
  pieces: number;
}

export interface Scaled {
  /** From top to bottom. */
  images: [ImagePart, ...ImagePart[]];
  from: ImageSize;
  to: ImageSize;
}

/** Taller than any screen, so a whole page, whose text would not survive being fitted into one image. */
const TALL_RATIO = 2.5;
const JPEG_QUALITIES = [85, 65, 40];
const LOWEST_QUALITY = 20;

async function loadSharp(): Promise<typeof import('sharp').default> {
  try {
    return (await import('sharp')).default;
  } catch (error) {
    const cause = messageOf(error).split('\n', 1)[0];
    throw new CairnError(
      `The image must be scaled, but sharp did not load (${cause}). Reinstall Cairn, or scale it yourself.`,
    );
  }
}

/** Turns the image upright, since the EXIF tag is lost. Of an animation it keeps the first frame. */
export async function scaleImage(bytes: Buffer, limits: ScaleLimits): Promise<Scaled> {
  const sharp = await loadSharp();
  try {
    // Cameras write files that draw a decoder's warnings and still look right.
    const source = sharp(bytes, { autoOrient: true, failOn: 'error' });
    const { autoOrient: from, format } = await source.metadata();
    const most = from.height > TALL_RATIO * from.width ? limits.pieces : 1;
    const factor = Math.min(1, limits.side / from.width, (most * limits.side) / from.height);
    const scale = (length: number): number => Math.max(1, Math.round(length * factor));
    const to = { width: scale(from.width), height: scale(from.height) };
    const { data, info } = await source
      .resize({ ...to, fit: 'fill' })
      .raw()
      .toBuffer({ resolveWithObject: true });

    const count = Math.ceil(to.height / limits.side);
    const edge = (index: number): number => Math.round((index * to.height) / count);
    const piece = (index: number): Promise<ImagePart> => {
      const area = { left: 0, top: edge(index), width: to.width, height: edge(index + 1) - edge(index) };
      const pixels = sharp(data, { raw: { ...to, channels: info.channels } }).extract(area);
      return encode(pixels, format !== 'jpeg', limits.bytes / count);
    };
    const images: Scaled['images'] = [await piece(0)];
    for (let index = 1; index < count; index++) images.push(await piece(index));
    return { images, from, to };
  } catch (error) {
    const cause = messageOf(error)
      .split('\n', 1)[0]
      ?.replace(/[:\s]+$/, '');
    throw new CairnError(`The image is damaged, so it cannot be scaled (${cause}). Save or capture it again.`);
  }
}

/** PNG keeps text sharp, so it is tried first. At the lowest quality even noise fits in one image's limit. */
async function encode(pixels: Sharp, tryPng: boolean, maxBytes: number): Promise<ImagePart> {
  const part = (mediaType: string, bytes: Buffer): ImagePart => ({
    type: 'image',
    mediaType,
    data: bytes.toString('base64'),
  });
  const png = tryPng ? await pixels.clone().png().toBuffer() : undefined;
  if (png && png.length <= maxBytes) return part('image/png', png);
  const jpeg = (quality: number): Promise<Buffer> =>
    pixels.clone().flatten({ background: 'white' }).jpeg({ quality }).toBuffer();
  for (const quality of JPEG_QUALITIES) {
    const bytes = await jpeg(quality);
    if (bytes.length <= maxBytes) return part('image/jpeg', bytes);
  }
  return part('image/jpeg', await jpeg(LOWEST_QUALITY));
}
