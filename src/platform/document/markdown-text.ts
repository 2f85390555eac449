/** The fence is longer than any in the text, so that the text cannot close it. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Plain text, which a viewer must not take for markup. */
export function escaped(text: string): string {
  // A bare address takes a backslash that follows it for its own, which would let a tag through.
  return text.replace(/[\\`*[|~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)/g, '\\$&').replaceAll('<', '&lt;');
}

/** The columns after the first `labels` are set to the right. */
export function table(rows: string[][], header: string[] = [], labels: number = Number.POSITIVE_INFINITY): string {
  const width = rows.reduce((most, row) => Math.max(most, row.length), header.length);
  const columns = Array.from({ length: width }, (_, at) => at);
  const line = (cells: string[]): string =>
    `| ${columns.map((at) => escaped(cells[at] ?? '').replace(/\s*\n\s*/g, ' ')).join(' | ')} |`;
  const rule = `|${columns.map((at) => (at < labels ? ' --- |' : ' ---: |')).join('')}`;
  return [line(header), rule, ...rows.map(line)].join('\n');
}
