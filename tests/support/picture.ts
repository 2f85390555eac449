import sharp from 'sharp';

export const picture = (width, height, background = 'white') =>
  sharp({ create: { width, height, channels: 3, background } });

export async function sizeOf(base64) {
  const { width, height } = await sharp(Buffer.from(base64, 'base64')).metadata();
  return `${width}×${height}`;
}

/** The size of each image in a project's latest request. */
export function sentSizes(p) {
  return Promise.all([...p.sent().matchAll(/;base64,([^"]+)/g)].map(([, data]) => sizeOf(data)));
}
