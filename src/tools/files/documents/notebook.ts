import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { maybe, maybeText, parseJson } from '../../../protocol/json.ts';

const MAX_OUTPUT_LENGTH = 2000;

/** Jupyter stores text as one string, or as a list of lines. */
const text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(''))]);

const output = z.object({
  text: maybe(text),
  data: maybe(z.record(z.string(), maybe(text))),
  ename: maybeText,
  evalue: maybeText,
  traceback: maybe(z.array(z.string())),
});

const notebook = z.object({
  nbformat_minor: maybe(z.number()),
  cells: z.array(z.object({ cell_type: z.string(), source: text, outputs: maybe(z.array(output)) })),
});

export type Notebook = z.infer<typeof notebook>;

/** Undefined when the text is not a notebook in Jupyter's format 4. */
export function parseNotebook(json: string): Notebook | undefined {
  return notebook.safeParse(parseJson(json)).data;
}

function withoutEmbeddedData(source: string): string {
  return source.replace(/(data:[\w/+.-]+;base64,)[A-Za-z0-9+/=]{200,}/g, '$1[bytes left out]');
}

function outputText({ text, data = {}, ename, evalue, traceback }: z.infer<typeof output>): string {
  if (ename) return traceback?.join('\n') || `${ename}: ${evalue}`;
  const shown = ['text/markdown', 'text/plain', 'text/html'].find((type) => data[type]);
  const hidden = Object.keys(data).filter((type) => (shown ? type.startsWith('image/') : true));
  return [text ?? (shown && data[shown]), ...hidden.map((type) => `[${type}, not shown]`)].filter(Boolean).join('\n');
}

function tidy(written: string): string {
  // A progress bar rewrites its line, and only its last state counts.
  const lines = stripVTControlCharacters(written).trimEnd().split('\n');
  const plain = withoutEmbeddedData(lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n'));
  if (plain.length <= MAX_OUTPUT_LENGTH) return plain;
  const half = MAX_OUTPUT_LENGTH / 2;
  return `${plain.slice(0, half)}\n[… ${plain.length - MAX_OUTPUT_LENGTH} characters left out …]\n${plain.slice(-half)}`;
}

/** The cells in order, each under a heading, with the text of their outputs. */
export function notebookText({ cells }: Notebook): string {
  const lines = cells.flatMap(({ cell_type, source, outputs = [] }, index) => [
    `[cell ${index + 1}: ${cell_type}]`,
    ...(source ? [withoutEmbeddedData(source).replace(/\n$/, '')] : []),
    ...outputs.flatMap((each) => ['[output]', tidy(outputText(each))]),
  ]);
  return `${lines.join('\n').toWellFormed()}\n`;
}
