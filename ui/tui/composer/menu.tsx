import { Box } from 'ink';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { widthOf } from '../../text/width.ts';
import { Label, Matched } from '../components/label.tsx';
import { Select } from '../components/select.tsx';
import { keyOf } from '../hooks/input.ts';
import { useList } from '../hooks/list.ts';
import { useScreen } from '../hooks/screen.ts';
import { type Editor, replace } from '../input/editor.ts';
import { type FileIndex, indexFiles } from './file-index.ts';
import { type MenuCommand, type Suggestion, suggestCommands, suggestFiles, tokenAt } from './suggestions.ts';

const STALE_MS = 5000;
const EARLY_FILES = 2000;
const ROOMY_NAME = 30;

interface MenuOptions {
  editor: Editor;
  enabled: boolean;
  commands: readonly MenuCommand[];
  listFiles(onFile: (file: string) => void): Promise<readonly string[]>;
  height: number;
  onEdit(editor: Editor): void;
  onSend(): void;
}

interface Menu {
  view: ReactNode;
  /** The rows that the view takes. */
  height: number;
  /** "3 of 40", when some suggestions are out of view. */
  position?: string;
  handle(event: InputEvent): boolean;
}

/**
 * Lists the files when a mention begins, unless that was done a moment ago. The old list serves meanwhile, or in a
 * large project the first files found.
 */
function useFileIndex(wanted: boolean, listFiles: MenuOptions['listFiles']): { files?: FileIndex; whole: boolean } {
  const [whole, setWhole] = useState<FileIndex>();
  const [early, setEarly] = useState<FileIndex>();
  const freshUntil = useRef(0);
  useEffect(() => {
    if (!wanted || Date.now() < freshUntil.current) return;
    freshUntil.current = Number.POSITIVE_INFINITY;
    const first: string[] = [];
    void listFiles((file) => {
      if (!whole && first.length < EARLY_FILES && first.push(file) === EARLY_FILES)
        void indexFiles(first).then(setEarly);
    })
      .then(indexFiles, () => [])
      .then((files) => {
        freshUntil.current = Date.now() + STALE_MS;
        setWhole(files);
      });
  }, [wanted]);
  return { files: whole ?? early, whole: whole !== undefined };
}

/** Names take up to half of a row. Their arguments take up to a third, or whatever the descriptions leave. */
function nameColumn(suggestions: readonly Suggestion[], width: number): number {
  const widest = (textOf: (one: Suggestion) => string): number =>
    Math.max(0, ...suggestions.map((one) => widthOf(textOf(one))));
  const names = Math.min(
    widest(({ label, args }) => (args ? `${label} …` : label)),
    width >> 1,
  );
  const spare = width - 2 - widest(({ description = '' }) => description);
  const whole = widest(({ label, args }) => (args ? `${label} ${args}` : label));
  return Math.min(whole, Math.max(names, spare, Math.min(ROOMY_NAME, Math.floor(width / 3))));
}

/** The arguments that fit whole. */
function fitArguments(args: string, room: number): string {
  if (widthOf(args) <= room) return args;
  const kept: string[] = args.match(/<[^>]*>|\[[^\]]*\]|\S+/g) ?? [];
  while (kept.length > 0 && widthOf(kept.join(' ')) + 2 > room) kept.pop();
  return room > 0 ? [...kept, '…'].join(' ') : '';
}

function SuggestionRow({ suggestion, nameWidth }: { suggestion: Suggestion; nameWidth: number }): ReactNode {
  const { label, indexes, args = '', description } = suggestion;
  const shownArgs = description ? fitArguments(args, nameWidth - widthOf(label) - 1) : args;
  const name = (
    // The end of a path says the most.
    <Label cut={description ? 'end' : 'start'}>
      <Matched text={label} indexes={indexes} />
      {shownArgs && <Label color="faint"> {shownArgs}</Label>}
    </Label>
  );
  if (!description) return name;
  return (
    <>
      <Box width={nameWidth} marginRight={2} flexShrink={0}>
        {name}
      </Box>
      <Label color="muted">{description}</Label>
    </>
  );
}

/** The menu of commands or files for the token at the cursor. */
export function useMenu(options: MenuOptions): Menu {
  const { editor, commands, onEdit, onSend } = options;
  const { keymap, columns } = useScreen();
  const [closedAt, setClosedAt] = useState<Editor>();
  const token = options.enabled && closedAt !== editor ? tokenAt(editor) : undefined;
  const { kind, query = '' } = token ?? {};
  const { files, whole } = useFileIndex(kind === 'file', options.listFiles);
  const mentions = useMemo(() => (kind === 'file' && files ? suggestFiles(files, query) : []), [kind, files, query]);
  const suggestions = kind === 'command' ? suggestCommands(commands, query) : mentions;
  const listing = kind === 'file' && !whole;
  const list = useList(suggestions, Math.max(1, options.height - (listing ? 1 : 0)), { resetOn: `${kind} ${query}` });

  function handle(event: InputEvent): boolean {
    const chosen = list.current;
    if (!token || !chosen) return false;
    if (list.handle(event)) return true;
    const typed = editor.text.slice(token.from, token.to);
    const gap = chosen.completion.endsWith(' ') && editor.text[token.to] === ' ' ? 1 : 0;
    const complete = (): void => onEdit(replace(editor, token.from, token.to + gap, chosen.completion));
    if (keymap.is(event, 'stop')) setClosedAt(editor);
    else if (keyOf(event) === 'tab') complete();
    else if (keyOf(event) !== 'enter') return false;
    else if (list.index === 0 && suggestions.some((one) => one.completion.trimEnd() === typed)) return false;
    else {
      complete();
      // A loose match may not be what was meant, so it is shown before it is run.
      const meant = list.index > 0 || (query !== '' && chosen.label.startsWith(typed));
      if (chosen.runnable && meant && typed === editor.text) onSend();
    }
    return true;
  }

  const nameWidth = kind === 'command' ? nameColumn(suggestions, columns - 4) : 0;
  const noted = listing && list.visible.length < options.height;
  const height = list.visible.length + (noted ? 1 : 0);
  // Even an empty box would have Ink draw its frame again for each key.
  const view = height > 0 && (
    <Box flexDirection="column" marginX={1}>
      {noted && <Label color="faint">{'  '}Listing files…</Label>}
      <Select list={list} pointer="▸">
        {(suggestion) => <SuggestionRow suggestion={suggestion} nameWidth={nameWidth} />}
      </Select>
    </Box>
  );
  return { handle, view, height, position: list.position };
}
