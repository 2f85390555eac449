import type { InputEvent } from '../terminal/input.ts';
import type { Frame } from '../terminal/painter.ts';
import { stripStyles } from '../text/width.ts';
import { clamp, WHEEL_ROWS } from './hooks/scroll.ts';
import {
  type Cell,
  highlight,
  lineAt,
  type Selection,
  screenSurface,
  selectedText,
  transcriptSurface,
  wordAt,
} from './selection.ts';
import type { Transcript } from './transcript/transcript.ts';

export type MouseEvent = Extract<InputEvent, { type: 'mouse' }>;

export interface MouseParts {
  transcript(): Transcript;
  /** What is on the screen. */
  frame(): Frame;
  /** Paints now. */
  paint(): void;
  onSelect(text: string): void;
}

/** From a press until the selection that it made is dropped. */
interface Gesture {
  selection: Selection;
  /** Absent when it began outside the transcript, and so selects from the screen as it stood. */
  transcript?: Transcript;
  pressed: MouseEvent;
  /** Where the pointer is, while the button is down. */
  pointer?: MouseEvent;
  /** False until it has selected anything. */
  selects: boolean;
}

const DOUBLE_CLICK_MS = 400;
const EDGE_SCROLL_MS = 50;
/** A click on a call's mark or name, or on the row that stands for what is folded, expands it. */
const LABEL_COLUMNS = 10;
const FOLD_ROW = /^[ │┃▌]*… \d+ (more|earlier) /;

/** The wheel, clicks, and selection by drag, word and line. A drag past the transcript's edge scrolls it. */
export class Mouse {
  private gesture: Gesture | undefined;
  private clicks = { count: 0, at: 0, x: 0, y: 0 };
  private scrolling: NodeJS.Timeout | undefined;

  constructor(private readonly parts: MouseParts) {}

  /** The screen stands still under a drag outside the transcript, so that what is copied is what was seen. */
  get freezes(): boolean {
    return Boolean(this.gesture?.pointer && !this.gesture.transcript);
  }

  handle(event: MouseEvent): void {
    const { action } = event;
    if (action === 'press') this.press(event);
    else if (action === 'drag') this.drag(event);
    else if (action === 'release') this.release();
    else if (!this.freezes) this.scroll(action === 'wheel-up' ? -WHEEL_ROWS : WHEEL_ROWS);
  }

  drop(): void {
    clearInterval(this.scrolling);
    this.gesture?.transcript?.hold(false);
    this.gesture = undefined;
  }

  /** The rows with the selection on them. */
  highlight(rows: string[]): string[] {
    if (!this.gesture?.selects) return rows;
    const { selection, transcript } = this.gesture;
    if (transcript && transcript !== this.parts.transcript()) return rows;
    return rows.map((row, y) => {
      const position = transcript ? y < this.parts.frame().scrolling && transcript.drawn[y] : { index: 0, row: y };
      return position ? highlight(row, position, selection) : row;
    });
  }

  private cellAt({ x, y }: MouseEvent, transcript: Transcript | undefined): Cell {
    const drawn = transcript?.drawn ?? [];
    const position = drawn[clamp(y, 0, drawn.length - 1)] ?? { index: 0, row: y };
    return { ...position, x: transcript && y >= drawn.length ? Number.MAX_SAFE_INTEGER : x };
  }

  private press(event: MouseEvent): void {
    this.drop();
    const { x, y } = event;
    const [last, now] = [this.clicks, performance.now()];
    const again = last.x === x && last.y === y && now - last.at < DOUBLE_CLICK_MS;
    this.clicks = { count: again ? (last.count % 3) + 1 : 1, at: now, x, y };
    const { rows, scrolling } = this.parts.frame();
    const transcript = y < scrolling && this.parts.transcript().drawn.length > 0 ? this.parts.transcript() : undefined;
    const surface = transcript ? transcriptSurface(transcript) : screenSurface(rows);
    const cell = this.cellAt(event, transcript);
    const unit = [undefined, wordAt, lineAt][this.clicks.count - 1]?.(surface, cell);
    const selection = unit ?? { surface, anchor: cell, head: cell };
    this.gesture = { selection, transcript, pressed: event, pointer: event, selects: unit !== undefined };
    transcript?.hold(true);
  }

  private drag(event: MouseEvent): void {
    const { gesture } = this;
    if (!gesture?.pointer) return;
    Object.assign(gesture, { pointer: event, selects: true });
    gesture.selection.head = this.cellAt(event, gesture.transcript);
    clearInterval(this.scrolling);
    const below = event.y - this.parts.frame().scrolling + 1;
    const rows = below > 0 ? below : event.y === 0 && gesture.pressed.y > 0 ? -2 : 0;
    if (rows && gesture.transcript) this.scrolling = setInterval(() => this.scroll(rows), EDGE_SCROLL_MS).unref();
  }

  private scroll(rows: number): void {
    const { gesture } = this;
    this.parts.transcript().scroll(rows);
    if (!gesture?.pointer) return;
    this.parts.paint();
    gesture.selects = true;
    gesture.selection.head = this.cellAt(gesture.pointer, gesture.transcript);
  }

  private release(): void {
    const { gesture } = this;
    this.drop();
    if (!gesture?.pointer) return;
    const { selection, transcript, pressed, selects } = gesture;
    const text = selects && selectedText(selection);
    if (text) this.parts.onSelect(text);
    // It stays marked until the next key or click.
    if (selects && transcript) this.gesture = { ...gesture, pointer: undefined };
    if (selects || !transcript || pressed.y >= transcript.drawn.length) return;
    const { index, row } = selection.anchor;
    const kind = transcript.block(index)?.kind ?? '';
    const named =
      ['calls', 'shell', 'reasoning'].includes(kind) && row === transcript.gapAbove(index) && pressed.x < LABEL_COLUMNS;
    if (!named && !FOLD_ROW.test(stripStyles(selection.surface.rowAt(selection.anchor)))) return;
    transcript.toggle(index);
    this.clicks.at = Number.NEGATIVE_INFINITY;
  }
}
