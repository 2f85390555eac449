import type { ReactNode } from 'react';
import type { Theme } from '../../text/theme.ts';
import { pad } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import { Lines } from '../components/lines.tsx';
import { useInputEvents, useScreen } from '../hooks/screen.ts';
import { drawFrame, innerWidth, isCancel } from '../components/dialog.tsx';
import { keyOf, stepOf } from '../hooks/list.ts';
import { useScroll } from '../hooks/scroll.ts';

export interface KeysHelpProps {
  /** With the border. */
  maxHeight: number;
  onClose(): void;
}

type Entry = readonly [keys: string, description: string];

const KEYS_WIDTH = 17;
const TWO_COLUMNS_FROM = 104;

const WRITING: readonly Entry[] = [
  ['/', 'Commands'],
  ['@', 'Attach a file or image'],
  ['!', 'Run a shell command'],
  ['\\ enter', 'New line, in any terminal'],
  ['tab', 'Complete; expand a paste'],
  ['up, down', 'Earlier prompts; take back steering'],
  ['ctrl+a, ctrl+e', 'Start and end of the line'],
  ['alt+b, alt+f', 'Back and forward a word'],
  ['ctrl+w, alt+d', 'Cut a word back, forward'],
  ['ctrl+u, ctrl+k', 'Cut to the start, to the end'],
  ['ctrl+y', 'Put back what was cut'],
  ['ctrl+t', 'Swap two characters'],
  ['ctrl+_', 'Undo'],
  ['drag', 'Select and copy'],
];

function section(entries: readonly Entry[], width: number, theme: Theme): string[] {
  return entries.flatMap(([keys, description]) => {
    const left = wrap(theme.accent(keys), KEYS_WIDTH - 1);
    const right = wrap(description, width - KEYS_WIDTH);
    const rows = Math.max(left.length, right.length);
    return Array.from({ length: rows }, (_, row) => pad(left[row] ?? '', KEYS_WIDTH) + (right[row] ?? ''));
  });
}

/** The keys as they are bound now. */
export function KeysHelp({ maxHeight, onClose }: KeysHelpProps): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const inner = innerWidth(columns);
  const wide = columns >= TWO_COLUMNS_FROM;
  const width = wide ? Math.floor(inner / 2) - 1 : inner;
  const bound = keymap.bindings().filter(({ keys }) => keys.length > 0);
  const actions = section(
    bound.map(({ keys: [first = '', ...others], description }) => [
      first,
      others.length > 0 ? `${description} ${theme.muted(`(or ${others.join(', ')})`)}` : description,
    ]),
    width,
    theme,
  );
  const writing = section(WRITING, width, theme);
  const lines = wide
    ? Array.from(
        { length: Math.max(actions.length, writing.length) },
        (_, row) => pad(actions[row] ?? '', width + 2) + (writing[row] ?? ''),
      )
    : [...actions, '', ...writing];
  const scroll = useScroll(lines, Math.max(1, maxHeight - 2));

  useInputEvents((event) => {
    const isClose = keyOf(event) === 'enter' || (event.type === 'text' && event.text === 'q');
    if (isClose || isCancel(event, keymap) || keymap.is(event, 'help')) onClose();
    else if (stepOf(event)) scroll.to(scroll.top + stepOf(event));
    else return scroll.handle(event);
    return true;
  });

  const hints = [`${keymap.label('stop')} close`, scroll.hint, 'rebind with the "keys" setting'];
  const frame = { title: 'Keys', hints, position: scroll.position, tint: theme.border };
  return <Lines lines={drawFrame(frame, scroll.visible, columns, theme)} />;
}
