import type { InputEvent } from '../../terminal/input.ts';
import { sanitize } from '../../text/sanitize.ts';
import { graphemeEnd } from '../../text/width.ts';

interface Snapshot {
  text: string;
  /** An index into `text`. */
  cursor: number;
}

/** A text being edited. Every operation returns a new one. */
export interface Editor extends Snapshot {
  /** What a yank puts back. */
  killed: string;
  past: readonly Snapshot[];
  /** A run of typing or erasing is undone as one, and a run of kills is yanked as one. */
  run?: 'type' | 'erase' | 'kill';
  /** The column that a run of moves up and down aims for. */
  goal?: number;
}

type Position = (editor: Snapshot) => number;
type Operation = (editor: Editor) => Editor;

const UNDO_DEPTH = 200;
/** Private-use characters count, because a chip is one. */
const WORD = /[\p{L}\p{N}\p{Co}\p{Extended_Pictographic}_]/u;
const NOT_SPACE = /\S/;

export function createEditor(text: string = ''): Editor {
  return { text, cursor: text.length, killed: '', past: [] };
}

/** Outside text as the editor holds it: of the control characters, only tabs and line feeds stay. */
export function cleanText(text: string): string {
  return text.replace(/\r\n?/g, '\n').split('\t').map(sanitize).join('\t');
}

export function moveTo(editor: Editor, cursor: number): Editor {
  return { ...editor, cursor, run: undefined, goal: undefined };
}

/** Puts `text` in the place of `from`…`to`, and the cursor after it. */
export function replace(editor: Editor, from: number, to: number, text: string, run?: Editor['run']): Editor {
  if (from === to && !text) return editor;
  const continues = run !== undefined && run === editor.run;
  return {
    text: editor.text.slice(0, from) + text + editor.text.slice(to),
    cursor: from + text.length,
    killed: editor.killed,
    past: continues
      ? editor.past
      : [...editor.past.slice(1 - UNDO_DEPTH), { text: editor.text, cursor: editor.cursor }],
    run,
  };
}

export function insert(editor: Editor, text: string): Editor {
  return replace(editor, editor.cursor, editor.cursor, text);
}

export function setText(editor: Editor, text: string): Editor {
  return replace(editor, 0, editor.text.length, text);
}

function lineStart({ text, cursor }: Snapshot): number {
  return cursor === 0 ? 0 : text.lastIndexOf('\n', cursor - 1) + 1;
}

function lineEnd({ text, cursor }: Snapshot): number {
  const end = text.indexOf('\n', cursor);
  return end < 0 ? text.length : end;
}

/** The start of the grapheme that holds `index`. Scanning begins at ASCII, which never continues a grapheme. */
function graphemeStart(text: string, index: number): number {
  let start = index;
  while (start > 0 && text.charCodeAt(start) > 0x7f) start--;
  for (let end = graphemeEnd(text, start); end <= index; end = graphemeEnd(text, end)) start = end;
  return start;
}

function before({ text, cursor }: Snapshot): number {
  return cursor === 0 ? 0 : graphemeStart(text, cursor - 1);
}

function after({ text, cursor }: Snapshot): number {
  return cursor >= text.length ? cursor : graphemeEnd(text, graphemeStart(text, cursor));
}

/** Steps over what is not a word, and then over the word. */
function overWord(step: Position, word: RegExp): Position {
  return ({ text, cursor: start }: Snapshot): number => {
    let cursor = start;
    for (let inWord = false; ; ) {
      const next = step({ text, cursor });
      const isWord = word.test(text.slice(Math.min(cursor, next), Math.max(cursor, next)));
      if (next === cursor || (inWord && !isWord)) return cursor;
      inWord = isWord;
      cursor = next;
    }
  };
}

/** At the edge of a line, a kill takes the line break. */
function orStep(edge: Position, step: Position): Position {
  return (editor: Snapshot): number => (edge(editor) === editor.cursor ? step(editor) : edge(editor));
}

function move(position: Position): Operation {
  return (editor: Editor): Editor => moveTo(editor, position(editor));
}

function erase(position: Position): Operation {
  return (editor: Editor): Editor => {
    const target = position(editor);
    return replace(editor, Math.min(editor.cursor, target), Math.max(editor.cursor, target), '', 'erase');
  };
}

function kill(position: Position): Operation {
  return (editor: Editor): Editor => {
    const target = position(editor);
    if (target === editor.cursor) return editor;
    const [from, to] = [Math.min(editor.cursor, target), Math.max(editor.cursor, target)];
    const taken = editor.text.slice(from, to);
    const earlier = editor.run === 'kill' ? editor.killed : '';
    const killed = target < editor.cursor ? taken + earlier : earlier + taken;
    return { ...replace(editor, from, to, '', 'kill'), killed };
  };
}

function transpose(editor: Editor): Editor {
  const { text } = editor;
  const middle = editor.cursor === lineEnd(editor) ? before(editor) : editor.cursor;
  if (middle <= lineStart(editor)) return editor;
  const [from, to] = [before({ text, cursor: middle }), after({ text, cursor: middle })];
  return replace(editor, from, to, text.slice(middle, to) + text.slice(from, middle));
}

function undo(editor: Editor): Editor {
  const last = editor.past.at(-1);
  return last ? { ...last, killed: editor.killed, past: editor.past.slice(0, -1) } : editor;
}

function type(editor: Editor, text: string): Editor {
  const startsWord = NOT_SPACE.test(text) && /\s/.test(editor.text.charAt(editor.cursor - 1));
  return replace(startsWord ? moveTo(editor, editor.cursor) : editor, editor.cursor, editor.cursor, text, 'type');
}

const OPERATIONS: ReadonlyArray<[keys: string[], operation: Operation]> = [
  [['left', 'ctrl+b'], move(before)],
  [['right', 'ctrl+f'], move(after)],
  [['alt+b', 'alt+left', 'ctrl+left'], move(overWord(before, WORD))],
  [['alt+f', 'alt+right', 'ctrl+right'], move(overWord(after, WORD))],
  [['home', 'ctrl+a'], move(lineStart)],
  [['end', 'ctrl+e'], move(lineEnd)],
  [['backspace', 'shift+backspace', 'ctrl+h'], erase(before)],
  [['delete', 'ctrl+d'], erase(after)],
  [['ctrl+w'], kill(overWord(before, NOT_SPACE))],
  [['alt+backspace', 'ctrl+backspace'], kill(overWord(before, WORD))],
  [['alt+d', 'alt+delete', 'ctrl+delete'], kill(overWord(after, WORD))],
  [['ctrl+u'], kill(orStep(lineStart, before))],
  [['ctrl+k'], kill(orStep(lineEnd, after))],
  [['ctrl+y'], (editor: Editor): Editor => insert(editor, editor.killed)],
  [['ctrl+t'], transpose],
  // One chord, as different terminals report it.
  [['ctrl+_', 'ctrl+-', 'ctrl+/', 'ctrl+shift+-', 'ctrl+shift+_'], undo],
];

/** The editor after some typing, a paste or a readline key; undefined for any other event. */
export function edit(editor: Editor, event: InputEvent): Editor | undefined {
  if (event.type === 'text') return type(editor, cleanText(event.text));
  if (event.type === 'paste') return insert(editor, cleanText(event.text));
  if (event.type !== 'key') return undefined;
  return OPERATIONS.find(([keys]) => keys.includes(event.name))?.[1](editor);
}
