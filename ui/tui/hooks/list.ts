import { useRef, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { stepOf, wheelOf } from './input.ts';
import { useScreen } from './screen.ts';
import { clamp, keepInView } from './scroll.ts';

export interface List<Item> {
  index: number;
  current: Item | undefined;
  visible: Array<{ item: Item; index: number; selected: boolean }>;
  /** "3 of 40"; empty when every item is in view. */
  position: string;
  select(index: number): void;
  /** Up and down, which go round at the ends. */
  handle(event: InputEvent): boolean;
  /** The paging keys and the wheel. */
  handlePaging(event: InputEvent): boolean;
}

interface ListOptions {
  /** The selection goes back to `initial` whenever this changes. */
  resetOn?: unknown;
  initial?: number;
}

/** A selection among items, and the `height` of them that are in view. */
export function useList<Item>(
  items: readonly Item[],
  height: number,
  { resetOn, initial = 0 }: ListOptions = {},
): List<Item> {
  const { keymap } = useScreen();
  const [state, setState] = useState({ index: initial, resetOn });
  if (state.resetOn !== resetOn) setState({ index: initial, resetOn });
  const index = clamp(state.index, 0, items.length - 1);
  const top = useRef(0);
  top.current = keepInView(top.current, index, items.length, height);
  const select = (wanted: number): void => setState({ index: wanted, resetOn });
  return {
    index,
    select,
    current: items[index],
    visible: items
      .slice(top.current, top.current + height)
      .map((item, offset) => ({ item, index: top.current + offset, selected: top.current + offset === index })),
    position: items.length > height ? `${index + 1} of ${items.length}` : '',
    handle(event: InputEvent): boolean {
      const step = stepOf(event);
      if (step && items.length > 0) select((index + step + items.length) % items.length);
      return step !== 0;
    },
    handlePaging(event: InputEvent): boolean {
      const step = keymap.is(event, 'scrollUp') ? -height : keymap.is(event, 'scrollDown') ? height : wheelOf(event);
      if (step) select(index + step);
      return step !== 0;
    },
  };
}
