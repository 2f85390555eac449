import { markMatches, patternFor } from '../../text/matches.ts';
import { findInRows } from '../../text/unwrap.ts';
import { restyle, reversed } from '../../text/width.ts';
import { blockTexts } from './block-text.ts';
import type { Block } from './blocks.ts';
import type { Transcript } from './transcript.ts';

/** The `nth` match in a block, from 0. */
interface Match {
  index: number;
  nth: number;
}

/** Which match is shown, counted from the newest, and how many there are. */
export interface SearchResult {
  at: number;
  total: number;
}

/** The history is read for this long between keys. */
const SLICE_MS = 10;
const EMPHASIS = /[*`]/g;

function countIn(block: Block, pattern: RegExp): number {
  let count = 0;
  for (const text of blockTexts(block)) count += text.match(pattern)?.length ?? 0;
  const changed = block.kind === 'calls' ? block.calls.flatMap(({ result }) => result?.changed?.files ?? []) : [];
  for (const { path } of changed) count += path.match(pattern)?.length ?? 0;
  // An answer is also found by what it looks like, where a phrase runs in or out of bold or code.
  const emphasised = count === 0 && block.kind === 'answer' && pattern.source.includes(' ');
  return emphasised ? (block.text.replace(EMPHASIS, '').match(pattern)?.length ?? 0) : count;
}

/** Finds text in a whole conversation, from the newest message back, and opens what is folded over a match. */
export class TranscriptSearch {
  private current: Match | undefined;
  /** The block that was expanded to show the current match. */
  private opened: number | undefined;
  private loading: NodeJS.Immediate | undefined;
  /** The last block that was in sight when the search began. */
  private readonly from: number;

  constructor(private readonly transcript: Transcript) {
    this.from = transcript.drawn.at(-1)?.index ?? transcript.end;
    this.loadSoon();
  }

  /** Shows a match: with no `step` the nearest, and else the one before or after the last, round the ends. */
  find(query: string, step: -1 | 0 | 1): SearchResult {
    const { transcript } = this;
    transcript.overlay = undefined;
    if (!query) return this.missed();
    const pattern = patternFor(query);
    const found: Array<{ index: number; count: number; before: number }> = [];
    let total = 0;
    while (transcript.loadOlder());
    for (let index = transcript.start; index < transcript.end; index += 1) {
      const block = transcript.block(index);
      const count = block ? countIn(block, pattern) : 0;
      if (count > 0) found.push({ index, count, before: total });
      total += count;
    }
    const { index: from, nth } = (step ? this.current : undefined) ?? { index: this.from, nth: total };
    const near = found.findLast(({ index }) => index <= from) ?? found.at(-1);
    if (!near) return this.missed();
    const number = (near.before + Math.min(nth, near.count - 1) + step + total) % total;
    const { index, count, before } = found.findLast((one) => one.before <= number) ?? near;
    this.show({ index, nth: number - before }, count, pattern);
    return { at: total - number, total };
  }

  /** The transcript stays where the search left it. */
  close(): void {
    clearImmediate(this.loading);
    this.transcript.overlay = undefined;
  }

  private missed(): SearchResult {
    this.fold();
    this.current = undefined;
    return { at: 0, total: 0 };
  }

  private fold(): void {
    if (this.opened !== undefined && this.transcript.isExpanded(this.opened)) this.transcript.toggle(this.opened);
    this.opened = undefined;
  }

  private show(match: Match, count: number, pattern: RegExp): void {
    const { transcript } = this;
    const { index, nth } = match;
    if (this.opened !== index) this.fold();
    this.current = match;
    let drawn = findInRows(transcript.linesOf(index), pattern);
    if (drawn.length < count && !transcript.isExpanded(index)) {
      transcript.toggle(index);
      this.opened = index;
      drawn = findInRows(transcript.linesOf(index), pattern);
    }
    const pieces = drawn[nth] ?? drawn.at(-1) ?? [];
    const gap = transcript.gapAbove(index);
    const lines = transcript.linesOf(index);
    transcript.reveal({ index, row: gap + (pieces[0]?.row ?? 0) });
    transcript.overlay = (row, position, theme) => {
      // Once the block has been laid out again, those columns mean nothing.
      const own = position.index === index && row === lines[position.row - gap];
      const piece = own && pieces.find((one) => gap + one.row === position.row);
      const marked = markMatches(row, pattern, theme.depth > 4 ? theme.match : theme.underline);
      return piece ? restyle(marked, piece.from, piece.to, (text) => theme.warning(reversed(text))) : marked;
    };
  }

  /** Reads the history while the user is still typing. */
  private loadSoon(): void {
    this.loading = setImmediate(() => {
      const until = performance.now() + SLICE_MS;
      while (this.transcript.loadOlder()) if (performance.now() > until) return this.loadSoon();
    });
  }
}
