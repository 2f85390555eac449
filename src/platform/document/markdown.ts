import { oneLine } from '../../protocol/wording.ts';
import { markdownBlocks } from './active-markup.ts';
import { chartText } from './chart.ts';
import { type Block, printable } from './document.ts';
import { escapeHtml } from './html-text.ts';
import { escaped, fenced, table } from './markdown-text.ts';

/** One line that starts no heading, list or quotation of its own. */
function line(text: string): string {
  return escaped(oneLine(printable(text))).replace(/^[#>+=-]|(?<=^\d+)[.)]/, '\\$&');
}

/** Inside a quotation, a fence that was left open ends with it, and a heading cannot pass for the document's own. */
function quoted(markdown: string): string {
  return markdown.trim().replace(/^/gm, '> ');
}

/** Blocks with active markup are shown as code. Quoting can change how text is read, so the result is looked at again. */
function quotedInert(markdown: string): string {
  const blocks = markdownBlocks(markdown).map(({ raw, active }) => (active ? `\n${fenced(raw)}\n` : raw));
  const result = quoted(blocks.join(''));
  return markdownBlocks(result).some(({ active }) => active) ? quoted(fenced(markdown)) : result;
}

function render(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `${'#'.repeat(block.level)} ${line(block.text)}`;
    case 'text':
      return block.text.trim().includes('\n') ? fenced(printable(block.text)) : line(block.text);
    case 'quote':
      return quoted(render({ kind: 'text', text: block.text }));
    case 'markdown':
      return quotedInert(printable(block.text).trim());
    case 'code':
      return fenced(printable(block.text), block.language);
    case 'table':
      return printable(table(block.rows, block.header, block.labels));
    case 'details': {
      const summary = escapeHtml(block.summary).replace(/\s+/g, ' ');
      return [`<details><summary>${summary}</summary>`, ...block.blocks.map(render), '</details>'].join('\n\n');
    }
    case 'chart':
      return fenced(printable(chartText(block.chart)));
  }
}

/** GitHub's Markdown, a block at a time. */
export function* markdownDocument(blocks: Iterable<Block>): Generator<string> {
  for (const block of blocks) yield `${render(block)}\n\n`;
}
