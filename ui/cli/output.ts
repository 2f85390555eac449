import { format } from 'node:util';
import type { Display } from '../../src/index.ts';
import { sanitize } from '../text/sanitize.ts';

/** A terminal gets text that cannot control it; a pipe gets it as it is. */
export function print(text: string): void {
  const line = text.endsWith('\n') ? text : `${text}\n`;
  process.stdout.write(process.stdout.isTTY ? `${sanitize(line.slice(0, -1))}\n` : line);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0)}\n`);
}

/** For progress and warnings. */
export function warn(text: string): void {
  process.stderr.write(`${sanitize(text)}\n`);
}

/** An SDK warns of a deprecated model through the console, at every request. Once is enough. */
export function sayConsoleWarningsOnce(): void {
  const said = new Set<string>();
  console.warn = (...parts: unknown[]): void => {
    const text = format(...parts);
    if (!said.has(text)) warn(text);
    said.add(text);
  };
}

export async function printDisplay(display: Display): Promise<void> {
  const { isTTY = false, columns } = process.stdout;
  if (display.kind === 'markdown' && !isTTY) return print(display.text);
  const [{ renderDisplay }, { themeFor }] = await Promise.all([import('../text/display.ts'), import('./colours.ts')]);
  const theme = themeFor(process.stdout);
  const draw = (): string[] => renderDisplay(display, isTTY && columns ? columns : Number.POSITIVE_INFINITY, theme);
  if (isTTY) {
    // The first drawing finds out which languages to load.
    draw();
    await (await import('../text/languages.ts')).languagesLoaded();
  }
  process.stdout.write(
    draw()
      .map((line) => `${line}\n`)
      .join(''),
  );
}

export interface Listing<Item> {
  items: Item[];
  header?: string[];
  row(item: Item): string[];
  /** What to say when there are none. */
  empty: string;
}

/** One JSON array under `--json`, otherwise a table. */
export async function printListing<Item>(
  { items, header, row, empty }: Listing<Item>,
  json: boolean | undefined,
): Promise<void> {
  if (json) printJson(items);
  else if (items.length === 0) warn(empty);
  else await printDisplay({ kind: 'table', header, rows: items.map(row) });
}
