import { type ReactNode, useMemo, useRef } from 'react';
import { useStore } from 'zustand';
import type { ImagePart } from '../../../src/index.ts';
import { messageOf } from '../../../src/index.ts';
import type { InputEvent } from '../../terminal/input.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import { CARET, Lines } from '../components/lines.tsx';
import { keyOf, stepOf, useInputEvents } from '../hooks/input.ts';
import { useScreen } from '../hooks/screen.ts';
import { keepInView } from '../hooks/scroll.ts';
import { cleanText, type Editor, edit, insert, replace, setText } from '../input/editor.ts';
import { type Chip, expandChips, imageChip, pasteAt, pasteChip, replaceChips, restoreImages } from './chips.ts';
import type { Draft, Submission } from './draft.ts';
import { droppedImages } from './dropped-images.ts';
import { type History, useHistorySearch, useRecall } from './history.tsx';
import { drawRow, type Glyph, layOut, moveByRow, plainGlyph, rowOf } from './layout.ts';
import { useMenu } from './menu.tsx';
import type { MenuCommand } from './suggestions.ts';

/** What the composer asks of the rest of the app. */
export interface ComposerServices {
  draft: Draft;
  history: History;
  /** The workspace's files, by relative path. Called when a mention begins; `onFile` gets each as it is found. */
  listFiles(onFile: (file: string) => void): Promise<readonly string[]>;
  /** The image on the clipboard, if there is one. */
  readImage(): Promise<ImagePart | undefined>;
  /** The draft is empty by the time this is called. Saving the text to the history is up to the caller. */
  onSubmit(submission: Submission): void;
  /** As `onSubmit`, for a draft that is to wait until the turn has ended. */
  onQueue?(submission: Submission): void;
  /** Up on an empty draft. Returns true if there was queued steering, which the caller then puts in the draft. */
  onRetract?(): boolean;
  onHelp(): void;
  /** Something to tell the user briefly, such as that the clipboard has no image. */
  onNotice(text: string): void;
}

export interface ComposerProps extends ComposerServices {
  /** The most rows that the text and a menu may take together. */
  maxHeight: number;
  /** False while something else has the keys: no caret is shown and no key is taken. */
  active?: boolean;
  /** Plan mode recolours the prompt. */
  planning?: boolean;
  /** Whether a turn is running, so that the draft can steer it or be queued. */
  steering?: boolean;
  placeholder?: string;
  commands: readonly MenuCommand[];
}

const MENU_ROWS = 8;
/** The prompt on the left and a margin on the right. */
const MARGINS = 4;

function glyphFor(chips: readonly Chip[], theme: Theme): Glyph {
  return (grapheme: string): string =>
    grapheme.length === 1 ? plainGlyph(grapheme) : replaceChips(grapheme, chips, (chip) => theme.accent(chip.label));
}

