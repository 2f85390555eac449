import { cleanOutput } from '../../text/display.ts';
import { plural } from '../../text/format.ts';
import { truncate } from '../../text/width.ts';
import { hang, wrapVerbatim } from '../../text/wrap.ts';
import type { Look } from './blocks.ts';

/** More than this of one folded line could never be seen. */
const FOLDED_LINE_CHARACTERS = 2000;

/** Draws in the room that a margin leaves, and indents the result. */
export function inset(margin: number, look: Look, draw: (inner: Look) => string[]): string[] {
  return hang(draw({ ...look, width: look.width - margin }), ' '.repeat(margin));
}

export function foldHint(hidden: number, where: 'earlier' | 'more', { theme, expanded, expandKey }: Look): string {
  return theme.faint(`… ${plural(hidden, `${where} line`)}${expandKey && !expanded ? ` · ${expandKey}` : ''}`);
}

/** The first lines. A single line is never hidden, since the hint would take its place. */
export function foldHead(lines: string[], keep: number, look: Look): string[] {
  if (look.expanded || lines.length <= keep + 1) return lines;
  return [...lines.slice(0, keep), foldHint(lines.length - keep, 'more', look)];
}

/** The last lines of a command's output. `lost` lines came before the text, and are only counted. */
export function foldOutput(text: string, keep: number, look: Look, lost = 0): string[] {
  const lines = text
    .trimEnd()
    .replace(/^\s*\n/, '')
    .split('\n');
  const hidden = look.expanded || lines.length <= keep + 1 ? 0 : lines.length - keep;
  const kept = lines.slice(hidden).map((line) => (look.expanded ? line : line.slice(-FOLDED_LINE_CHARACTERS)));
  const clean = cleanOutput(kept.join('\n'), look.theme);
  const rows = clean ? wrapVerbatim(look.theme.muted(clean), look.width, look.theme) : [];
  const cut = look.expanded ? 0 : Math.max(0, rows.length - 2 * keep);
  const earlier = lost + hidden + cut;
  return [...(earlier > 0 ? [truncate(foldHint(earlier, 'earlier', look), look.width)] : []), ...rows.slice(cut)];
}
