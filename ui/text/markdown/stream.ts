import type { MarkedToken } from 'marked';
import { renderBlocks } from '../markdown.ts';
import { sanitize } from '../sanitize.ts';
import type { Theme } from '../theme.ts';
import { shapeOf, type TableShape } from './table.ts';
import { known, lexBlocks } from './tokens.ts';

/** An open block is cut once this many of its lines would be laid out again for each delta. */
const LIVE_LINES = 8;
/** Of a line that grows past twice this, only the end is shown until the line is complete. */
const LIVE_CHARACTERS = 8000;
const BARE_MARKER = /^ *(?:[-*+#>`~=_ ]{0,8}|\d{1,3}[.)]? ?|\|[-:| ]*|(?:```|~~~).*)$/;

/** The first part of a long open block, drawn once. The block is drawn again whole when it closes. */
interface Frozen {
  lines: string[];
  /** Where the rest of the block starts in the open source. */
  offset: number;
  /** What must precede the rest for it to read as the same block: the fence, or a table's header. */
  head: string;
  shape?: TableShape;
}

function solid(tokens: MarkedToken[]): MarkedToken[] {
  return tokens.filter((token) => token.type !== 'space');
}

function firstLines(text: string, count: number): string {
  return `${text.split('\n', count).join('\n')}\n`;
}

function endsInFence(token: MarkedToken | undefined): boolean {
  if (token?.type === 'list') return endsInFence(solid(known(token.items.at(-1)?.tokens ?? [])).at(-1));
  return token?.type === 'code' && !/\n *(```|~~~)[`~]*\s*$/.test(token.raw);
}

/** Closes the code span, bold or link that a line is in the middle of, so that its marks do not flash by. */
function mend(line: string): string {
  const text = line.replace(/\[([^[\]]*)\]\([^()\s]*$/, '$1');
  const inCode = text.split('`').length % 2 === 0;
  const closed = inCode ? (text.endsWith('`') ? text.slice(0, -1) : `${text}\``) : text.replace(/\*{1,3}$/, '');
  const inBold = closed.replace(/`[^`]*`/g, '').split('**').length % 2 === 0;
  return inBold ? `${closed.trimEnd()}**` : closed;
}

function joined(above: string[], below: string[]): string[] {
  return above.length > 0 && below.length > 0 ? above.concat('', below) : above.concat(below);
}

/** Markdown that arrives in pieces, at one width. A piece costs the same however much came before it. */
export class MarkdownStream {
  readonly #width: number;
  readonly #theme: Theme;
  /** The lines of the blocks that no later text can change. */
  #settled: string[] = [];
  /** The whole lines of source after those blocks, sanitised. */
  #open = '';
  #partial = '';
  #frozen: Frozen | undefined;
  #inFence = false;

  constructor(width: number, theme: Theme) {
    this.#width = width;
    this.#theme = theme;
  }

  append(delta: string): void {
    const end = delta.lastIndexOf('\n') + 1;
    if (end > 0) {
      this.#open += sanitize(this.#partial + delta.slice(0, end));
      this.#partial = '';
      this.#settle();
    }
    this.#partial += delta.slice(end);
  }

  /** The text so far, with half-written markup tidied away. */
  lines(): string[] {
    const tokens = solid(lexBlocks(this.#live() + this.#partialLine()));
    const last = tokens.at(-1);
    const awaitsTable = last?.type === 'paragraph' && /^\|.*(\n[-:| ]*)?$/.test(last.raw);
    const [first, ...rest] = awaitsTable ? tokens.slice(0, -1) : tokens;
    return joined(joined(this.#settled, this.#continue(first)), this.#render(rest));
  }

  /** The lines of the text if it ends here: the same as `renderMarkdown` gives. */
  finish(): string[] {
    return joined(this.#settled, this.#render(lexBlocks(this.#open + sanitize(this.#partial))));
  }

  #render(tokens: MarkedToken[]): string[] {
    return renderBlocks(tokens, this.#width, this.#theme);
  }

  #live(): string {
    return this.#frozen ? this.#frozen.head + this.#open.slice(this.#frozen.offset) : this.#open;
  }

  #partialLine(): string {
    const skipped = Math.max(0, Math.floor(this.#partial.length / LIVE_CHARACTERS) - 1) * LIVE_CHARACTERS;
    const line = (skipped > 0 ? '…' : '') + sanitize(this.#partial.slice(skipped));
    if (BARE_MARKER.test(line)) return '';
    return this.#inFence ? line : mend(line);
  }

  /** The open block's lines: those frozen, then those of `token`, which is the rest of it. */
  #continue(token: MarkedToken | undefined): string[] {
    const frozen = this.#frozen;
    if (!token) return frozen?.lines ?? [];
    if (!frozen) return this.#render([token]);
    const rest = renderBlocks([token], this.#width, this.#theme, frozen.shape);
    return frozen.lines.concat(token.type === 'list' && token.loose ? [''] : [], rest);
  }

  #settle(): void {
    let tokens = solid(lexBlocks(this.#live()));
    if (tokens.length > 1 && this.#frozen) {
      this.#frozen = undefined;
      tokens = solid(lexBlocks(this.#open));
    }
    const last = tokens.at(-1);
    this.#inFence = endsInFence(last);
    if (!last) return;
    if (tokens.length > 1) {
      const start = this.#startOf(last.raw);
      if (start === undefined) return;
      this.#settled = joined(this.#settled, this.#render(tokens.slice(0, -1)));
      this.#open = this.#open.slice(start);
    }
    if (last.raw.split('\n').length > LIVE_LINES) this.#freeze(last);
  }

  /** Where the source that ends the open text starts, if the lexer kept it as it was written. */
  #startOf(raw: string): number | undefined {
    const open = this.#open.trimEnd();
    const ending = raw.trimEnd();
    const start = open.length - ending.length;
    return open.endsWith(ending) && open.charAt(start - 1) === '\n' ? start : undefined;
  }

  /** Draws all but the last line or item of a block for good, until the block closes. */
  #freeze(token: MarkedToken): void {
    const lastLine = this.#open.trimEnd().lastIndexOf('\n') + 1;
    const offset = token.type === 'list' ? this.#startOf(token.items.at(-1)?.raw ?? '') : lastLine;
    const fenced = token.type === 'code' && token.codeBlockStyle !== 'indented';
    if (offset === undefined || offset <= (this.#frozen?.offset ?? 0) || (fenced && !this.#inFence)) return;
    const live = this.#live();
    const [part] = solid(lexBlocks(live.slice(0, live.length - (this.#open.length - offset))));
    const lines = this.#continue(part);
    if (part?.type === 'table') {
      const shape = this.#frozen?.shape ?? shapeOf(part, this.#width, this.#theme);
      this.#frozen = { lines, offset, head: firstLines(part.raw, 2), shape };
    } else {
      this.#frozen = { lines, offset, head: fenced ? firstLines(token.raw, 1) : '' };
    }
  }
}
