import { decodeText, type RawLines, rawLinesFor } from '../../platform/fs/encoding.ts';
import { type LineEdit, lineEdits } from './line-edits.ts';

const CONTEXT_LINES = 3;
/** UTF-8's, UTF-16LE's and UTF-16BE's, as `RawLines` spells them. */
const BYTE_ORDER_MARKS = ['\xef\xbb\xbf', '\ufeff', '\ufffe'];

/** Edits that are near enough to share their context, which the bounds include. */
export interface Region extends LineEdit {
  edits: LineEdit[];
}

/** A text's lines as people read them, without their endings. */
export function textLines(bytes: Buffer): string[] {
  const lines = (decodeText(bytes)?.text ?? '').split(/\r?\n/);
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function regionsOf(edits: readonly LineEdit[], oldLength: number): Region[] {
  const regions: Region[] = [];
  for (const edit of edits) {
    const above = Math.min(CONTEXT_LINES, edit.oldFrom);
    const below = Math.min(CONTEXT_LINES, oldLength - edit.oldTo);
    const end = { oldTo: edit.oldTo + below, newTo: edit.newTo + below };
    const last = regions.at(-1);
    if (last && edit.oldFrom - above <= last.oldTo) Object.assign(last, end).edits.push(edit);
    else regions.push({ oldFrom: edit.oldFrom - above, newFrom: edit.newFrom - above, ...end, edits: [edit] });
  }
  return regions;
}

/** Two versions of a text, compared line by line without decoding them, so that putting lines back loses no byte. */
export class Comparison {
  readonly regions: Region[];
  /** Undecoded, each with its own ending. */
  readonly before: string[];
  readonly after: string[];
  private readonly raw: RawLines;
  private readonly mark: string;

  /** Undefined unless both are text, with lines that can be mixed. */
  static of(before: Buffer, after: Buffer): Comparison | undefined {
    const raw = rawLinesFor([before, after].filter((bytes) => bytes.length > 0));
    return raw && decodeText(before) && decodeText(after) ? new Comparison(raw, before, after) : undefined;
  }

  private constructor(raw: RawLines, before: Buffer, after: Buffer) {
    const sides = [raw.split(before), raw.split(after)];
    // A mark that both have belongs to the file, and not to whichever line is first.
    const mark = BYTE_ORDER_MARKS.find((one) => sides.every(([first]) => first?.startsWith(one))) ?? '';
    const unmarked = (lines: string[] = []): string[] =>
      mark ? lines.with(0, lines[0]?.slice(mark.length) ?? '').filter(Boolean) : lines;
    this.raw = raw;
    this.mark = mark;
    this.before = unmarked(sides[0]);
    this.after = unmarked(sides[1]);
    this.regions = regionsOf(lineEdits(this.before, this.after), this.before.length);
  }

  /** The later version, with one region as it was. */
  without({ oldFrom, oldTo, newFrom, newTo }: Region): Buffer {
    const { before, after } = this;
    return this.raw.join([this.mark].concat(after.slice(0, newFrom), before.slice(oldFrom, oldTo), after.slice(newTo)));
  }
}
