import { stripVTControlCharacters } from 'node:util';

/** A dot for each item, with a line through it from `low` to `high`. */
export interface Chart {
  x: { title: string; format(value: number): string };
  /** The values are shares, from 0 to 1. */
  y: { title: string };
  points: Array<{ label: string; x: number; y: number; low: number; high: number }>;
}

type Tone = 'good' | 'bad' | 'warning';

/** A piece of a document for people to read. Every string is plain text, bar that of a `markdown` block. */
export type Block =
  | { kind: 'heading'; level: 1 | 2 | 3; text: string }
  | { kind: 'text'; text: string; tone?: Tone | 'muted' }
  /** What someone said: as they typed it, or in the Markdown that models write. */
  | { kind: 'quote' | 'markdown'; text: string }
  | { kind: 'code'; text: string; language?: 'diff' | 'json' | 'sh' }
  /** The first `labels` columns are words, and the others figures. */
  | { kind: 'table'; header: string[]; rows: string[][]; labels: number }
  | { kind: 'details'; summary: string; tone?: Tone; blocks: Block[] }
  | { kind: 'chart'; chart: Chart };

/** Without what a terminal would act on, or what reorders text on a page. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .toWellFormed();
}
