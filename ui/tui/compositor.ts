import type { Frame } from '../terminal/painter.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { widthOf } from '../text/width.ts';
import { hang, wrap } from '../text/wrap.ts';
import { exactly } from './hooks/scroll.ts';
import type { InkFrame } from './ink-renderer.tsx';
import { Mouse } from './mouse.ts';
import { type ShownState, type ShownStore, tooSmall } from './state/screen-store.ts';
import type { Transcript } from './transcript/transcript.ts';
import { welcome } from './transcript/welcome.ts';

const FRAME_MS = 50;
/** For this long after a key that may have set something off, frames come faster. */
const EAGER_MS = 300;
const EAGER_FRAME_MS = 16;
/** Ink's part of a frame costs the most, and nobody can read a turn's counters faster than this. */
const PROGRESS_MS = 200;
/** A page leaves this many rows of the previous one in sight. */
const PAGE_OVERLAP = 2;
/** An empty composer with its rules, the status bar, and the gap above them. */
const RESTING_PANEL_ROWS = 5;
const SMALLEST_WELCOME = 11;

export interface CompositorParts {
  terminal: Terminal;
  store: ShownStore;
  /** Called before each frame, to bring the panel up to date. */
  catchUp(): void;
  /** Whether the panel is behind, but in nothing that cannot wait a moment. */
  canLag(): boolean;
  transcript(): Transcript;
  /** What Ink has laid out, for the bottom of the screen. */
  panel(): InkFrame;
  onSelect(text: string): void;
}

/** Makes each frame from the transcript's rows and Ink's, and decides when to paint it. */
export class Compositor {
  readonly mouse: Mouse;
  private frame: Frame = { rows: [], columns: 0, scrolling: 0 };
  private timer: NodeJS.Timeout | undefined;
  private paintedAt = Number.NEGATIVE_INFINITY;
  private eagerUntil = 0;
  private progressAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: CompositorParts) {
    this.mouse = new Mouse({ ...parts, frame: () => this.frame, paint: () => this.paint() });
  }

  /** How many rows at the top are the transcript's. */
  get transcriptHeight(): number {
    return this.frame.scrolling;
  }

  /** Paints soon, once for any number of changes. */
  schedule(): void {
    if (this.timer) return;
    const now = performance.now();
    const gap = now < this.eagerUntil ? EAGER_FRAME_MS : FRAME_MS;
    this.timer = setTimeout(() => this.paint(), Math.max(0, this.paintedAt + gap - now));
  }

  /** The user is waiting for what a key does. */
  hurry(): void {
    this.eagerUntil = performance.now() + EAGER_MS;
  }

  paint(): void {
    const lagging = this.parts.canLag();
    const waits = lagging && performance.now() < this.progressAt + PROGRESS_MS;
    if (!waits) this.parts.catchUp();
    if (lagging && !waits) this.progressAt = performance.now();
    clearTimeout(this.timer);
    this.timer = undefined;
    if (!this.parts.terminal.active) return;
    if (!this.mouse.freezes) this.frame = this.compose();
    this.parts.terminal.paint({ ...this.frame, rows: this.mouse.highlight(this.frame.rows) });
    this.paintedAt = performance.now();
    if (waits) this.schedule();
  }

  page(direction: 1 | -1): void {
    this.parts.transcript().scroll(direction * Math.max(1, this.frame.scrolling - PAGE_OVERLAP));
  }

  private compose(): Frame {
    const state = this.parts.store.getState();
    const { columns, rows } = state.screen;
    const complaint = tooSmall(state.screen);
    if (complaint) return { rows: exactly(rows, hang(wrap(complaint, columns - 1), ' ')), columns, scrolling: 0 };
    const panel = this.parts.panel();
    const top = rows - panel.rows.length;
    const above = top > 0 ? this.conversationRows(state, top - 1) : [];
    const cursor = panel.cursor && { x: panel.cursor.x, y: Math.max(0, top + panel.cursor.y) };
    return {
      rows: [...above, ...panel.rows].slice(-rows),
      columns,
      scrolling: Math.max(0, top - 1),
      cursor,
      folder: state.session.status.folder,
    };
  }

  /** `height` rows, and one below them that says when there is more. */
  private conversationRows(state: ShownState, height: number): string[] {
    const { columns, theme, keymap, expanded } = state.screen;
    const transcript = this.parts.transcript();
    const view = { width: columns, height, theme, expanded, now: Date.now() };
    const rows = height === 0 || transcript.empty ? [] : transcript.rows(view);
    const more = ['↓ more below', keymap.label('scrollEnd')].filter(Boolean).join(' · ');
    const margin = ' '.repeat(Math.max(0, Math.floor((columns - widthOf(more)) / 2)));
    const filled = exactly(height, [...rows, ...welcomeRows(state, height, rows.length)]);
    return [...filled, transcript.following ? '' : margin + theme.accent(more)];
  }
}

/** The welcome goes under any notices, while there is room. A growing draft or a menu covers it, and does not move it. */
function welcomeRows({ screen, session }: ShownState, height: number, taken: number): string[] {
  const { columns, rows, theme, keymap, dialog } = screen;
  const { question, status, turn, race } = session;
  if (status.begun || turn || race || (taken > 0 && height - taken < SMALLEST_WELCOME)) return [];
  if (dialog || question) return welcome(columns, height - taken, theme);
  return welcome(columns, rows - RESTING_PANEL_ROWS - taken, theme, keymap);
}
