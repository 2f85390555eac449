import { useRef } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { useScreen } from '../hooks/screen.ts';
import { keyOf, listRow, useList } from '../hooks/list.ts';
import { PAUSE_MS } from '../hooks/typing-guard.ts';

export interface Option {
  /** The character that picks it, if any does. */
  key: string;
  label: string;
  /** The label on a small screen. */
  short?: string;
  pick(): void;
}

interface OptionsLayout {
  width: number;
  maxHeight: number;
  /** Side by side, to leave more rows for what is being asked about. */
  compact?: boolean;
  /** Dimmed, with nothing selected. */
  idle?: boolean;
}

export interface Options {
  draw(layout: OptionsLayout): string[];
  handle(event: InputEvent): boolean;
}

function sideBySide(options: readonly Option[], index: number, width: number, theme: Theme): string[][] {
  const rows: string[][] = [[]];
  for (const [at, { key, label, short = label }] of options.entries()) {
    const text = truncate(`${theme.bold(key)} ${short} `, width - 2);
    const cell = listRow(text, at === index, widthOf(text) + 2, theme);
    if (widthOf(rows.at(-1)?.join('') + cell) > width) rows.push([]);
    rows.at(-1)?.push(cell);
  }
  return rows;
}

/** A few answers, picked by their keys or with the arrows and Enter. A paste picks nothing. */
export function useOptions(options: readonly Option[], initial: number = 0): Options {
  const { theme } = useScreen();
  const list = useList(options, options.length, { initial });
  const typingUntil = useRef(0);
  return {
    draw({ width, maxHeight, compact, idle }: OptionsLayout): string[] {
      const index = idle ? -1 : list.index;
      const groups = compact
        ? sideBySide(options, index, width, theme).map((cells) => [cells.join('')])
        : options.map(({ key, label }, at) =>
            wrap(label, width - 5).map((line, row) =>
              row === 0
                ? listRow(`${theme.bold(key || ' ')}  ${line}`, at === index, width, theme)
                : listRow(`   ${line}`, at === index, width, theme, ' '),
            ),
          );
      const lines = groups.flat().map((line) => (idle ? theme.faint(line) : line));
      const start = compact ? 0 : groups.slice(0, list.index).flat().length;
      const top = Math.min(start, Math.max(0, lines.length - maxHeight));
      return lines.slice(top, top + maxHeight);
    },
    handle(event: InputEvent): boolean {
      const key = keyOf(event);
      if (key === 'left' || key === 'right') list.select(list.index + (key === 'left' ? -1 : 1));
      else if (event.type === 'text' || key === 'enter') {
        const option =
          event.type === 'text' ? options.find((one) => one.key === event.text.toLowerCase()) : list.current;
        // A character that is no answer means that a sentence is being typed, and the rest of it is no answer either.
        if (option && performance.now() >= typingUntil.current) option.pick();
        else if (event.type === 'text') typingUntil.current = performance.now() + PAUSE_MS;
      } else return list.handle(event) || event.type === 'paste';
      return true;
    },
  };
}
