const MOST_LINES_UP = 500;
const MAX_LINE = 300;

const MODIFIERS = String.raw`^\s*(?:[\w()<>*&:,\[\]]+\s+){0,5}?`;
const TYPE = new RegExp(String.raw`${MODIFIERS}(?:class|interface|struct|enum|trait|impl|module|type)\s+(\w+)`);
const FUNCTIONS = [
  new RegExp(String.raw`${MODIFIERS}(?:function\*?|def|fn|fun|func)\s+(?:\([^)]*\)\s*)?([\w$.]+)`),
  /^\s*(?:export\s+)?(?:const|let|var)\s+([\w$]+)[^=]*=\s*(?:async\s*)?(?:function|.*=>)/,
  /^\s*(?:[\w<>*&:,[\]]+\s+){0,5}\*?(?!(?:if|for|while|switch|catch|with|return)\b)([\w$#]+)\([^'"`]*\)[^;=]*\{\s*$/,
];
const TEST = /^\s*(?:test|it|describe)\(\s*(['"`])(.+?)\1/;

function declared(line: string): string | undefined {
  if (line.length > MAX_LINE) return undefined;
  const named = FUNCTIONS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
  return TEST.exec(line)?.[2] ?? (named ? `${named}()` : TYPE.exec(line)?.[1]);
}

/** The function, class, test or Markdown heading around a line, judged by indentation alone. */
export function enclosing(path: string, lines: readonly string[], index: number): string | undefined {
  const above = lines.slice(Math.max(0, index - MOST_LINES_UP), index).reverse();
  if (/\.(md|markdown|mdx)$/i.test(path))
    return above
      .find((line) => /^#{1,6} /.test(line))
      ?.slice(0, MAX_LINE)
      .replace(/^#+ /, '');
  let depth =
    lines
      .slice(index, index + MOST_LINES_UP)
      .find((line) => line.trim())
      ?.search(/\S/) ?? 0;
  for (const line of above) {
    const indent = line.search(/\S/);
    // The end of a long signature is as deep as its start.
    if (indent < 0 || indent >= depth || /^\s*[){]/.test(line)) continue;
    const name = declared(line);
    if (name) return name;
    depth = indent;
  }
  return undefined;
}
