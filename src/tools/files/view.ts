import fs from 'node:fs';
import {
  decodeText,
  type Encoding,
  encodingNote,
  formatSize,
  MAX_SCANNED_BYTES,
  readStart,
  streamText,
} from '../../platform/fs/encoding.ts';
import { attempt, requireRegular, statExisting } from '../../platform/fs/file-errors.ts';
import { fingerprintAt, fingerprintOf, MAX_FILE_BYTES } from '../../platform/fs/fingerprint.ts';
import { showStrays } from '../../platform/fs/stray-bytes.ts';
import { checkImageBytes, type FittedImage, fitImage, imageType } from '../../platform/image/image.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { countLines, type Page, type PageOptions, takePage } from './page.ts';

const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;
const NOTEBOOK_NOTE =
  'A notebook, shown as cells. edit changes text within one cell: a line [new cell: code] or [new cell: markdown] in new_string starts another, and an emptied cell is removed.';

export interface TextView {
  page: Page;
  /** How long the whole text is: its lines or, where counting them would take too long, its size. */
  extent: number | string;
  /** Says how the text differs from the file, if it does. */
  note?: string;
}

/** `fingerprint` is that of the content which was looked at. */
export type FileView = { fingerprint: string } & (FittedImage | TextView);

/** An image, or one page of a text, a notebook or a PDF. A large text is never held whole. */
export function viewFile(
  workspace: Workspace,
  path: string,
  options: PageOptions & { pages?: string },
  signal?: AbortSignal,
): Promise<FileView> {
  const name = workspace.relative(path);
  return attempt(`read ${name}`, async () => {
    const file = workspace.resolve(path);
    const stats = statExisting(workspace, file);
    requireRegular(stats, name);
    const small = stats.size <= MAX_FILE_BYTES;
    const start = small ? fs.readFileSync(file) : readStart(file);
    const fingerprint = small ? fingerprintOf(start) : await fingerprintAt(file);
    const allBytes = async (): Promise<Buffer> => (small ? start : fs.promises.readFile(file));
    const ofText = async (text: string, note?: string): Promise<FileView> => ({
      fingerprint,
      page: await takePage([text], options),
      extent: await countLines([text]),
      note,
    });

    if (imageType(start)) {
      checkImageBytes(stats.size);
      return { fingerprint, ...(await fitImage(await allBytes())) };
    }
    if (isPdf(name, start)) {
      if (stats.size > MAX_DOCUMENT_BYTES) throw tooLargePdf(name, stats.size);
      const { pdfText } = await import('./documents/pdf.ts');
      return ofText(await pdfText({ name, bytes: await allBytes(), fingerprint }, options.pages, signal));
    }
    const decoded = decodeText(start);
    if (!decoded) throw new CairnError(`${name} is a binary file (${formatSize(stats.size)}), which cannot be shown.`);
    const { text, encoding } = decoded;
    if (isNotebook(name) && stats.size <= MAX_DOCUMENT_BYTES) {
      const { notebookText, parseNotebook } = await import('./documents/notebook.ts');
      const notebook = parseNotebook(small ? text : (await allBytes()).toString());
      if (notebook?.cells.length) return ofText(notebookText(notebook), NOTEBOOK_NOTE);
    }
    if (small) return ofText(encoding === 'utf-8-strays' ? showStrays(text) : text, encodingNote(encoding));
    return { fingerprint, ...(await viewLarge(file, stats.size, encoding, options, signal)) };
  });
}

async function viewLarge(
  file: string,
  size: number,
  encoding: Encoding,
  options: PageOptions,
  signal?: AbortSignal,
): Promise<TextView> {
  const page = await takePage(streamText(file, encoding, signal), options);
  const extent = size > MAX_SCANNED_BYTES ? formatSize(size) : await countLines(streamText(file, encoding, signal));
  // Its encoding was judged by its start alone.
  const strays = page.lines.some((line) => line.includes('\ufffd'));
  return { page, extent, note: encodingNote(strays ? 'utf-8-strays' : encoding) };
}

export function isNotebook(name: string): boolean {
  return /\.ipynb$/i.test(name);
}

/** Readers allow junk before the signature, but only a file's name makes that likelier than a text that quotes it. */
function isPdf(name: string, bytes: Buffer): boolean {
  const at = bytes.subarray(0, 1024).indexOf('%PDF-');
  return at === 0 || (at > 0 && /\.pdf$/i.test(name));
}

function tooLargePdf(name: string, size: number): CairnError {
  const sizes = `${formatSize(size)}, and the limit for a PDF is ${formatSize(MAX_DOCUMENT_BYTES)}`;
  return new CairnError(`${name} is ${sizes}. Extract its text with a program such as pdftotext.`);
}

/** The lines in brackets that follow a page. */
export function closingLines({ page, extent, note }: TextView, offset: number): string[] {
  const range = `Lines ${offset}-${page.reached} of ${typeof extent === 'number' ? extent : `a file of ${extent}`}.`;
  const rest =
    page.more && page.reached !== extent ? ` If you need the rest, continue with offset ${page.reached + 1}.` : '';
  return [...(note ? [`[${note}]`] : []), ...(page.more || offset > 1 ? [`[${range}${rest}]`] : [])];
}
