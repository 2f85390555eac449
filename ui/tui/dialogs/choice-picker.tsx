import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Choice, Choices } from '../../../src/commands/command.ts';
import type { Display } from '../../../src/protocol/display.ts';
import { messageOf } from '../../../src/protocol/errors.ts';
import { renderDisplay } from '../../text/display.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import { useField } from '../components/text-field.tsx';
import { fuzzyFilter, type Match, markMatches } from '../composer/fuzzy.ts';
import { Lines } from '../components/lines.tsx';
import { useInputEvents, useScreen } from '../hooks/screen.ts';
import { useHighlighted } from '../hooks/highlighted.ts';
import { besides, drawFrame, fill, innerWidth, isCancel } from '../components/dialog.tsx';
import { keyOf, listRow, useList } from '../hooks/list.ts';
import { clamp, useScroll } from '../hooks/scroll.ts';

export interface ChoicePickerProps {
  choices: Choices;
  /** With the border. */
  maxHeight: number;
  /** Gets the command line to run. */
  onPick(command: string): void;
  onClose(): void;
}

const MOST_ROWS = 12;
const SHORTEST_PREVIEW = 4;
const SIDE_BY_SIDE_FROM = 100;

/** Matches in the label come first, then those in the hint, then the typed text itself where that is allowed. */
export function filterChoices({ items, other }: Choices, query: string): Match<Choice>[] {
  const text = query.trim();
  const byLabel = fuzzyFilter(text, items, (item) => item.label);
  const taken = new Set(byLabel.map(({ item }) => item));
  const rest = items.filter((item) => !taken.has(item) && item.hint?.toLowerCase().includes(text.toLowerCase()));
  if (other && text && !items.some((item) => item.label === text))
    rest.push({ label: text, hint: 'as typed', command: `${other} ${text}` });
  return [...byLabel, ...rest.map((item) => ({ item, indexes: [] }))];
}

function usePreview(choice: Choice | undefined): Display | undefined {
  const [loaded, setLoaded] = useState<{ choice: Choice; display: Display }>();
  useEffect(() => {
    if (!choice?.preview) return;
    let wanted = true;
    void Promise.resolve()
      .then(choice.preview)
      .catch((error): Display => ({ kind: 'output', text: messageOf(error) }))
      .then((display) => wanted && setLoaded({ choice, display }));
    return () => {
      wanted = false;
    };
  }, [choice]);
  return loaded?.choice === choice ? loaded?.display : undefined;
}

function describe({ item, indexes }: Match<Choice>, labelWidth: number, marks: boolean, theme: Theme): string {
  const label = markMatches(sanitizeLine(item.label), indexes, (text) => theme.bold(theme.accent(text)));
  const mark = item.current ? theme.success('● ') : marks ? '  ' : '';
  if (!item.hint) return mark + label;
  return `${mark}${pad(truncate(label, labelWidth), labelWidth)}  ${theme.muted(sanitizeLine(item.hint))}`;
}

/** The columns that the labels, and all else in a row, would take uncut. */
function measure(items: readonly Choice[]): { labels: number; rest: number } {
  const widest = (textOf: (item: Choice) => string): number =>
    items.reduce((most, item) => Math.max(most, widthOf(textOf(item))), 0);
  const marks = items.some((item) => item.current) ? 2 : 0;
  return { labels: widest(({ label }) => label), rest: 2 + marks + widest(({ hint }) => (hint ? `  ${hint}` : '')) };
}

/** A list that narrows as the user types. It grows for a taller preview, and never shrinks. */
export function ChoicePicker({ choices, maxHeight, onPick, onClose }: ChoicePickerProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const { items } = choices;
  const field = useField();
  const matches = useMemo(() => filterChoices(choices, field.text), [choices, field.text]);
  const width = innerWidth(columns);
  const room = Math.max(1, maxHeight - 3);
  const wanted = Math.max(1, Math.min(MOST_ROWS, items.length + (choices.other ? 1 : 0)));
  const { labels, rest } = useMemo(() => measure(items), [items]);
  const rowsAbove = Math.min(wanted, Math.ceil(room / 3));
  // A short list of long rows is better read whole, above its preview.
  const beside = columns >= SIDE_BY_SIDE_FROM && (labels + rest <= width / 2 || rowsAbove < wanted);
  const layout = !items.some((item) => item.preview) ? 'list' : beside ? 'beside' : 'below';
  const listWidth = layout === 'beside' ? clamp(labels + rest, width >> 2, width >> 1) : width;
  const previewWidth = layout === 'beside' ? width - listWidth - 3 : width;
  const height = { list: Math.min(room, wanted), beside: Math.min(room, items.length + 1), below: rowsAbove }[layout];
  const current = items.findIndex((item) => item.current);
  const list = useList(matches, height, { resetOn: field.text, initial: field.text ? 0 : current });
  const display = usePreview(list.current?.item);
  const preview = useHighlighted(
    () => (display ? renderDisplay(display, previewWidth, theme) : []),
    [display, previewWidth, theme],
  );
  const tallest = useRef(SHORTEST_PREVIEW);
  tallest.current = Math.max(tallest.current, preview.length, layout === 'beside' ? height : 0);
  const previewHeight = clamp(tallest.current, 0, layout === 'beside' ? room : room - height - 1);
  const scroll = useScroll(preview, previewHeight, display);

  useInputEvents((event) => {
    if (isCancel(event, keymap)) onClose();
    else if (keyOf(event) !== 'enter')
      return scroll.handle(event) || list.handle(event) || list.handlePaging(event) || field.handle(event);
    else if (list.current) onPick(list.current.item.command);
    return true;
  });

  const widest = matches.reduce((most, { item }) => Math.max(most, widthOf(item.label)), 0);
  const labelWidth = Math.min(widest, Math.max(listWidth - rest, Math.floor(listWidth * 0.62)));
  const found = list.visible.map(({ item, selected }) =>
    listRow(describe(item, labelWidth, current >= 0, theme), selected, listWidth, theme),
  );
  const rows = fill(found.length > 0 ? found : [theme.faint('  Nothing matches.')], height);
  const body = {
    list: rows,
    beside: besides(fill(rows, previewHeight), listWidth, scroll.visible, theme),
    below: [...rows, theme.border('─'.repeat(width)), ...fill(scroll.visible, previewHeight)],
  }[layout];
  const filter = `${theme.muted('filter:')} ${field.draw(width - 8, choices.other ? 'type to narrow, or to enter another' : 'type to narrow')}`;
  const frame = {
    title: choices.title,
    corner: list.position,
    hints: ['enter choose', `${keymap.label('stop')} close`, scroll.hint],
    position: scroll.position,
  };
  return <Lines lines={drawFrame(frame, [filter, ...body], columns, theme)} />;
}
