export interface PageOptions {
  /** The first line, from 1. */
  offset: number;
  limit: number;
  maxBytes: number;
}

export interface Page {
  lines: string[];
  /** Whether the text goes on after these lines. */
  more: boolean;
  /** How many lines were passed, those before the page included. */
  reached: number;
}

const MAX_LINE_LENGTH = 2000;
/** Room for a line's number, a tab and a newline. */
const LINE_OVERHEAD = 10;
/** The end of a line is not sought further than this, once the page has begun. */
const MAX_SOUGHT_LENGTH = 4 * 1024 * 1024;

/** Takes one page of lines from a text, and no more chunks of it than that needs. */
export async function takePage(chunks: Iterable<string> | AsyncIterable<string>, options: PageOptions): Promise<Page> {
  const { offset, limit, maxBytes } = options;
  const lines: string[] = [];
  let reached = 0;
  let bytes = 0;
  let start = '';
  let length = 0;
  const page = (more: boolean): Page => ({ lines, more, reached });
  const endLine = (): boolean => {
    if (reached + 1 >= offset) {
      const line = length > MAX_LINE_LENGTH ? cut(start) : start.replace(/\r$/, '');
      bytes += Buffer.byteLength(line) + LINE_OVERHEAD;
      if (lines.length >= limit || (bytes > maxBytes && lines.length > 0)) return false;
      lines.push(line);
    }
    reached += 1;
    start = '';
    length = 0;
    return true;
  };

  for await (const chunk of chunks) {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf('\n', from);
      const to = newline < 0 ? chunk.length : newline;
      if (length < MAX_LINE_LENGTH) start += chunk.slice(from, Math.min(to, from + MAX_LINE_LENGTH - length));
      length += to - from;
      from = to + 1;
      if (newline >= 0 && !endLine()) return page(true);
    }
    if (reached + 1 >= offset && length > MAX_SOUGHT_LENGTH) {
      endLine();
      return page(true);
    }
  }
  return page(length > 0 && !endLine());
}

/** A last line counts even with no newline after it. */
export async function countLines(chunks: Iterable<string> | AsyncIterable<string>): Promise<number> {
  let newlines = 0;
  let open = false;
  for await (const chunk of chunks) {
    for (let at = chunk.indexOf('\n'); at >= 0; at = chunk.indexOf('\n', at + 1)) newlines += 1;
    if (chunk) open = !chunk.endsWith('\n');
  }
  return newlines + Number(open);
}

function cut(line: string): string {
  return `${line.toWellFormed()}… [line cut at ${MAX_LINE_LENGTH} characters]`;
}
