import type { AgentEvent, Display, Entry, NoticeEvent } from '../../../src/index.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { needsGap } from './block-lines.ts';
import { BlockList } from './block-list.ts';
import type { Block, Look, ToolLookup } from './blocks.ts';
import { Layouts } from './layouts.ts';
import { replay, standsAlone } from './replay.ts';

const PAGE = 100;
const MAX_LIVE_BLOCKS = 400;
/** Narrower screens are laid out at this width, and cut. */
const NARROWEST = 20;

export interface Stored {
  seq: number;
  entry: Entry;
}

export interface TranscriptSource {
  /** The stored entries just before `seq`, oldest first; from the end when it is undefined. */
  before(seq: number | undefined, limit: number): Stored[];
  toolInfo: ToolLookup;
}

export interface View {
  width: number;
  height: number;
  theme: Theme;
  expanded: boolean;
  now: number;
}

export type ShownItem = { command?: string; display: Display } | { notice: string; level?: NoticeEvent['level'] };

/** A row of a block. `index` counts from the first block loaded, so older pages take it below zero. */
interface Position {
  index: number;
  row: number;
}

/** The conversation as rows of a screen. Only what is in sight is loaded and laid out. */
export class Transcript {
  /** The key named wherever something is folded. */
  expandKey: string;
  readonly #source: TranscriptSource;
  readonly #live: BlockList;
  /** The stored blocks loaded so far, newest first: index −1, −2 and so on. */
  readonly #stored: Block[] = [];
  /** Entries fetched but not yet made into blocks, for want of those before them. */
  #waiting: Stored[];
  #oldestSeq: number | undefined;
  readonly #layouts = new Layouts();
  #look: Look | undefined;
  #height = 0;
  /** The top row in sight; none while the end is followed. */
  #anchor: Position | undefined;

  constructor(source: TranscriptSource, options: { expandKey?: string } = {}) {
    this.expandKey = options.expandKey ?? 'ctrl+o';
    this.#source = source;
    this.#live = new BlockList(source.toolInfo);
    this.#waiting = source.before(undefined, PAGE);
    this.#oldestSeq = this.#waiting[0]?.seq;
  }

  get following(): boolean {
    return this.#anchor === undefined;
  }

  get empty(): boolean {
    return !this.#block(this.#end - 1);
  }

  /** True once a new one, which reads from the store as needed, would save memory and move nothing that is being read. */
  get overgrown(): boolean {
    return this.following && this.#end > MAX_LIVE_BLOCKS;
  }

  apply(event: AgentEvent): void {
    this.#live.apply(event);
  }

  /** Adds a slash command's answer, which is brought into sight at its end or from its top, or a local notice. */
  show(item: ShownItem, { fromTop = false }: { fromTop?: boolean } = {}): void {
    if ('notice' in item) {
      this.apply({ type: 'notice', text: item.notice, level: item.level });
      return;
    }
    this.#live.add({ kind: 'shown', ...item, version: 0 });
    if (fromTop && this.#look) this.#settle({ index: this.#end - 1, row: this.#gap(this.#end - 1) });
    else this.toEnd();
  }

  /** The rows in sight, with a margin of one column on either side. */
  rows(view: View): string[] {
    this.#adopt(view);
    const top = this.#anchor ?? this.#lastTop();
    const rows: string[] = [];
    for (let { index, row } = top; index < this.#end && rows.length < view.height; index += 1, row = 0) {
      const gap = this.#gap(index);
      if (gap > row) rows.push('');
      const from = Math.max(0, row - gap);
      rows.push(...this.#lines(index).slice(from, from + view.height - rows.length));
    }
    return rows.map((line) => line && truncate(` ${line}`, view.width));
  }

  /** Down for a positive count and up for a negative one. Reaching the end follows it again. */
  scroll(rows: number): void {
    if (this.#look) this.#settle(this.#move(this.#anchor ?? this.#lastTop(), rows));
  }

  toTop(): void {
    while (this.#loadOlder());
    this.#settle({ index: -this.#stored.length, row: 0 });
  }

  toEnd(): void {
    this.#anchor = undefined;
  }

  /** The markdown source of the model's latest text. */
  lastAnswer(): string | undefined {
    for (let index = this.#end - 1; ; index -= 1) {
      const block = this.#block(index);
      if (!block) return undefined;
      if (block.kind === 'answer' && block.text.trim()) return block.text;
    }
  }

  get #end(): number {
    return this.#live.blocks.length;
  }

  #block(index: number): Block | undefined {
    if (index >= 0) return this.#live.blocks[index];
    while (this.#stored.length < -index && this.#loadOlder());
    return this.#stored[-index - 1];
  }

  /** Takes one step further back in the stored history; false at its start. */
  #loadOlder(): boolean {
    if (this.#oldestSeq === undefined) return false;
    let start = this.#waiting.findIndex(({ entry }) => standsAlone(entry));
    if (start < 0) {
      const page = this.#source.before(this.#oldestSeq, PAGE);
      this.#oldestSeq = page[0]?.seq;
      this.#waiting = page.concat(this.#waiting);
      if (page.length > 0) return true;
      start = 0;
    }
    for (const block of replay(
      this.#waiting.splice(start).map(({ entry }) => entry),
      this.#source.toolInfo,
    ).reverse()) {
      this.#stored.push(block);
    }
    return true;
  }

  #lines(index: number): string[] {
    const block = this.#block(index);
    return block && this.#look ? this.#layouts.linesOf(block, this.#look) : [];
  }

  /** The blank rows above a block. A block with nothing to show takes no room at all. */
  #gap(index: number): number {
    const block = this.#block(index);
    if (!block || this.#lines(index).length === 0) return 0;
    let above = index - 1;
    while (this.#block(above)?.kind === 'answer' && this.#lines(above).length === 0) above -= 1;
    return needsGap(this.#block(above), block) ? 1 : 0;
  }

  #size(index: number): number {
    return this.#gap(index) + this.#lines(index).length;
  }

  #move(from: Position, rows: number): Position {
    let [index, row] = [from.index, from.row + rows];
    while (row < 0 && this.#block(index - 1)) {
      index -= 1;
      row += this.#size(index);
    }
    while (index < this.#end && row >= this.#size(index)) {
      row -= this.#size(index);
      index += 1;
    }
    return { index, row: Math.max(0, row) };
  }

  /** The top row when the last one is in sight. */
  #lastTop(): Position {
    return this.#move({ index: this.#end, row: 0 }, -this.#height);
  }

  /** Holds a position, unless the end is in sight from there. */
  #settle(position: Position): void {
    const reachesEnd = this.#look && this.#move(position, this.#height).index >= this.#end;
    this.#anchor = reachesEnd ? undefined : position;
  }

  /** When blocks change size with the look, the anchor keeps its share of the way through its own. */
  #adopt({ width, height, theme, expanded, now }: View): void {
    const anchor = this.#anchor;
    const before = anchor ? this.#size(anchor.index) : 0;
    this.#look = { width: Math.max(NARROWEST, width - 2), theme, expanded, now, expandKey: this.expandKey };
    this.#height = height;
    if (!anchor) return;
    const row = before > 0 ? Math.floor((anchor.row * this.#size(anchor.index)) / before) : 0;
    this.#settle({ index: anchor.index, row });
  }
}
