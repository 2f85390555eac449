import { Marked, type Token } from 'marked';
import { isActive } from './active-markup.ts';
import { chartSvg } from './chart.ts';
import { type Block, printable } from './document.ts';
import { escapeHtml } from './html-text.ts';
import { STYLE } from './style.ts';

/** The page can run nothing and fetch nothing, whatever gets into it. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

/** False leaves the token to marked. */
const asText = (token: Token): string | false => isActive(token) && escapeHtml(token.raw);

const markdown = new Marked({
  renderer: {
    html: ({ raw, block }) => (block ? `<p class="plain">${escapeHtml(raw)}</p>` : escapeHtml(raw)),
    image: asText,
    link: asText,
    // After an inline <code> or <script>, marked takes what follows for HTML, and would not escape it.
    text: (token) => 'escaped' in token && token.escaped === true && escapeHtml(token.raw),
  },
});

const classOf = (name: string | undefined): string => (name ? ` class="${name}"` : '');

function diffLines(text: string): string {
  const lines = text.split('\n');
  return lines.map((line) => `<span${classOf(DIFF_CLASSES[line.charAt(0)])}>${escapeHtml(line)}\n</span>`).join('');
}

function table({ header, rows, labels }: Extract<Block, { kind: 'table' }>): string {
  const row = (tag: string, cells: string[]): string =>
    `<tr>${cells.map((cell, at) => `<${tag}${at < labels ? '' : ' class="figure"'}>${escapeHtml(cell)}</${tag}>`).join('')}</tr>`;
  return `<div class="wide"><table>${row('th', header)}${rows.map((cells) => row('td', cells)).join('\n')}</table></div>`;
}

function render(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `<h${block.level}>${escapeHtml(block.text)}</h${block.level}>`;
    case 'text':
      return `<p class="plain ${block.tone ?? ''}">${escapeHtml(block.text)}</p>`;
    case 'quote':
      return `<blockquote class="plain typed">${escapeHtml(block.text)}</blockquote>`;
    case 'markdown':
      return `<div class="prose">${markdown.parse(printable(block.text), { async: false })}</div>`;
    case 'code': {
      const text = block.text.trimEnd();
      return block.language === 'diff'
        ? `<pre class="diff">${diffLines(text)}</pre>`
        : `<pre>${escapeHtml(text)}</pre>`;
    }
    case 'table':
      return table(block);
    case 'details':
      return `<details${classOf(block.tone)}><summary>${escapeHtml(block.summary)}</summary>${block.blocks.map(render).join('\n')}</details>`;
    case 'chart':
      return chartSvg(block.chart);
  }
}

/** One page that needs no other file, a block at a time. */
export function* htmlDocument(title: string, blocks: Iterable<Block>): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
<main>
`;
  for (const block of blocks) yield `${render(block)}\n`;
  yield '</main>\n</html>\n';
}
