import fs from 'node:fs';
import { isatty } from 'node:tty';
import { decodeText, UsageError } from '../../src/index.ts';
import { warn } from './output.ts';

const MAX_BYTES = 10 * 1024 * 1024;
const PATIENCE_MS = 2000;

/**
 * What was piped in; empty when nothing was. A parent process often leaves a socket open that it never
 * writes to, so when the text is `optional` a silent socket is given up on. A shell's pipe is waited for.
 */
export async function readStdin({ optional }: { optional: boolean }): Promise<string> {
  const stats = fs.fstatSync(0);
  if (isatty(0) || !(stats.isFIFO() || stats.isSocket() || stats.isFile())) return '';
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((resolve, reject) => {
    const impatience = setTimeout(() => {
      if (optional && stats.isSocket()) process.stdin.destroy();
      else warn('Waiting for standard input…');
    }, PATIENCE_MS);
    process.stdin.on('data', (chunk: Buffer) => {
      clearTimeout(impatience);
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BYTES)
        process.stdin.destroy(
          new UsageError('Standard input is over 10 MB. Save it in a file, and name the file in the prompt.'),
        );
    });
    const finish = (): void => {
      clearTimeout(impatience);
      resolve();
    };
    process.stdin.on('error', reject).on('end', finish).on('close', finish);
  });
  const decoded = decodeText(Buffer.concat(chunks));
  if (!decoded)
    throw new UsageError('Standard input is not text. Attach an image by naming it in the prompt, as @picture.png.');
  return decoded.text;
}
