import type { FileDiff } from '../../protocol/display.ts';
import type { PinnedRemark, Place, Remark } from './api.ts';

/** A line that a remark can be about. */
export interface NumberedLine {
  line: number;
  text: string;
  at?: PinnedRemark['at'];
}

/** The lines that the hunks show of the old file, if `removed`, or else of the new. */
export function sideOf({ hunks }: FileDiff, removed: boolean | undefined): NumberedLine[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, hunk) => {
    let line = removed ? oldStart : newStart;
    return lines.flatMap((signed, index) =>
      signed.startsWith(removed ? '+' : '-') ? [] : { line: line++, text: signed.slice(1), at: { hunk, index } },
    );
  });
}

export function numbered(lines: readonly string[]): NumberedLine[] {
  return lines.map((text, index) => ({ line: index + 1, text }));
}

function quoteAt(lines: readonly NumberedLine[], index: number): NonNullable<Remark['quote']> {
  const own = lines[index];
  const beside = (step: number): string => {
    const other = lines[index + step];
    return own && other?.line === own.line + step ? other.text : '';
  };
  return [beside(-1), own?.text ?? '', beside(1)];
}

export function quoteOf(lines: readonly NumberedLine[], { line }: Pick<Place, 'line'>): Remark['quote'] {
  const index = lines.findIndex((one) => one.line === line);
  return index < 0 ? undefined : quoteAt(lines, index);
}

/** The remark's line, wherever it has moved. A line such as `}` counts only in its old place or beside a neighbour. */
export function locate({ quote, line }: Remark, lines: readonly NumberedLine[]): NumberedLine | undefined {
  if (!quote) return undefined;
  const matches = lines.flatMap((one, index) => {
    if (one.text !== quote[1]) return [];
    const [above, , below] = quoteAt(lines, index);
    const neighbours = Number(above !== '' && above === quote[0]) + Number(below !== '' && below === quote[2]);
    return { one, neighbours, distance: Math.abs(one.line - line) };
  });
  const [best] = matches.sort((a, b) => b.neighbours - a.neighbours || a.distance - b.distance);
  const distinct = matches.length === 1 && /\w{3}/.test(quote[1]);
  return best && (best.neighbours > 0 || best.distance === 0 || distinct) ? best.one : undefined;
}

export function pinned(remark: Remark, file: FileDiff): PinnedRemark {
  const found = locate(remark, sideOf(file, remark.removed));
  return found ? { ...remark, line: found.line, at: found.at } : remark;
}
