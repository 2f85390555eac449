import type { Display, Todo } from '../../src/index.ts';
import { COLUMN_GAP, fitWidths, layOutRow, naturalWidths, totalWidth } from './columns.ts';
import { type DiffOptions, renderDiff } from './diff.ts';
import { highlight } from './highlight.ts';
import { renderMarkdown } from './markdown.ts';
import { reveal, sanitize, sanitizeOutput } from './sanitize.ts';
import type { Theme } from './theme.ts';
import { hang, hardWrap, wrap } from './wrap.ts';

const NARROWEST_LAST_COLUMN = 24;
const NARROWEST_COLUMN = 14;

function todo(text: string, status: Todo['status'], width: number, theme: Theme): string[] {
  if (status === 'completed') return hang(wrap(theme.muted(text), width - 2), `${theme.success('✓')} `);
  if (status === 'in_progress') return hang(wrap(theme.bold(text), width - 2), `${theme.accent('◐')} `);
  return hang(wrap(text, width - 2), `${theme.muted('○')} `);
}

/** Colours a mark or a bar. In colour a bar is drawn as a line, since blocks would touch those of the next row. */
function tableCell(text: string, theme: Theme): string {
  if (text === '✓') return theme.success(text);
  if (text === '✗') return theme.error(text);
  if (text === '+') return theme.accent(text);
  if (theme.depth === 0) return text;
  return text
    .replace(/[█-▏]+/g, (bar) => theme.accent(bar.replace(/[█-▊]/g, '━').replace(/[▋-▏]/g, '╸')))
    .replace(/░+/g, (track) => theme.border('─'.repeat(track.length)));
}

/** The last column wraps. When that is not enough the widest do, and at last each row is a paragraph. */
function table(rows: string[][], width: number): string[] {
  const natural = naturalWidths(rows);
  const leading = natural.slice(0, -1);
  const left = width - totalWidth([...leading, 0]);
  const widths =
    left >= NARROWEST_LAST_COLUMN
      ? [...leading, Math.min(left, natural.at(-1) ?? 1)]
      : fitWidths(natural, width, NARROWEST_COLUMN);
  return rows.flatMap((row) =>
    widths ? layOutRow(row, widths) : hang(wrap(row.filter(Boolean).join(COLUMN_GAP), width - 2), '', '  '),
  );
}

/** A command's output, safe to draw, in its own colours if the theme has any. */
export function cleanOutput(text: string, theme: Theme): string {
  return theme.depth > 0 ? sanitizeOutput(text.trimEnd()) : sanitize(text).trimEnd();
}

/** `width` may be Infinity, for a pipe. */
export function renderDisplay(display: Display, width: number, theme: Theme, options: DiffOptions = {}): string[] {
  const clean = options.reveal ? reveal : sanitize;
  switch (display.kind) {
    case 'diff':
      return renderDiff(display.files, width, theme, options);
    case 'command':
      return hardWrap(highlight(clean(display.command).split('\n'), 'bash', theme).join('\n'), width);
    case 'output': {
      const text = options.reveal ? reveal(display.text) : cleanOutput(display.text, theme);
      const status = display.exitCode ? [theme.error(`exit ${display.exitCode}`)] : [];
      return [...(text ? hardWrap(text, width) : []), ...status];
    }
    case 'markdown':
      return renderMarkdown(clean(display.text), width, theme);
    case 'todos':
      return display.items.flatMap(({ text, status }) => todo(clean(text), status, width, theme));
    case 'table': {
      const rows = display.rows.map((row) => row.map((cell) => tableCell(clean(cell), theme)));
      return table(display.header ? [display.header.map((cell) => theme.muted(clean(cell))), ...rows] : rows, width);
    }
  }
}