/** Where the user writes. It takes the keys that it knows and leaves the others, such as an idle Esc, to its parent. */
export function Composer(props: ComposerProps): ReactNode {
  const { draft, maxHeight, active = true, history } = props;
  const { theme, keymap, columns, editExternally } = useScreen();
  const { editor, chips } = useStore(draft);
  const width = columns - MARGINS;
  const glyph = useMemo(() => glyphFor(chips, theme), [chips, theme]);
  const rows = useMemo(() => layOut(editor.text, width, glyph), [editor.text, width, glyph]);
  const menuHeight = Math.max(1, Math.min(MENU_ROWS, maxHeight - Math.min(rows.length, 2)));
  const onEdit = (next: Editor | undefined): void => next && draft.setState({ editor: next });
  const recall = useRecall(editor, history);
  const search = useHistorySearch(history, menuHeight, (text) => onEdit(setText(editor, text)));
  const enabled = active && !recall.browsing && maxHeight > 1;
  const menu = useMenu({ ...props, editor, enabled, height: menuHeight, onEdit, onSend: send });
  const paste = pasteAt(editor.text, editor.cursor, chips);
  const top = useRef(0);

  function send(to: ComposerServices['onSubmit'] = props.onSubmit): void {
    if (!/^\s*!?\s*$/.test(draft.getState().editor.text)) to(draft.getState().take());
  }

  function moveVertically(step: -1 | 1): void {
    if (step < 0 && !editor.text && props.onRetract?.()) return;
    const moved = recall.browsing ? undefined : moveByRow(editor, rows, step, glyph);
    onEdit(moved ?? recall.step(step < 0 ? 1 : -1));
  }

  async function editOutside(): Promise<void> {
    const before = expandChips(editor.text, chips);
    const after = cleanText(await editExternally(before));
    if (after !== before) onEdit(setText(draft.getState().editor, restoreImages(after, chips)));
  }

  async function attachImage(): Promise<void> {
    const image = await props.readImage();
    if (image) draft.getState().addChip(imageChip(image, draft.getState().chips));
    else props.onNotice('The clipboard has no image. Attach a file with @path.');
  }

  function handleAction(event: InputEvent): boolean {
    const report = (error: unknown): void => props.onNotice(messageOf(error));
    const escaped = keyOf(event) === 'enter' && editor.text[editor.cursor - 1] === '\\';
    if (escaped) onEdit(replace(editor, editor.cursor - 1, editor.cursor, '\n'));
    else if (keymap.is(event, 'newline')) onEdit(insert(editor, '\n'));
    else if (keymap.is(event, 'send')) send();
    else if (keymap.is(event, 'editor')) editOutside().catch(report);
    else if (keymap.is(event, 'pasteImage')) attachImage().catch(report);
    else if (keymap.is(event, 'help') && (!editor.text || event.type === 'key')) props.onHelp();
    else if (keyOf(event) === 'tab' && paste) onEdit(replace(editor, paste.from, paste.to, paste.text));
    else if (keymap.is(event, 'queue') && props.steering && editor.text) send(props.onQueue);
    else return false;
    return true;
  }

  function handleEditing(event: InputEvent): boolean {
    // A key that is bound to one of the app's actions is no longer an editing key, unless that needs an empty draft.
    const bound = event.type === 'key' && keymap.bindings().some(({ action }) => keymap.is(event, action));
    if (bound && !(editor.text && (keymap.is(event, 'background') || keymap.is(event, 'find')))) return false;
    if (keyOf(event) === 'ctrl+d' && !editor.text) return false;
    const step = stepOf(event);
    const chip = event.type === 'paste' ? pasteChip(cleanText(event.text)) : undefined;
    const dropped = event.type === 'paste' && !/^[!/]/.test(editor.text) ? droppedImages(event.text) : undefined;
    if (dropped?.missing) props.onNotice(`Not attached, since this machine has no ${dropped.missing}`);
    if (step) moveVertically(step);
    else if (dropped && !dropped.missing)
      onEdit(insert(editor, (/\S$/.test(editor.text.slice(0, editor.cursor)) ? ' ' : '') + dropped.mentions));
    else if (chip) draft.getState().addChip(chip);
    else {
      const next = edit(editor, event);
      onEdit(next);
      return next !== undefined;
    }
    return true;
  }

  useInputEvents(
    (event) =>
      search.handle(event) || (!search.view && (menu.handle(event) || handleAction(event) || handleEditing(event))),
    { active },
  );

  if (active && search.view) return search.view;
  const height = Math.max(1, maxHeight - menu.height);
  const caretRow = rowOf(rows, editor.cursor);
  top.current = keepInView(top.current, caretRow, rows.length, height);
  const isShell = editor.text.startsWith('!');
  const tint = !active ? theme.faint : isShell ? theme.warning : props.planning ? theme.plan : theme.accent;
  const queueKey = props.steering && editor.text && menu.height === 0 && keymap.label('queue');
  const usual = queueKey ? `${keymap.label('send')} steers · ${queueKey} queues` : (menu.position ?? '');
  const hint = paste ? 'tab to expand' : isShell ? 'shell command: the model sees its output' : usual;
  const lines = rows.slice(top.current, top.current + height).map((row, offset) => {
    const at = top.current + offset;
    const hasCaret = active && at === caretRow;
    const more = offset === 0 && at > 0 ? '↑' : offset === height - 1 && at < rows.length - 1 ? '↓' : ' ';
    const prompt = at === 0 ? theme.bold(tint('›')) : theme.faint(more);
    const text = editor.text
      ? drawRow(editor.text, row, glyph, hasCaret ? editor.cursor : undefined)
      : (hasCaret ? CARET : '') + theme.faint(truncate(props.placeholder ?? '', width));
    const room = width - widthOf(hint);
    return ` ${prompt} ${hasCaret && hint && widthOf(text) + 2 <= room ? pad(text, room) + theme.faint(hint) : text}`;
  });
  return (
    <>
      {menu.view}
      <Lines lines={lines} />
    </>
  );
}
