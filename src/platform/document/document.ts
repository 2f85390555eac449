import { stripVTControlCharacters } from 'node:util';
import { Lexer, type Token, walkTokens } from 'marked';

/** A dot for each item, with a line through it from `low` to `high`. */
export interface Chart {
  x: { title: string; format(value: number): string };
  /** The values are shares, from 0 to 1. */
  y: { title: string };
  points: Array<{ label: string; x: number; y: number; low: number; high: number }>;
}

export type Tone = 'good' | 'bad' | 'warning';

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

/** Markup that would do more than format: HTML, an image, which a viewer fetches, or a link that is not to the web. */
export function isActive(token: Token): boolean {
  if (token.type === 'link' || token.type === 'def') return !/^https?:\/\//i.test(token.href);
  return token.type === 'html' || token.type === 'image';
}

/** The top-level blocks of some Markdown, each with whether anything in it is active. */
export function markdownBlocks(text: string): Array<{ raw: string; active: boolean }> {
  return Lexer.lex(text).map((block) => {
    let active = false;
    walkTokens([block], (token) => {
      active ||= isActive(token);
    });
    return { raw: block.raw, active };
  });
}
