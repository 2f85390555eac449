import { Box, Text } from 'ink';
import { type ReactNode, useState } from 'react';
import { DIALOG_CHROME, Dialog } from '../components/dialog.tsx';
import { Label } from '../components/label.tsx';
import { Viewport } from '../components/viewport.tsx';
import { isCancel, keyOf, stepOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { useScroll } from '../hooks/scroll.ts';
import type { KeyPlace } from '../input/keymap.ts';

export interface KeysHelpProps {
  /** The most rows that it may take. */
  height: number;
  /** Lists only the review's keys. */
  onlyReview?: boolean;
  onClose(): void;
}

type KeyEntry = readonly [keys: string, description: string, alternatives?: string];

const KEYS_WIDTH = 17;
const TWO_COLUMNS_FROM = 104;

const WRITING: readonly KeyEntry[] = [
  ['/', 'Commands'],
  ['@', 'Attach a file or image'],
  ['!', 'Run a shell command'],
  ['\\ enter', 'New line, in any terminal'],
  ['tab', 'Complete; expand a paste'],
  ['up, down', 'Earlier prompts; take back the queue'],
  ['ctrl+a, ctrl+e', 'Start and end of the line'],
  ['alt+b, alt+f', 'Back and forward a word'],
  ['ctrl+w, alt+d', 'Cut a word back, forward'],
  ['ctrl+u, ctrl+k', 'Cut to the start, to the end'],
  ['ctrl+y', 'Put back what was cut'],
  ['ctrl+t', 'Swap two characters'],
  ['ctrl+_', 'Undo'],
  ['drag', 'Select and copy'],
  ['click ×2, ×3', 'Copy a word, a line'],
  ['click', "On a call's name: expand it"],
];

function KeyTable({ entries }: { entries: readonly KeyEntry[] }): ReactNode {
  const { theme } = useScreen();
  return entries.map(([keys, description, alternatives]) => (
    <Box key={description}>
      <Box width={KEYS_WIDTH} paddingRight={1} flexShrink={0}>
        <Text color={theme.color('accent')}>{keys}</Text>
      </Box>
      <Text>
        {description}
        {alternatives && <Label color="muted"> (or {alternatives})</Label>}
      </Text>
    </Box>
  ));
}

/** Side by side on a wide screen, and else `gap` rows apart. */
function KeyColumns({
  left,
  right,
  gap,
}: {
  left: readonly KeyEntry[];
  right: readonly KeyEntry[];
  gap: number;
}): ReactNode {
  const wide = useScreen().columns >= TWO_COLUMNS_FROM;
  const width = wide ? '50%' : '100%';
  return (
    <Box flexDirection={wide ? 'row' : 'column'} rowGap={gap} columnGap={2}>
      <Box width={width} flexDirection="column">
        <KeyTable entries={left} />
      </Box>
      <Box width={width} flexDirection="column">
        <KeyTable entries={right} />
      </Box>
    </Box>
  );
}

function KeySection({ title, entries, gap }: { title: string; entries: readonly KeyEntry[]; gap: number }): ReactNode {
  const half = Math.ceil(entries.length / 2);
  return (
    <Box marginTop={gap} flexDirection="column">
      <Label bold>{title}</Label>
      <KeyColumns left={entries.slice(0, half)} right={entries.slice(half)} gap={0} />
    </Box>
  );
}

/** The keys as they are bound now. */
export function KeysHelp({ height, onlyReview, onClose }: KeysHelpProps): ReactNode {
  const { keymap } = useScreen();
  const room = Math.max(1, height - DIALOG_CHROME);
  const [rows, setRows] = useState(0);
  const scroll = useScroll(rows, room);

  useInputEvents((event) => {
    const isClose = keyOf(event) === 'enter' || (event.type === 'text' && event.text === 'q');
    if (isClose || isCancel(event, keymap) || keymap.is(event, 'help')) onClose();
    else if (stepOf(event)) scroll.to(scroll.top + stepOf(event));
    else return scroll.handle(event);
    return true;
  });

  const hints = [`${keymap.label('stop')} close`, scroll.hint, 'rebind with the "keys" setting'];
  const entriesOf = (place: KeyPlace): KeyEntry[] =>
    keymap
      .bindings(place)
      .flatMap(({ keys: [first, ...others], description }): KeyEntry[] =>
        first ? [[first, description, others.join(', ')]] : [],
      );
  return (
    <Dialog title="Keys" color="border" hints={hints} position={scroll.position}>
      <Viewport maxHeight={room} top={scroll.top} onMeasure={setRows}>
        {!onlyReview && <KeyColumns left={entriesOf('prompt')} right={WRITING} gap={1} />}
        <KeySection title="In the review (/diff)" entries={entriesOf('review')} gap={onlyReview ? 0 : 1} />
        {!onlyReview && <KeySection title="In a race (/race)" entries={entriesOf('race')} gap={1} />}
      </Viewport>
    </Dialog>
  );
}
