import { type DOMElement, type Instance, render } from 'ink';
import type { ReactNode } from 'react';
import type { Point } from '../terminal/painter.ts';
import { pad, sliceColumns, widthOf } from '../text/width.ts';
import { CARET, PlacedLines } from './components/lines.tsx';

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

/** Runs Ink against a stand-in for the terminal, and keeps its latest frame for the painter. */
export class InkRenderer {
  /** Rejects when a component throws. */
  readonly ended: Promise<unknown>;
  private readonly placed = new Map<DOMElement, readonly string[]>();
  private readonly tree: ReactNode;
  private readonly ink: Instance;
  private output = '';
  private composed: InkFrame | undefined;

  constructor(
    root: ReactNode,
    private readonly size: { readonly columns: number },
    onFrame: () => void,
  ) {
    const stdout: NodeJS.WriteStream = Object.create(process.stdout, {
      columns: { get: () => size.columns },
      isTTY: { value: false },
      on: { value: () => stdout },
      off: { value: () => stdout },
      write: {
        value: (output: string, written?: () => void): boolean => {
          this.output = output;
          this.composed = undefined;
          onFrame();
          written?.();
          return true;
        },
      },
    });
    this.tree = <PlacedLines value={this.placed}>{root}</PlacedLines>;
    // In debug mode Ink hands over each whole frame at once, and never clears or moves the cursor.
    const options = { debug: true, exitOnCtrlC: false, patchConsole: false, isScreenReaderEnabled: false };
    this.ink = render(this.tree, { stdout, ...options });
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

  private compose(): InkFrame {
    const frame: InkFrame = { rows: this.output.split('\n') };
    const screen = { left: 0, top: 0, right: this.size.columns, bottom: frame.rows.length };
    for (const [node, lines] of this.placed) {
      const { left, top, visible } = locate(node, screen);
      for (let y = visible.top; y < Math.min(visible.bottom, top + lines.length); y++) {
        const marked = lines[y - top] ?? '';
        const caret = marked.indexOf(CARET);
        if (caret >= 0) frame.cursor = { x: Math.min(left + widthOf(marked.slice(0, caret)), screen.right - 1), y };
        frame.rows[y] = overlay(frame.rows[y] ?? '', marked.replace(CARET, ''), left, visible.right);
      }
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
  const border = node.style.borderStyle ? 1 : 0;
  if (node.style.display === 'none') visible.bottom = 0;
  if (node.style.overflowX === 'hidden') visible.right = Math.min(visible.right, left + layout.width - border);
  if (node.style.overflowY === 'hidden') {
    visible.top = Math.max(visible.top, top + border);
    visible.bottom = Math.min(visible.bottom, top + layout.height - border);
  }
  return { left, top, visible };
}

function overlay(row: string, line: string, left: number, right: number): string {
  const fitted = left + widthOf(line) > right ? sliceColumns(line, 0, right - left) : line;
  return pad(sliceColumns(row, 0, left), left) + fitted + sliceColumns(row, left + widthOf(fitted));
}
