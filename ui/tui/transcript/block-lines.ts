import { renderDisplay } from '../../text/display.ts';
import { renderMarkdown } from '../../text/markdown.ts';
import { sanitize } from '../../text/sanitize.ts';
import { truncate, widthOf } from '../../text/width.ts';
import { hang, wrapVerbatim } from '../../text/wrap.ts';
import type { Block, BlockOf, Look } from './blocks.ts';
import { callLines } from './call-lines.ts';
import { closingLines } from './closing-lines.ts';
import { inset } from './fold.ts';
import { promptLines } from './prompt-lines.ts';
import { shellLines } from './shell-lines.ts';

/** How much of either end of some reasoning is searched for the line that stands for it. */
const GIST_CHARACTERS = 1000;

/** Folded, it takes one line: its latest sentence while it streams, and its first after that. */
function reasoning({ text, streaming }: BlockOf<'answer' | 'reasoning'>, look: Look): string[] {
  const { theme, width, expanded, expandKey } = look;
  const dim = (line: string): string => theme.faint(theme.italic(line));
  const part = expanded ? text : streaming ? text.slice(-GIST_CHARACTERS) : text.slice(0, GIST_CHARACTERS);
  const clean = sanitize(part).replaceAll('**', '').trim();
  if (!clean) return [];
  const lead = theme.faint('∴ ');
  if (expanded) return hang(wrapVerbatim(dim(clean), width - 2, theme, true), lead);
  const gist = (streaming ? clean.split(/\n|(?<=[.?!]) /).at(-1) : clean.split('\n')[0]) ?? '';
  const hint = expandKey && (gist !== clean || widthOf(gist) > width - 2) ? ` · ${expandKey}` : '';
  return [lead + dim(truncate(gist, width - 2 - widthOf(hint))) + theme.faint(hint)];
}

function notice({ text, level }: BlockOf<'notice'>, { theme, width }: Look): string[] {
  const ink = level === 'info' ? theme.muted : theme[level];
  const glyph = { info: '·', warning: '!', error: '✗' }[level];
  return hang(wrapVerbatim(ink(sanitize(text).trim()), width - 2, theme, true), `${ink(glyph)} `);
}

function shown({ command, display }: BlockOf<'shown'>, look: Look): string[] {
  const draw = ({ width, theme }: Look): string[] => renderDisplay(display, width, theme, { sideBySide: true });
  return command ? [...promptLines({ text: command, attachments: [] }, look), ...inset(2, look, draw)] : draw(look);
}

export function blockLines(block: Block, look: Look): string[] {
  switch (block.kind) {
    case 'prompt':
      return promptLines(block, look);
    case 'answer':
      return renderMarkdown(block.text, look.width, look.theme);
    case 'reasoning':
      return reasoning(block, look);
    case 'calls':
      return callLines(block.calls, look);
    case 'shell':
      return shellLines(block, look);
    case 'notice':
      return notice(block, look);
    case 'shown':
      return shown(block, look);
    case 'closing':
      return closingLines(block, look);
  }
}

/** Calls of one line each stand close together, and everything else apart. */
export function needsGap(above: Block | undefined, block: Block, heightAbove: () => number): boolean {
  const follows = block.kind === 'calls' && (above?.kind === 'calls' || above?.kind === 'shell');
  return follows ? heightAbove() > 1 : above !== undefined;
}
