import type { Tokens } from 'marked';
import { COLUMN_GAP, fitWidths, layOutRow, naturalWidths } from '../columns.ts';
import type { Theme } from '../theme.ts';
import { hang, wrap } from '../wrap.ts';
import { renderInline } from './inline.ts';

const NARROWEST_COLUMN = 10;

/** How a table's columns share the screen. With no `widths` they cannot, and each row is a list of fields. */
export interface TableShape {
  widths: number[] | undefined;
}

function cellsOf(row: Tokens.TableCell[], theme: Theme): string[] {
  return row.map((cell) => renderInline(cell.text, theme));
}

export function shapeOf(table: Tokens.Table, width: number, theme: Theme): TableShape {
  const natural = naturalWidths([table.header, ...table.rows].map((row) => cellsOf(row, theme)));
  return { widths: fitWidths(natural, width, NARROWEST_COLUMN) };
}

function fields(header: string[], row: string[], width: number, theme: Theme): string[] {
  return row.flatMap((cell, column) =>
    hang(wrap(`${theme.muted(`${header[column] ?? ''}:`)} ${cell}`, width - 2), '', '  '),
  );
}

/** Given the shape of rows already drawn, it continues them and leaves the header out. */
export function renderTable(table: Tokens.Table, width: number, theme: Theme, continued?: TableShape): string[] {
  const { widths } = continued ?? shapeOf(table, width, theme);
  const header = cellsOf(table.header, theme);
  const cells = table.rows.map((row) => cellsOf(row, theme));
  if (!widths) {
    if (cells.length === 0 && !continued) return wrap(theme.bold(header.join(' · ')), width);
    return cells.flatMap((row) => ['', ...fields(header, row, width, theme)]).slice(continued ? 0 : 1);
  }
  const rows = cells.map((row) => layOutRow(row, widths, table.align));
  if (continued) return rows.flat();
  const airy = rows.some((lines) => lines.length > 1);
  return [
    ...layOutRow(header.map(theme.bold), widths, table.align),
    theme.border(widths.map((size) => '─'.repeat(size)).join(COLUMN_GAP)),
    ...rows.flatMap((lines, index) => (airy && index > 0 ? ['', ...lines] : lines)),
  ];
}
