import { formatDuration } from '../../text/format.ts';
import { renderMarkdown } from '../../text/markdown.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, truncate, widthOf } from '../../text/width.ts';
import { hang, wrapVerbatim } from '../../text/wrap.ts';
import type { LiveOutput, Look } from './blocks.ts';

/** How far what is under a headline is indented. */
export const BODY_MARGIN = 4;
const LABEL_COLUMNS = 7;
const FOLDED_SUBJECT = 3;

/** The first line of a call or a shell command. */
export interface Headline {
  glyph: string;
  label: string;
  subject: string;
  markdown?: boolean;
  /** The subject names these files, and links to them. */
  paths?: string[];
  /** Empty ones are left out. */
  remarks: string[];
}

export function headline({ glyph, label, subject, markdown, paths, remarks }: Headline, look: Look): string[] {
  const { theme, width, expanded } = look;
  const lead = `${glyph} ${pad(theme.bold(truncate(label, width >> 1)), LABEL_COLUMNS)} `;
  const room = width - widthOf(lead);
  const clean = paths ? paths.map((path) => theme.link(sanitizeLine(path), path)).join(', ') : sanitize(subject).trim();
  const lines = markdown ? renderMarkdown(clean, room, theme) : clean ? wrapVerbatim(clean, room, theme, true) : [];
  const kept = expanded ? lines : lines.slice(0, FOLDED_SUBJECT);
  const last = `${kept.pop() ?? ''}${kept.length + 1 < lines.length ? ' …' : ''}`;
  const tail = remarks.filter(Boolean).join(theme.faint(' · '));
  const ending = [truncate(last, room), tail].filter(Boolean);
  const together = ending.join('  ');
  return hang([...kept, ...(widthOf(together) <= room ? [together] : ending)], lead);
}

/** In whole seconds, and nothing during the first. */
export function timeRunning({ since }: LiveOutput, { theme, now }: Look): string {
  const ms = Math.floor((now - (since ?? now)) / 1000) * 1000;
  return theme.faint(ms ? formatDuration(ms) : '');
}

/** A bad exit, and the time taken unless that was next to none. */
export function outputRemarks(exitCode: number | undefined, ms: number, theme: Theme): string[] {
  return [theme.error(exitCode ? `exit ${exitCode}` : ''), theme.faint(ms >= 100 ? formatDuration(ms) : '')];
}
