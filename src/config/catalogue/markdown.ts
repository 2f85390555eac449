/** Just enough of Markdown to leave code alone, and to compare texts by their paragraphs. */

const FENCE = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n(?:[\s\S]*?^[ \t]*\1[`~]*[ \t]*$|[\s\S]*)/;
const SPAN = /(?<!`)(?<ticks>`{1,2})(?!`)(?:[^\n]|\n(?!\n)){1,2000}?(?<!`)\k<ticks>(?!`)/;
const CODE = new RegExp(`${FENCE.source}|${SPAN.source}`, 'gm');
const BLOCK = new RegExp(`${FENCE.source}|^#.*|^.*\\S.*(?:\\n(?![ \\t]*(?:\`{3}|~{3})|#).*\\S.*)*`, 'gm');

/** As `text.replace`, for the matches that lie outside fenced blocks and code spans. `pattern` is global. */
export function replaceOutsideCode(
  text: string,
  pattern: RegExp,
  replacement: (match: RegExpExecArray) => string,
): string {
  const code = [...text.matchAll(CODE)].map(({ index, 0: found }) => ({ start: index, end: index + found.length }));
  let [result, copied, next] = ['', 0, 0];
  for (const match of text.matchAll(pattern)) {
    while ((code[next]?.end ?? Infinity) <= match.index) next += 1;
    if ((code[next]?.start ?? Infinity) <= match.index) continue;
    result += text.slice(copied, match.index) + replacement(match);
    copied = match.index + match[0].length;
  }
  return result + text.slice(copied);
}

/** Its headings, paragraphs and fenced blocks. A paragraph that ends in a colon stays with what it introduces. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  for (const block of text.match(BLOCK) ?? [])
    blocks.push(/^[^#][\s\S]*:\s*$/.test(blocks.at(-1) ?? '') ? `${blocks.pop()}\n\n${block}` : block);
  return blocks;
}
