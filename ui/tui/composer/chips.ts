import type { ImagePart, TextRange } from '../../../src/index.ts';
import { pasteLabel } from '../../text/format.ts';

/** Something too large to show, which stands in the draft as one private-use character and so is edited as one. */
export type Chip = { label: string } & ({ kind: 'paste'; text: string } | { kind: 'image'; image: ImagePart });

const FIRST_MARK = 0x10e000;
const MARKS = /[\u{10e000}-\u{10fffd}]/gu;
const MARK_LENGTH = 2;
const MOST_LINES = 10;
const MOST_CHARACTERS = 1000;

export function markFor(position: number): string {
  return String.fromCodePoint(FIRST_MARK + position);
}

function chipFor(mark: string, chips: readonly Chip[]): Chip | undefined {
  return chips[(mark.codePointAt(0) ?? 0) - FIRST_MARK];
}

/** Undefined for a paste that is small enough to show as it is. */
export function pasteChip(text: string): Chip | undefined {
  const lines = text.trimEnd().split('\n').length;
  if (lines <= MOST_LINES && text.length <= MOST_CHARACTERS) return undefined;
  return { kind: 'paste', text, label: pasteLabel(text) };
}

export function imageChip(image: ImagePart, chips: readonly Chip[]): Chip {
  return { kind: 'image', image, label: `[Image ${chips.filter((chip) => chip.kind === 'image').length + 1}]` };
}

export function replaceChips(text: string, chips: readonly Chip[], by: (chip: Chip) => string): string {
  return text.replace(MARKS, (mark: string): string => {
    const chip = chipFor(mark, chips);
    return chip ? by(chip) : mark;
  });
}

/** The text as it is sent: pastes in full, and images by their labels. */
export function expandChips(text: string, chips: readonly Chip[]): string {
  return replaceChips(text, chips, (chip) => (chip.kind === 'paste' ? chip.text : chip.label));
}

/** Where the pastes are in the text as it is sent, which may have lost blank space at its ends. */
export function pastesIn(sent: string, draft: string, chips: readonly Chip[]): TextRange[] {
  const lost = Math.max(0, expandChips(draft, chips).indexOf(sent));
  return [...draft.matchAll(MARKS)].flatMap(({ index, 0: mark }): TextRange[] => {
    const chip = chipFor(mark, chips);
    const from = expandChips(draft.slice(0, index), chips).length - lost;
    return chip?.kind === 'paste' ? [[Math.max(0, from), Math.min(sent.length, from + chip.text.length)]] : [];
  });
}

/** Turns the labels in an expanded text back into image chips. */
export function restoreImages(text: string, chips: readonly Chip[]): string {
  return chips.reduce((all, chip, at) => (chip.kind === 'image' ? all.replace(chip.label, markFor(at)) : all), text);
}

export function imagesIn(text: string, chips: readonly Chip[]): ImagePart[] {
  return [...new Set(text.match(MARKS))].flatMap((mark) => {
    const chip = chipFor(mark, chips);
    return chip?.kind === 'image' ? [chip.image] : [];
  });
}

/** The paste chip that touches the cursor, and its place. */
export function pasteAt(
  text: string,
  cursor: number,
  chips: readonly Chip[],
): { from: number; to: number; text: string } | undefined {
  for (const from of [cursor - MARK_LENGTH, cursor]) {
    const chip = chipFor(text.slice(Math.max(0, from), from + MARK_LENGTH), chips);
    if (from >= 0 && chip?.kind === 'paste') return { from, to: from + MARK_LENGTH, text: chip.text };
  }
  return undefined;
}
