import { createStore, type StoreApi } from 'zustand/vanilla';
import type { ImagePart, TextRange } from '../../../src/index.ts';
import { cleanText, createEditor, type Editor, insert, moveTo, setText } from '../input/editor.ts';
import { type Chip, expandChips, imageChip, imagesIn, markFor, pastesIn } from './chips.ts';

export interface Submission {
  /** As typed, with pastes in full. It may start with `/` or `!`. */
  text: string;
  images: ImagePart[];
  /** The parts of the text that were chips. */
  pastes?: TextRange[];
}

export interface DraftState {
  editor: Editor;
  chips: readonly Chip[];
  isEmpty(): boolean;
  /** Undo brings the text back. */
  clear(): void;
  /** Puts a message in the draft, above anything that is already there. */
  put(text: string, images?: readonly ImagePart[]): void;
  /** The same, for another draft. */
  merge(other: Pick<DraftState, 'editor' | 'chips'>): void;
  addChip(chip: Chip): void;
  /** Empties the draft and returns what it held. */
  take(): Submission;
}

export type Draft = StoreApi<DraftState>;

/** What the user has typed and not sent. It lives outside the composer, so that it outlasts a dialog. */
export function createDraft(): Draft {
  return createStore<DraftState>((set, get) => ({
    editor: createEditor(),
    chips: [],
    isEmpty: (): boolean => get().editor.text === '',
    clear: (): void => set({ editor: setText(get().editor, '') }),
    put(text: string, images: readonly ImagePart[] = []): void {
      const { editor } = get();
      const chips = [...get().chips];
      let added = cleanText(text);
      for (const [at, image] of images.entries()) {
        const mark = markFor(chips.length);
        const label = /\[Image \d+\]/;
        added = label.test(added) ? added.replace(label, mark) : `${added}${at === 0 && added ? ' ' : ''}${mark}`;
        chips.push(imageChip(image, chips));
      }
      const next = insert(moveTo(editor, 0), editor.text && added ? `${added}\n` : added);
      set({ chips, editor: moveTo(next, next.text.length) });
    },
    merge: ({ editor: { text }, chips }): void => get().put(expandChips(text, chips), imagesIn(text, chips)),
    addChip(chip: Chip): void {
      const { editor, chips } = get();
      set({ editor: insert(editor, markFor(chips.length)), chips: [...chips, chip] });
    },
    take(): Submission {
      const { editor, chips } = get();
      set({ editor: { ...createEditor(), killed: expandChips(editor.killed, chips) }, chips: [] });
      const text = expandChips(editor.text, chips)
        .replace(/^\s*\n/, '')
        .trimEnd();
      const pastes = pastesIn(text, editor.text, chips);
      return { text, images: imagesIn(editor.text, chips), ...(pastes.length > 0 && { pastes }) };
    },
  }));
}
