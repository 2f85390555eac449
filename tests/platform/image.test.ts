import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { readContent } from '../../src/features/mcp/tools/content.ts';
import { fitImage, imagePart } from '../../src/platform/image/image.ts';
import { call } from '../support/model-server.ts';
import { picture, sentSizes, sizeOf } from '../support/picture.ts';
import { project } from '../support/project.ts';

const sizes = ({ images }) => Promise.all(images.map(({ data }) => sizeOf(data)));
const noise = (width, height) => sharp(randomBytes(width * height * 3), { raw: { width, height, channels: 3 } });
const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');

async function colourAt({ data }, left, top) {
  const pixel = await sharp(Buffer.from(data, 'base64')).extract({ left, top, width: 1, height: 1 }).raw().toBuffer();
  return pixel[0] > 127 ? 'white' : 'black';
}

test.each([
  ['PNG', (image) => image.png()],
  ['16-bit grey PNG', (image) => image.toColourspace('grey16').png()],
  ['progressive JPEG with EXIF', (image) => image.withMetadata().jpeg({ progressive: true })],
  ['CMYK JPEG', (image) => image.toColourspace('cmyk').jpeg()],
  ['GIF', (image) => image.gif()],
  ['WebP', (image) => image.webp()],
  ['lossless WebP', (image) => image.webp({ lossless: true })],
  ['transparent WebP', (image) => image.ensureAlpha(0.5).webp()],
])('a small %s is kept byte for byte, and a wide one is scaled', async (_, save) => {
  const small = await save(picture(2000, 20)).toBuffer();
  expect(await fitImage(small)).toEqual({ images: [expect.objectContaining({ data: small.toString('base64') })] });
  const wide = await fitImage(await save(picture(4000, 40)).toBuffer());
  expect(await sizes(wide)).toEqual(['2000×20']);
  expect(wide.note).toBe('Scaled from 4000×40 to 2000×20 pixels.');
});

test('a photo is turned upright', async () => {
  const sideways = await picture(1500, 1000)
    .extend({ left: 1500, background: 'black' })
    .withMetadata({ orientation: 6 })
    .jpeg()
    .toBuffer();
  const image = await imagePart(sideways);
  expect(await sizeOf(image.data)).toBe('667×2000');
  expect([await colourAt(image, 600, 10), await colourAt(image, 10, 1990)]).toEqual(['black', 'white']);
});

test('a whole page keeps its width and is cut in order, where there is room for pieces', async () => {
  const page = await picture(400, 3000).extend({ bottom: 1500, background: 'black' }).png().toBuffer();
  const fitted = await fitImage(page);
  expect(await sizes(fitted)).toEqual(['400×1500', '400×1500', '400×1500']);
  expect(await Promise.all(fitted.images.map((image) => colourAt(image, 9, 9)))).toEqual(['white', 'white', 'black']);
  expect(await sizeOf((await imagePart(page)).data)).toBe('178×2000');
  const content = await readContent(Array(9).fill({ type: 'image', data: page.toString('base64') }));
  expect(content.images).toHaveLength(10);
  expect(content.text).toMatch(/Scaled from 400×4500.*in 2 pieces/);
  expect(content.text).not.toContain('Only the first');
});

test('what is damaged, enormous or no image is refused with its cause', async () => {
  const whole = await noise(2100, 100).png().toBuffer();
  await expect(fitImage(whole.subarray(0, whole.length / 2))).rejects.toThrow('is damaged');
  await expect(fitImage(Buffer.concat([SIGNATURE, Buffer.alloc(4_000_000)]))).rejects.toThrow('is damaged');
  whole.writeUInt32BE(100_000, 20);
  await expect(fitImage(whole)).rejects.toThrow('2100×100000 pixels, and the limit is 200 megapixels');
  await expect(fitImage(Buffer.from('GIF89a is a format'))).rejects.toThrow('not a PNG');
});

test('the built command scales what is read or attached, and refuses a huge file', async () => {
  const p = await project({ files: { 'huge.png': SIGNATURE } });
  fs.truncateSync(p.at('huge.png'), 2 ** 30);
  await noise(2500, 2400).png({ compressionLevel: 0 }).toFile(p.at('shot.png'));
  await picture(4000, 100).png().toFile(p.at('wide.png'));
  const { results } = await p.turn([call('read', { paths: ['shot.png', 'huge.png'] })], [], 'see @wide.png');
  expect(results[0].text).toMatch(/Scaled from 2500×2400 to 2000×1920.*1 GB, and the limit is 64 MB/s);
  expect(await sentSizes(p)).toEqual(['2000×50', '2000×1920']);
  expect(p.sent()).toContain('Scaled from 4000×100');
  expect(p.sent().length).toBeLessThan(5 * 1024 * 1024);
}, 60_000);
