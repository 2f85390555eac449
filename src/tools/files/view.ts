import fs from 'node:fs';
import { decodeText, formatSize, readStart, streamText } from '../../platform/fs/encoding.ts';
import { attempt, requireRegular, statExisting } from '../../platform/fs/file-errors.ts';
import { fingerprintAt, fingerprintOf, MAX_FILE_BYTES } from '../../platform/fs/fingerprint.ts';
import { checkImageBytes, type FittedImage, fitImage, imageType } from '../../platform/image/image.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { type Page, type PageOptions, takePage } from './page.ts';

/** `fingerprint` is that of the content which was looked at. */
export type FileView = { fingerprint: string } & (FittedImage | { page: Page });

/** An image, or one page of a text. A large file is read only as far as the page. */
export function viewFile(
  workspace: Workspace,
  path: string,
  options: PageOptions,
  signal?: AbortSignal,
): Promise<FileView> {
  const name = workspace.relative(path);
  return attempt(`read ${name}`, async () => {
    const file = workspace.resolve(path);
    const stats = statExisting(workspace, file);
    requireRegular(stats, name);
    const whole = stats.size <= MAX_FILE_BYTES;
    const bytes = whole ? fs.readFileSync(file) : readStart(file);
    const isImage = imageType(bytes) !== undefined;
    if (isImage) checkImageBytes(stats.size);
    const fingerprint = whole ? fingerprintOf(bytes) : await fingerprintAt(file);
    if (isImage) return { fingerprint, ...(await fitImage(whole ? bytes : await fs.promises.readFile(file))) };
    const decoded = decodeText(bytes);
    if (!decoded) throw new CairnError(`${name} is a binary file (${formatSize(stats.size)}), which cannot be shown.`);
    const chunks = whole ? [decoded.text] : streamText(file, decoded.encoding, signal);
    return { fingerprint, page: await takePage(chunks, options) };
  });
}
