import { Box } from 'ink';
import TextInput from 'ink-text-input';
import { type ReactNode, useContext, useState } from 'react';
import type { InputEvent } from '../../terminal/input.ts';
import { InkInputContext } from '../hooks/input.ts';
import { cleanText, createEditor, type Editor, edit, setText } from '../input/editor.ts';
import { Label, LONGEST_LABEL } from './label.tsx';
import { Caret } from './lines.tsx';

export interface Field {
  text: string;
  /** An index into `text`. */
  cursor: number;
  /** Counts the edits that the text input did not make itself. */
  revision: number;
  set(text: string): void;
  /** True when the event was typing, a paste or an editing key. Text arrives only while the field has the focus. */
  handle(event: InputEvent): boolean;
  /** For `TextField`: its text input has taken this in. */
  insert(text: string): void;
}

function oneLine(text: string): string {
  return cleanText(text)
    .replace(/^\n+|\n+$/g, '')
    .replace(/[\n\t]+/g, ' ');
}

/**
 * The state of a `TextField`. Text goes to ink-text-input, through Ink. Editing keys go to the composer's editor,
 * because the text input would insert them as letters, and moves by UTF-16 unit.
 */
export function useField(): Field {
  const sendToInk = useContext(InkInputContext);
  const [{ editor, revision }, setState] = useState(() => ({ editor: createEditor(), revision: 0 }));
  const revise = (next: Editor): void => setState({ editor: next, revision: revision + 1 });
  return {
    text: editor.text,
    cursor: editor.cursor,
    revision,
    set: (text: string): void => revise(setText(editor, oneLine(text))),
    handle(event: InputEvent): boolean {
      if (event.type === 'text' || event.type === 'paste') {
        sendToInk(oneLine(event.text));
        return true;
      }
      const next = edit(editor, event);
      if (next) revise(next);
      return next !== undefined;
    },
    insert(text: string): void {
      // A paste is undone on its own, and typing a word at a time.
      setState({ editor: edit(editor, { type: [...text].length > 1 ? 'paste' : 'text', text }) ?? editor, revision });
    },
  };
}

export interface TextFieldProps {
  field: Field;
  label?: ReactNode;
  placeholder?: string;
  /** Draws only dots. */
  masked?: boolean;
  /** At most one field on the screen may have it. */
  focus?: boolean;
}

const MASK = '•';

/**
 * A one-line field, which scrolls sideways to keep the real cursor in view. The text input holds what is before the
 * cursor, so it only ever appends; a new `key` moves its own cursor back to that end after any other edit.
 */
export function TextField({ field, label, placeholder, masked, focus = true }: TextFieldProps): ReactNode {
  const { text, cursor } = field;
  const before = text.slice(Math.max(0, cursor - LONGEST_LABEL), cursor);
  const after = text.slice(cursor);
  return (
    <Box height={1} flexShrink={0} overflowY="hidden">
      {label && (
        <Box marginRight={1} flexShrink={0}>
          {label}
        </Box>
      )}
      <Label cut="start">
        <TextInput
          key={field.revision}
          value={before}
          mask={masked ? MASK : undefined}
          focus={focus}
          showCursor={false}
          onChange={(value) => field.insert(value.slice(before.length))}
        />
      </Label>
      {focus && <Caret />}
      <Box flexGrow={1} flexBasis={1} flexShrink={0}>
        {text ? (
          <Label>{masked ? MASK.repeat(after.length) : after}</Label>
        ) : (
          <Label color="faint">{placeholder}</Label>
        )}
      </Box>
    </Box>
  );
}
