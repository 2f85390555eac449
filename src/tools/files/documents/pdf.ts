import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import * as z from 'zod';
import { withDeadline } from '../../../platform/timing.ts';
import { CairnError, messageOf } from '../../../protocol/errors.ts';

const MAX_SECONDS = 60;
const MAX_HEAP_MB = 512;

/**
 * PDF.js sets globals, prints warnings and can spin on a damaged file, so it gets a thread that is thrown away. That
 * thread cannot load a part of the bundle, hence the source text.
 */
const EXTRACT = `
const { parentPort, workerData: { library, bytes, first, last } } = require('node:worker_threads');
(async () => {
  const pdf = await require(library).getDocumentProxy(bytes, { verbosity: 0 });
  const pages = [];
  for (let number = first; number <= Math.min(last, pdf.numPages); number++) {
    const content = await pdf.getPage(number).then((page) => page.getTextContent()).catch(() => null);
    pages.push(content && content.items.map(({ str = '', hasEOL }) => str + (hasEOL ? '\\n' : '')).join(''));
  }
  return { total: pdf.numPages, pages };
})().catch(({ name, message }) => ({ name, message })).then((result) => parentPort.postMessage(result));
`;

const extracted = z.union([
  z.object({ total: z.number(), pages: z.array(z.string().nullable()) }),
  z.object({ name: z.string().optional(), message: z.string().optional() }),
]);

/** Reading on with an offset asks for the same text again. */
let latest: { key: string; text: string } | undefined;

async function extract(bytes: Buffer, first: number, last: number, signal: AbortSignal): Promise<unknown> {
  signal.throwIfAborted();
  const library = createRequire(import.meta.url).resolve('unpdf');
  const worker = new Worker(EXTRACT, {
    eval: true,
    execArgv: [],
    workerData: { library, bytes: new Uint8Array(bytes), first, last },
    stdout: true,
    stderr: true,
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  try {
    return await new Promise((resolve, reject) => {
      worker.once('message', resolve).once('error', reject);
      worker.once('exit', () => reject(new Error('the reader stopped')));
      signal.addEventListener('abort', () => reject(new Error(`it took over ${MAX_SECONDS} s`)));
    });
  } finally {
    await worker.terminate();
  }
}

/** The text of a PDF's pages, such as `3` or `2-9`, or of all of them. Each has a heading. */
export async function pdfText(
  { name, bytes, fingerprint }: { name: string; bytes: Buffer; fingerprint: string },
  range: string | undefined,
  signal: AbortSignal = new AbortController().signal,
): Promise<string> {
  const key = `${fingerprint} ${range}`;
  if (latest?.key === key) return latest.text;
  const [first = 1, last = range ? first : Infinity] = range?.split('-').map(Number) ?? [];
  const result = await extract(bytes, first, last, withDeadline(signal, MAX_SECONDS * 1000)).then(
    extracted.parse,
    (error: unknown) => {
      signal.throwIfAborted();
      throw new CairnError(
        `Cannot read the PDF ${name}: ${messageOf(error)}. Give pages, such as "1-10", to read less.`,
      );
    },
  );
  if (!('pages' in result))
    throw new CairnError(
      result.name === 'PasswordException'
        ? `${name} is an encrypted PDF that needs a password. Ask the user for a copy without one.`
        : `${name} is a damaged PDF (${result.message?.replace(/\.$/, '')}). Get the file again, or repair it with a program such as qpdf.`,
    );
  const { total, pages } = result;
  if (pages.length === 0) throw new CairnError(`${name} ends at page ${total}. Give pages up to that.`);
  if (pages.every((page) => page === null))
    throw new CairnError(`${name} is a damaged PDF: none of the pages asked for can be read. Get the file again.`);
  if (!pages.some((page) => page?.trim()))
    throw new CairnError(
      `${name} has no text on ${range ? `page ${range}` : 'any page'}, so it is probably scanned. Turn pages into images, as \`pdftoppm -png\` does, and read those.`,
    );
  const body = (page: string | null): string =>
    page === null ? '[This page is damaged.]' : page.trim() || '[No text: the page is blank, or an image.]';
  const text = pages.map((page, index) => `[page ${first + index} of ${total}]\n${body(page)}\n`).join('');
  latest = { key, text: text.toWellFormed().replaceAll('\0', '') };
  return latest.text;
}
