import { useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { graphemes, sliceColumns, truncate, widthOf } from '../../text/width.ts';
import { CARET } from './lines.tsx';
import { useScreen } from '../hooks/screen.ts';
import { cleanText, createEditor, edit, setText } from '../composer/editor.ts';

export interface Field {
  text: string;
  set(text: string): void;
  /** True when the event was typing, a paste or an editing key. */
  handle(event: InputEvent): boolean;
  /** One line with the caret in it, scrolled sideways to keep the caret in view. */
  draw(width: number, placeholder?: string): string;
}

function oneLine(text: string): string {
  return cleanText(text)
    .replace(/^\n+|\n+$/g, '')
    .replace(/[\n\t]+/g, ' ');
}

/** A one-line text field with the composer's keys. A masked one draws only dots. */
export function useField(initial: string = '', { masked = false }: { masked?: boolean } = {}): Field {
  const { theme } = useScreen();
  const [editor, setEditor] = useState(() => createEditor(oneLine(initial)));
  const show = (text: string): string => (masked ? '•'.repeat(graphemes(text).length) : text);
  return {
    text: editor.text,
    set: (text: string): void => setEditor(setText(editor, oneLine(text))),
    handle(event: InputEvent): boolean {
      const next = edit(editor, event.type === 'paste' ? { ...event, text: oneLine(event.text) } : event);
      if (next) setEditor(next);
      return next !== undefined;
    },
    draw(width: number, placeholder: string = ''): string {
      if (!editor.text) return CARET + theme.faint(truncate(placeholder, width));
      const head = show(editor.text.slice(0, editor.cursor));
      const hidden = widthOf(head) - (width - 1);
      const left = hidden > 0 ? `…${sliceColumns(head, hidden + 1)}` : head;
      return left + CARET + truncate(show(editor.text.slice(editor.cursor)), width - widthOf(left));
    },
  };
}
