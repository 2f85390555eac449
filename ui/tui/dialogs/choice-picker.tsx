import { Box } from 'ink';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Choice, Choices, Display } from '../../../src/index.ts';
import { messageOf } from '../../../src/index.ts';
import { renderDisplay } from '../../text/display.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { widthOf } from '../../text/width.ts';
import { DIALOG_CHROME, Dialog, innerWidth } from '../components/dialog.tsx';
import { Label, Matched } from '../components/label.tsx';
import { Lines } from '../components/lines.tsx';
import { Rule, SplitPane } from '../components/rule.tsx';
import { Select } from '../components/select.tsx';
import { TextField, useField } from '../components/text-field.tsx';
import { fuzzyFilter, type Match } from '../composer/fuzzy.ts';
import { useHighlighted } from '../hooks/highlighted.ts';
import { isCancel, keyOf, useInputEvents } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { clamp, useScroll } from '../hooks/scroll.ts';
import type { DialogProps } from './dialog-props.ts';

export interface ChoicePickerProps {
  choices: Choices;
  /** With the border. */
  maxHeight: number;
  /** Gets the command line to run. */
  onPick(command: string): void;
  onClose(): void;
}

export const TALLEST_PICKER = 18;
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

interface ChoiceRowProps {
  match: Match<Choice>;
  labelWidth: number;
  /** Leaves room for the mark of the current choice. */
  marked: boolean;
}

function ChoiceRow({ match: { item, indexes }, labelWidth, marked }: ChoiceRowProps): ReactNode {
  return (
    <>
      {marked && (
        <Box width={2} flexShrink={0}>
          {item.current && <Label color="success">●</Label>}
        </Box>
      )}
      <Box width={item.hint ? labelWidth : undefined} flexShrink={item.hint ? 0 : 1}>
        <Label>
          <Matched text={sanitizeLine(item.label)} indexes={indexes} />
        </Label>
      </Box>
      {item.hint && (
        <Box marginLeft={2}>
          <Label color="muted">{sanitizeLine(item.hint)}</Label>
        </Box>
      )}
    </>
  );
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
  const room = Math.max(1, maxHeight - DIALOG_CHROME - 1);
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
  const scroll = useScroll(preview.length, previewHeight, display);

  useInputEvents((event) => {
    if (isCancel(event, keymap)) onClose();
    else if (keyOf(event) !== 'enter')
      return scroll.handle(event) || list.handle(event) || list.handlePaging(event) || field.handle(event);
    else if (list.current) onPick(list.current.item.command);
    return true;
  });

  const widest = matches.reduce((most, { item }) => Math.max(most, widthOf(item.label)), 0);
  const labelWidth = Math.min(widest, Math.max(listWidth - rest, Math.floor(listWidth * 0.62)));
  const select = (
    <Select list={list} height={height} empty="Nothing matches.">
      {(match) => <ChoiceRow match={match} labelWidth={labelWidth} marked={current >= 0} />}
    </Select>
  );
  const shown = (
    <Box height={previewHeight}>
      <Lines lines={preview.slice(scroll.top, scroll.end)} />
    </Box>
  );
  const hints = ['enter choose', `${keymap.label('stop')} close`, scroll.hint];
  return (
    <Dialog title={choices.title} corner={list.position} hints={hints} position={scroll.position}>
      <TextField
        field={field}
        label={<Label color="muted">filter:</Label>}
        placeholder={choices.other ? 'type to narrow, or to enter another' : 'type to narrow'}
      />
      {layout === 'beside' ? <SplitPane left={select} leftWidth={listWidth} right={shown} /> : select}
      {layout === 'below' && (
        <>
          <Rule />
          {shown}
        </>
      )}
    </Dialog>
  );
}

/** The choices that a command offers. Only previews may fill the screen. */
export function CommandChoices({ choices, height, onCommand, onClose }: DialogProps & { choices: Choices }): ReactNode {
  const maxHeight = choices.items.some((item) => item.preview) ? height : Math.min(height, TALLEST_PICKER);
  return <ChoicePicker choices={choices} maxHeight={maxHeight} onPick={onCommand} onClose={onClose} />;
}
