import { pasteLabel } from '../../text/format.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import { pad } from '../../text/width.ts';
import { wrap, wrapVerbatim } from '../../text/wrap.ts';
import type { BlockOf, Look } from './blocks.ts';
import { foldHint } from './fold.ts';

type Prompt = Pick<BlockOf<'prompt'>, 'text' | 'attachments' | 'pastes'>;

/** The rows kept at each end of a long prompt. What it asks for is usually at one of them. */
const [FIRST_ROWS, LAST_ROWS] = [8, 4];

function withChips({ text, pastes = [] }: Prompt, { theme, expanded }: Look): string {
  let [shown, taken] = ['', 0];
  for (const [from, to] of expanded ? [] : pastes) {
    shown += sanitize(text.slice(taken, from)) + theme.accent(pasteLabel(text.slice(from, to)));
    taken = to;
  }
  return (shown + sanitize(text.slice(taken))).trim();
}

/** What the user said, on a band across the screen. */
export function promptLines(prompt: Prompt, look: Look): string[] {
  const { theme, width, expanded } = look;
  const all = wrapVerbatim(theme.bold(withChips(prompt, look)), width - 2, theme, true);
  const hidden = expanded ? 0 : all.length - FIRST_ROWS - LAST_ROWS;
  const lines = hidden > 1 ? all.toSpliced(FIRST_ROWS, hidden, foldHint(hidden, 'more', look)) : all;
  const { attachments } = prompt;
  const names = attachments.length > 0 ? wrap(theme.muted(`+ ${sanitizeLine(attachments.join(', '))}`), width - 2) : [];
  return [...lines, ...names].map((line) => {
    const row = `${theme.accent('▌')} ${line}`;
    return theme.painted && theme.depth > 4 ? theme.band(pad(row, width)) : row.trimEnd();
  });
}
