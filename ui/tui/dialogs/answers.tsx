import { Box } from 'ink';
import { type ReactNode, useRef } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { widthOf } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { Label } from '../components/label.tsx';
import { SelectRow } from '../components/select.tsx';
import { keyOf } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { PAUSE_MS } from '../hooks/typing-guard.ts';

export interface AnswerOption {
  /** The character that picks it, if any does. */
  key: string;
  label: string;
  /** The label on a small screen. */
  short?: string;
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
  return options.flatMap(({ key, label }, index) =>
    wrap(label, width - ANSWER_MARGINS).map((text, line) => [{ index, line, key, text }]),
  );
}

function sideBySide(options: readonly AnswerOption[], width: number): Cell[][] {
  const rows: Cell[][] = [];
  let free = 0;
  for (const [index, { key, label, short = label }] of options.entries()) {
    const needed = widthOf(short) + ANSWER_MARGINS;
    if (needed > free) {
      rows.push([]);
      free = width;
    }
    rows.at(-1)?.push({ index, line: 0, key, text: short });
    free -= needed;
  }
  return rows;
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
          <Box width={compact ? 2 : 3} flexShrink={0}>
            {line === 0 && (
              <Label color={color} bold>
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
