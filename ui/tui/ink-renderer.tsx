import { EventEmitter } from 'node:events';
import chalk from 'chalk';
import { type DOMElement, type Instance, render } from 'ink';
import type { ReactNode } from 'react';
import type { Point } from '../terminal/painter.ts';
import type { ColorDepth } from '../text/theme.ts';
import { pad, sliceColumns, widthOf } from '../text/width.ts';
import { CARET, PlacedLines, type Placement } from './components/lines.tsx';
import { InkInputContext } from './hooks/input.ts';

interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface InkFrame {
  rows: string[];
  cursor?: Point;
}

/** A stream whose writes are Ink's frames. */
function frameSink(size: { readonly columns: number }, onFrame: (frame: string) => void): NodeJS.WriteStream {
  return Object.create(new EventEmitter(), {
    columns: { get: () => size.columns },
    write: { value: onFrame },
  });
}

/** A keyboard that gives Ink the texts in `pending`. The real one is read by the key decoder. */
function textSource(pending: string[]): NodeJS.ReadStream {
  const ignored = { value: (): void => {} };
  return Object.create(new EventEmitter(), {
    isTTY: { value: true },
    read: { value: () => pending.shift() ?? null },
    setRawMode: ignored,
    setEncoding: ignored,
    ref: ignored,
    unref: ignored,
  });
}

/** Runs Ink away from the terminal: it is fed decoded text, and its latest frame is kept for the painter. */
export class InkRenderer {
  /** Rejects when a component throws. */
  readonly ended: Promise<unknown>;
  private readonly placed = new Map<DOMElement, Placement>();
  private readonly tree: ReactNode;
  private readonly ink: Instance;
  private readonly typed: string[] = [];
  private readonly stdin = textSource(this.typed);
  private output = '';
  private composed: InkFrame | undefined;

  constructor(
    root: ReactNode,
    private readonly size: { readonly columns: number },
    depth: ColorDepth,
    onFrame: () => void,
  ) {
    // Ink colours with chalk, which would guess for itself. The theme's colours already suit the terminal.
    chalk.level = depth === 0 ? 0 : 3;
    const changed = (): void => {
      this.composed = undefined;
      onFrame();
    };
    const stdout = frameSink(size, (output) => {
      this.output = output;
      changed();
    });
    this.tree = (
      <InkInputContext value={this.type}>
        <PlacedLines value={{ placed: this.placed, changed }}>{root}</PlacedLines>
      </InkInputContext>
    );
    // In debug mode Ink hands over each whole frame at once, and never clears or moves the cursor.
    const options = { debug: true, exitOnCtrlC: false, patchConsole: false, isScreenReaderEnabled: false };
    this.ink = render(this.tree, { stdout, stdin: this.stdin, ...options });
    this.ended = this.ink.waitUntilExit();
  }

  /** Renders every update that React has queued, now. */
  flush(): void {
    this.ink.rerender(this.tree);
  }

  frame(): InkFrame {
    this.composed ??= this.compose();
    return this.composed;
  }

  unmount(): void {
    this.ink.unmount();
  }

  private readonly type = (text: string): void => {
    // A field that has just appeared starts to listen only once its effects have run.
    this.flush();
    this.typed.push(text);
    this.stdin.emit('readable');
    this.typed.length = 0;
  };

  private compose(): InkFrame {
    const frame: InkFrame = { rows: this.output.split('\n') };
    const screen = { left: 0, top: 0, right: this.size.columns, bottom: frame.rows.length };
    const insertions: Array<{ top: number; rows: string[] }> = [];
    for (const [node, { draw, inserted }] of this.placed) {
      const lines = draw();
      const { left, top, visible } = locate(node, screen);
      if (inserted) {
        insertions.push({ top, rows: lines.map((line) => overlay('', line, left, screen.right)) });
        continue;
      }
      for (let y = visible.top; y < Math.min(visible.bottom, top + lines.length); y++) {
        const marked = lines[y - top] ?? '';
        const caret = marked.indexOf(CARET);
        if (caret >= 0) frame.cursor = { x: Math.min(left + widthOf(marked.slice(0, caret)), screen.right - 1), y };
        frame.rows[y] = overlay(frame.rows[y] ?? '', marked.replace(CARET, ''), left, visible.right);
      }
    }
    for (const { top, rows } of insertions.sort((a, b) => b.top - a.top)) {
      frame.rows.splice(top, 1, ...rows);
      if (frame.cursor && frame.cursor.y > top) frame.cursor.y += rows.length - 1;
    }
    return frame;
  }
}

/** Where a node is, and how much of the screen the boxes that hide their overflow leave to it. */
function locate(node: DOMElement | undefined, screen: Area): { left: number; top: number; visible: Area } {
  if (!node?.yogaNode) return { left: 0, top: 0, visible: screen };
  const parent = locate(node.parentNode, screen);
  const layout = node.yogaNode.getComputedLayout();
  const left = parent.left + layout.left;
  const top = parent.top + layout.top;
  const visible = { ...parent.visible, top: Math.max(parent.visible.top, node.childNodes.length ? 0 : top) };
  if (node.style.display === 'none') visible.bottom = 0;
  if (node.style.overflowX === 'hidden') visible.right = Math.min(visible.right, left + layout.width);
  if (node.style.overflowY === 'hidden') {
    visible.top = Math.max(visible.top, top);
    visible.bottom = Math.min(visible.bottom, top + layout.height);
  }
  return { left, top, visible };
}

function overlay(row: string, line: string, left: number, right: number): string {
  if (!line) return row;
  const fitted = left + widthOf(line) > right ? sliceColumns(line, 0, right - left) : line;
  return pad(sliceColumns(row, 0, left), left) + fitted + sliceColumns(row, left + widthOf(fitted));
}
