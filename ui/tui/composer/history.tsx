import { Box } from 'ink';
import { type ReactNode, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { Label } from '../components/label.tsx';
import { Select } from '../components/select.tsx';
import { TextField, useField } from '../components/text-field.tsx';
import { keyOf } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { cleanText, type Editor, setText } from '../input/editor.ts';

/** Earlier prompts, newest first. */
export type History = () => readonly string[];

const SHOWN_CHARACTERS = 400;

interface Recall {
  entries: readonly string[];
  /** -1 is the draft from before. */
  position: number;
  draft: Editor;
  shown: Editor;
}

interface Recaller {
  /** The draft is a recalled prompt that has not been touched. */
  browsing: boolean;
  /** The draft with the next older (1) or newer (-1) prompt in it; undefined when there is none. */
  step(by: 1 | -1): Editor | undefined;
}

/** Up and down through earlier prompts. Coming back down restores the draft; an edited prompt becomes the draft. */
export function useRecall(editor: Editor, history: History): Recaller {
  const [last, setLast] = useState<Recall>();
  const recall = last && last.position >= 0 && last.shown.text === editor.text ? last : undefined;
  return {
    browsing: recall?.shown === editor,
    step(by: 1 | -1): Editor | undefined {
      const {
        entries,
        draft,
        position: from,
      } = recall ?? { entries: [...new Set(history())], draft: editor, position: -1 };
      const position = from + by;
      if (position < -1 || position >= entries.length) return undefined;
      const entry = entries[position];
      const shown = entry === undefined ? draft : setText(draft, cleanText(entry));
      setLast({ entries, position, draft, shown });
      return shown;
    },
  };
}

/** The prompts that hold every word of the query. */
function searchHistory(entries: readonly string[], query: string): string[] {
  const words = query.toLowerCase().split(/\s+/);
  return entries.filter((entry) => {
    const lower = entry.toLowerCase();
    return words.every((word) => lower.includes(word));
  });
}

interface Search {
  /** Undefined while the search is closed. */
  view?: ReactNode;
  handle(event: InputEvent): boolean;
}

export function useHistorySearch(history: History, height: number, onPick: (text: string) => void): Search {
  const { keymap } = useScreen();
  const [entries, setEntries] = useState<readonly string[]>();
  const field = useField();
  const found = searchHistory(entries ?? [], field.text);
  const list = useList(found, height, { resetOn: entries && field.text });

  function handle(event: InputEvent): boolean {
    if (!entries) {
      if (!keymap.is(event, 'history')) return false;
      field.set('');
      setEntries([...new Set(history())]);
      return true;
    }
    const picked = keyOf(event) === 'enter' || keyOf(event) === 'tab';
    if (picked && list.current !== undefined) onPick(cleanText(list.current));
    if (picked || keymap.is(event, 'stop') || keymap.is(event, 'clear')) setEntries(undefined);
    // The newest is at the bottom, so up goes further down the list.
    else if (keymap.is(event, 'history') || keyOf(event) === 'up') list.select(list.index + 1);
    else if (keyOf(event) === 'down') list.select(list.index - 1);
    else return field.handle(event);
    return true;
  }

  if (!entries) return { handle };
  const view = (
    <Box flexDirection="column" marginX={1}>
      <Select
        list={list}
        pointer="▸"
        reversed
        empty={entries.length > 0 ? 'No earlier prompt matches.' : 'No earlier prompts yet.'}
      >
        {(prompt) => <Label>{sanitizeLine(prompt.slice(0, SHOWN_CHARACTERS))}</Label>}
      </Select>
      <TextField
        field={field}
        label={<Label color="accent">history:</Label>}
        placeholder="type to search · enter use · esc cancel"
      />
    </Box>
  );
  return { handle, view };
}
