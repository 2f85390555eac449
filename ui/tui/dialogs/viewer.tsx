import { type ReactNode, useState } from 'react';
import type { Display } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import { renderDisplay } from '../../text/display.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { FULL_SCREEN_CHROME, FullScreen } from '../components/full-screen.tsx';
import { Label } from '../components/label.tsx';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { exactly, useScroll } from '../hooks/scroll.ts';

export interface ViewerProps {
  title: string;
  display: Display;
  /** The viewer takes exactly this many rows. */
  height: number;
  onClose(): void;
}

/** The lines, and for a diff the row at which each file starts. */
function layOut(display: Display, width: number, theme: Theme): { lines: string[]; starts: number[] } {
  if (display.kind !== 'diff') return { lines: renderDisplay(display, width, theme), starts: [] };
  const blocks = display.files.map((file, at) => [
    ...renderDisplay({ kind: 'diff', files: [file] }, width, theme, { sideBySide: true }),
    ...(at < display.files.length - 1 ? [''] : []),
  ]);
  let row = 0;
  const starts = blocks.map(({ length }) => {
    row += length;
    return row - length;
  });
  return { lines: blocks.flat(), starts };
}

/** A display that is too long for the transcript, with a pager's keys. */
export function Viewer({ title, display, height, onClose }: ViewerProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const { lines, starts } = useHighlighted(() => layOut(display, columns - 2, theme), [display, columns, theme]);
  const rows = height - FULL_SCREEN_CHROME;
  const scroll = useScroll(lines.length, rows);
  // The last files may all be on the last page, where the top row no longer tells which is meant.
  const [jumped, setJumped] = useState(0);
  const atEnd = scroll.top >= lines.length - rows;
  const atTop = starts.findLastIndex((start) => start <= scroll.top);
  const file = atEnd ? Math.max(jumped, atTop) : atTop;

  function jump(to: number): void {
    const start = starts[to];
    if (start === undefined) return;
    setJumped(to);
    scroll.to(start);
  }

  function handle(event: InputEvent): boolean {
    const key = (event.type === 'text' ? event.text : keyOf(event)) ?? '';
    const isAny = (...keys: string[]): boolean => keys.includes(key);
    if (isCancel(event, keymap) || isAny('q', 'enter')) onClose();
    else if (isAny('down', 'j', 'ctrl+n')) scroll.to(scroll.top + 1);
    else if (isAny('up', 'k', 'ctrl+p')) scroll.to(scroll.top - 1);
    else if (isAny(' ', 'f')) scroll.to(scroll.top + rows - 1);
    else if (isAny('b')) scroll.to(scroll.top - rows + 1);
    else if (isAny('home', 'g')) scroll.to(0);
    else if (isAny('end', 'G')) scroll.to(lines.length);
    else if (isAny('right', 'n', 'tab')) jump(file + 1);
    else if (isAny('left', 'p', 'shift+tab')) jump(scroll.top > (starts[file] ?? 0) ? file : file - 1);
    else return scroll.handle(event);
    return true;
  }
  useInputEvents(handle);

  const path = display.kind === 'diff' && starts.length > 1 ? display.files[file]?.path : undefined;
  const heading = (
    <Label>
      <Label bold>{sanitizeLine(title)}</Label>
      {path && <Label color="muted"> · {sanitizeLine(path)}</Label>}
    </Label>
  );
  const hints = [`${keymap.label('stop')} close`, path && '←→ file', scroll.hint && `↑↓ ${scroll.hint}`];
  return (
    <FullScreen
      height={height}
      heading={heading}
      corner={path && `file ${file + 1} of ${starts.length}`}
      hints={hints}
      position={scroll.position}
      page={exactly(rows, lines.slice(scroll.top, scroll.end))}
    />
  );
}
