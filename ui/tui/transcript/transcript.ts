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
export interface Position {
  index: number;
  row: number;
}

export function comparePositions(a: Position, b: Position): number {
  return a.index - b.index || a.row - b.row;
}

/** Draws over a row in sight. */
export type Overlay = (row: string, position: Position, theme: Theme) => string;

/** The conversation as rows of a screen. Only what is in sight is loaded and laid out. */
export class Transcript {
  /** The key named wherever something is folded. */
  expandKey: string;
  /** A search's marks. */
  overlay: Overlay | undefined;
  /** The block that the user has picked, to expand or copy alone. */
  picked: number | undefined;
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
  /** The top row while the end is in sight, but must not move on. */
  #held: Position | undefined;
  #drawn: Position[] = [];
  /** The last frame's rows by their lines. The same string is not measured again, and the painter compares it at once. */
  #fitted = { width: 0, rows: new Map<string, string>() };
  readonly #toggled = new Set<Block>();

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
    return !this.block(this.end - 1);
  }

  /** True once a new one, which reads from the store as needed, would save memory and move nothing that is being read. */
  get overgrown(): boolean {
    return this.following && this.end > MAX_LIVE_BLOCKS;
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
    if (fromTop && this.#look) this.#settle({ index: this.end - 1, row: this.gapAbove(this.end - 1) });
    else this.toEnd();
  }

  /** Where each of the rows last drawn is. */
  get drawn(): readonly Position[] {
    return this.#drawn;
  }

  /** The rows in sight, with a margin of one column on either side. */
  rows(view: View): string[] {
    this.#adopt(view);
    const rows: string[] = [];
    this.#drawn = [];
    const known = this.#fitted.width === view.width ? this.#fitted.rows : undefined;
    this.#fitted = { width: view.width, rows: new Map() };
    const fit = (margin: string, line: string): string => {
      if (margin !== ' ') return truncate(margin + line, view.width);
      const row = line && (known?.get(line) ?? truncate(margin + line, view.width));
      this.#fitted.rows.set(line, row);
      return row;
    };
    for (let { index, row } = this.#top(); index < this.end && rows.length < view.height; index += 1, row = 0) {
      const [gap, lines] = [this.gapAbove(index), this.linesOf(index)];
      const margin = index === this.picked ? view.theme.accent('▎') : ' ';
      for (; row < gap + lines.length && rows.length < view.height; row += 1) {
        const line = lines[row - gap] ?? '';
        const marked = this.overlay?.(line, { index, row }, view.theme) ?? line;
        rows.push(row < gap ? '' : fit(margin, marked));
        this.#drawn.push({ index, row });
      }
    }
    return rows;
  }

  /** Down for a positive count and up for a negative one. Reaching the end follows it again. */
  scroll(rows: number): void {
    if (this.#look) this.#settle(this.move(this.#top(), rows));
  }

  /** While it is held, text that arrives moves nothing. */
  hold(held: boolean): void {
    this.#held = held ? this.#top() : undefined;
  }

  /** Scrolls only if it must, and then puts the row a third of the way down. */
  reveal(position: Position): void {
    const top = this.#top();
    const inSight =
      comparePositions(position, top) >= 0 && comparePositions(position, this.move(top, this.#height)) < 0;
    if (!inSight) this.#settle(this.move(position, -Math.floor(this.#height / 3)));
  }

  /** Puts the prompt before or after the top row at the top. */
  toPrompt(step: 1 | -1): void {
    const top = this.#top();
    let index = step < 0 && top.row > this.gapAbove(top.index) ? top.index : top.index + step;
    while (this.block(index) && this.block(index)?.kind !== 'prompt') index += step;
    if (this.block(index)) this.#settle({ index, row: this.gapAbove(index) });
    else if (step > 0) this.toEnd();
  }

  /** Picks the block before or after the one that is picked, or at first the last in sight. Past the end, none is. */
  pick(step: 1 | -1): void {
    let index = this.picked === undefined ? (this.#drawn.at(-1)?.index ?? this.end) : this.picked + step;
    while (this.block(index) && this.linesOf(index).length === 0) index += step;
    if (this.block(index)) {
      this.picked = index;
      this.reveal({ index, row: this.gapAbove(index) });
    } else if (step > 0) this.toEnd();
  }

  /** Expands or folds one block. It stays where it is, and its start stays in sight. */
  toggle(index: number): void {
    const block = this.block(index);
    if (!block) return;
    const [top, start] = [this.#top(), { index, row: this.gapAbove(index) }];
    Object.assign(block, { toggled: !block.toggled, version: block.version + 1 });
    this.#toggled.add(block);
    this.#settle(comparePositions(start, top) < 0 ? start : top);
  }

  isExpanded(index: number): boolean {
    return Boolean(this.#look?.expanded) !== Boolean(this.block(index)?.toggled);
  }

  toTop(): void {
    while (this.loadOlder());
    this.#settle({ index: this.start, row: 0 });
  }

  toEnd(): void {
    this.picked = undefined;
    this.#anchor = undefined;
  }

  /** The markdown source of the model's latest text. */
  lastAnswer(): string | undefined {
    for (let index = this.end - 1; ; index -= 1) {
      const block = this.block(index);
      if (!block) return undefined;
      if (block.kind === 'answer' && block.text.trim()) return block.text;
    }
  }

  /** The index of the oldest block that has been loaded. */
  get start(): number {
    return -this.#stored.length;
  }

  /** One past the index of the newest block. */
  get end(): number {
    return this.#live.blocks.length;
  }

  block(index: number): Block | undefined {
    if (index >= 0) return this.#live.blocks[index];
    while (this.#stored.length < -index && this.loadOlder());
    return this.#stored[-index - 1];
  }

  /** Takes one step further back in the stored history; false at its start. */
  loadOlder(): boolean {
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

  linesOf(index: number): string[] {
    const block = this.block(index);
    return block && this.#look ? this.#layouts.linesOf(block, this.#look) : [];
  }

  /** The blank rows above a block. A block with nothing to show takes no room at all. */
  gapAbove(index: number): number {
    const block = this.block(index);
    if (!block || this.linesOf(index).length === 0) return 0;
    let above = index - 1;
    while (this.block(above)?.kind === 'answer' && this.linesOf(above).length === 0) above -= 1;
    return needsGap(this.block(above), block, () => this.linesOf(above).length) ? 1 : 0;
  }

  #size(index: number): number {
    return this.gapAbove(index) + this.linesOf(index).length;
  }

  move(from: Position, rows: number): Position {
    let [index, row] = [from.index, from.row + rows];
    while (row < 0 && this.block(index - 1)) {
      index -= 1;
      row += this.#size(index);
    }
    while (index < this.end && row >= this.#size(index)) {
      row -= this.#size(index);
      index += 1;
    }
    return { index, row: Math.max(0, row) };
  }

  #top(): Position {
    return this.#anchor ?? this.#held ?? this.#lastTop();
  }

  /** The top row when the last one is in sight. */
  #lastTop(): Position {
    return this.move({ index: this.end, row: 0 }, -this.#height);
  }

  /** Holds a position, unless the end is in sight from there. */
  #settle(position: Position): void {
    const reachesEnd = this.#look && this.move(position, this.#height).index >= this.end;
    this.#anchor = reachesEnd ? undefined : position;
    this.#held &&= this.#lastTop();
  }

  /** When blocks change size with the look, the anchor keeps its share of the way through its own. */
  #adopt({ width, height, theme, expanded, now }: View): void {
    const anchor = this.#anchor;
    const before = anchor ? this.#size(anchor.index) : 0;
    if (expanded !== this.#look?.expanded) {
      for (const block of this.#toggled) Object.assign(block, { toggled: false, version: block.version + 1 });
      this.#toggled.clear();
    }
    this.#look = { width: Math.max(NARROWEST, width - 2), theme, expanded, now, expandKey: this.expandKey };
    this.#height = height;
    if (!anchor) return;
    const row = before > 0 ? Math.floor((anchor.row * this.#size(anchor.index)) / before) : 0;
    this.#settle({ index: anchor.index, row });
  }
}
