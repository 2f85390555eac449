import { Box } from 'ink';
import { type ReactNode, useEffect, useLayoutEffect, useState } from 'react';
import { Hints } from '../components/hints.tsx';
import { Label } from '../components/label.tsx';
import { Rule } from '../components/rule.tsx';
import { TextField, useField } from '../components/text-field.tsx';
import { isCancel, keyOf, stepOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import type { SearchResult, TranscriptSearch } from './search.ts';

/** Takes the composer's place while the transcript above it is searched. */
export function FindBar({ search, onClose }: { search: TranscriptSearch; onClose(): void }): ReactNode {
  const { keymap } = useScreen();
  const field = useField();
  const [{ at, total }, setResult] = useState<SearchResult>({ at: 0, total: 0 });
  useLayoutEffect(() => setResult(search.find(field.text, 0)), [search, field.text]);
  useEffect(() => () => search.close(), [search]);

  useInputEvents((event) => {
    const key = keyOf(event);
    const step = key === 'enter' || keymap.is(event, 'find') ? -1 : key === 'shift+enter' ? 1 : stepOf(event);
    if (isCancel(event, keymap)) onClose();
    else if (step) setResult(search.find(field.text, step));
    else return field.handle(event);
    return true;
  });

  return (
    <Box marginX={1} flexDirection="column">
      <Rule color="accent">
        <Label color={field.text && !total ? 'warning' : undefined}>
          <Label bold>Find</Label>
          {field.text && (total ? ` ${at} of ${total}` : ' no match')}
        </Label>
      </Rule>
      <TextField
        field={field}
        label={<Label color="accent">/</Label>}
        placeholder="Text anywhere in this conversation"
      />
      <Box marginLeft={-1}>
        <Hints hints={['enter ↑ earlier', '↓ later', `${keymap.label('stop')} close`]} />
      </Box>
    </Box>
  );
}
