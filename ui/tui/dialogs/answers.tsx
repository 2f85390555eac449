import { Box } from 'ink';
import { type ReactNode, useRef } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { pad, widthOf } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { Label } from '../components/label.tsx';
import { SelectRow } from '../components/select.tsx';
import { keyOf } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { PAUSE_MS } from '../hooks/typing-guard.ts';

export interface AnswerOption {
  /** The character that picks it, if any does, or the name of a key that the dialog watches for. */
  key: string;
  label: string;
  /** The label on a small screen. */
  short?: string;
  /** Side by side, a second row starts here if one is needed. */
  startsRow?: boolean;
  pick(): void;
}

/** An answer, or one line of a long one. */
interface Cell {
  /** The answer's place among the options. */
  index: number;
  line: number;
  key: string;
  text: string;
}

interface AnswersLayout {
  width: number;
  maxHeight: number;
  /** Side by side, to leave more rows for what is being asked about. */
  compact: boolean;
}

/** The columns that the pointer, the key and the gaps take beside a label. */
export const ANSWER_MARGINS = 5;

function stacked(options: readonly AnswerOption[], width: number): Cell[][] {
  const keyWidth = Math.max(1, ...options.map(({ key }) => widthOf(key)));
  return options.flatMap(({ key, label }, index) =>
    wrap(label, width - ANSWER_MARGINS - keyWidth + 1).map((text, line) => [
      { index, line, key: pad(key, keyWidth), text },
    ]),
  );
}

function sideBySide(options: readonly AnswerOption[], width: number, grouped: boolean = false): Cell[][] {
  const rows: Cell[][] = [];
  let free = 0;
  for (const [index, { key, label, short = label, startsRow }] of options.entries()) {
    const needed = widthOf(short) + ANSWER_MARGINS + widthOf(key) - 1;
    if (needed > free || (grouped && startsRow)) {
      rows.push([]);
      free = width;
    }
    rows.at(-1)?.push({ index, line: 0, key, text: short });
    free -= needed;
  }
  const tidier = !grouped && rows.length > 1 ? sideBySide(options, width, true) : rows;
  return tidier.length === rows.length ? tidier : rows;
}

/** The rows of answers that are in view. The dialog counts them, and gives the rest of its height to the subject. */
export function layOutAnswers(
  options: readonly AnswerOption[],
  selected: number,
  { width, maxHeight, compact }: AnswersLayout,
): Cell[][] {
  const rows = compact ? sideBySide(options, width) : stacked(options, width);
  const start = rows.findIndex((cells) => cells.some(({ index }) => index === selected));
  const top = Math.max(0, Math.min(start, rows.length - maxHeight));
  return rows.slice(top, top + maxHeight);
}

interface AnswersProps {
  rows: Cell[][];
  /** Undefined dims them all, while no answer is taken. */
  selected: number | undefined;
  compact: boolean;
}

export function Answers({ rows, selected, compact }: AnswersProps): ReactNode {
  const color = selected === undefined ? 'faint' : undefined;
  return rows.map((cells) => (
    <Box key={`${cells[0]?.index} ${cells[0]?.line}`} flexDirection={compact ? 'row' : 'column'}>
      {cells.map(({ index, line, key, text }) => (
        <SelectRow key={index} selected={index === selected} pointer={line === 0 ? '›' : ' '}>
          <Box width={widthOf(key) + (compact ? 1 : 2)} flexShrink={0}>
            {line === 0 && (
              <Label color={color ?? 'accent'} bold>
                {key}
              </Label>
            )}
          </Box>
          <Box paddingRight={compact ? 1 : 0}>
            <Label color={color}>{text}</Label>
          </Box>
        </SelectRow>
      ))}
    </Box>
  ));
}

/** A few answers, picked by their keys or with the arrows and Enter. A paste picks nothing. */
export function useAnswers(
  options: readonly AnswerOption[],
  initial: number,
): { index: number; handle(event: InputEvent): boolean } {
  const list = useList(options, options.length, { initial });
  const typingUntil = useRef(0);
  return {
    index: list.index,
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
