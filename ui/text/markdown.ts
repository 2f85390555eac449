import type { MarkedToken, Tokens } from 'marked';
import { highlight } from './highlight.ts';
import { renderInline } from './markdown/inline.ts';
import { renderTable, type TableShape } from './markdown/table.ts';
import { known, lexBlocks } from './markdown/tokens.ts';
import { sanitize } from './sanitize.ts';
import type { Theme } from './theme.ts';
import { pad, truncate, widthOf } from './width.ts';
import { hang, wrap, wrapProse, wrapVerbatim } from './wrap.ts';

const BULLETS = ['•', '◦'];
const WIDEST_RULE = 80;
/** With less room than this, nested blocks are no longer indented. */
const NARROWEST = 8;

interface Place {
  width: number;
  theme: Theme;
  /** How many lists enclose it. */
  depth: number;
  /** The shape of a table whose first rows are drawn already. */
  continued?: TableShape;
}

function indented(place: Place, draw: (inner: Place) => string[], first: string, rest?: string): string[] {
  const width = place.width - widthOf(first);
  return width < NARROWEST ? draw(place) : hang(draw({ ...place, width }), first, rest);
}

function heading(token: Tokens.Heading, { width, theme }: Place): string[] {
  const text = renderInline(token.text, theme);
  if (theme.depth === 0) return wrap(`${'#'.repeat(token.depth)} ${text}`, width);
  return wrap(theme.bold(token.depth <= 2 ? theme.accent(text) : text), width);
}

function code(token: Tokens.Code, place: Place): string[] {
  const language = /^[\w+#]*/.exec(token.lang ?? '')?.[0] ?? '';
  const lines = highlight(token.text.replace(/\n$/, '').split('\n'), language, place.theme);
  const { theme, width } = place;
  if (width - 2 < NARROWEST) return lines.flatMap((line) => wrapVerbatim(line, width, theme));
  const wrapped = theme.painted ? theme.faint('↪ ') : '  ';
  const rows = lines.flatMap((line) => hang(wrapVerbatim(line, width - (theme.painted ? 3 : 2), theme), '  ', wrapped));
  return theme.painted && theme.depth > 4 ? rows.map((row) => theme.code(pad(row, width))) : rows;
}

function marker(list: Tokens.List, index: number, { theme, depth }: Place): string {
  const item = list.items[index];
  const number = list.ordered ? theme.muted(`${Number(list.start) + index}. `) : '';
  if (item?.task) return `${number}${item.checked ? theme.success('✓') : theme.muted('○')} `;
  return number || theme.muted(`${BULLETS[depth % BULLETS.length]} `);
}

function itemLines(item: Tokens.ListItem, place: Place): string[] {
  const tokens = known(item.tokens).map((token, index) =>
    item.task && index === 0 && 'text' in token ? { ...token, text: token.text.replace(/^\[[ xX]\] +/, '') } : token,
  );
  const lines = blocks(tokens, { ...place, depth: place.depth + 1 }, item.loose);
  return lines.length > 0 ? lines : [''];
}

function list(token: Tokens.List, place: Place): string[] {
  return token.items.flatMap((item, index) => {
    const lines = indented(place, (inner) => itemLines(item, inner), marker(token, index, place));
    return token.loose && index > 0 ? ['', ...lines] : lines;
  });
}

function block(token: MarkedToken, place: Place): string[] {
  const { width, theme } = place;
  switch (token.type) {
    case 'space':
      return [];
    case 'heading':
      return heading(token, place);
    case 'code':
      return code(token, place);
    case 'list':
      return list(token, place);
    case 'table':
      return renderTable(token, width, theme, place.continued);
    case 'hr':
      return [theme.border('─'.repeat(Math.min(width, WIDEST_RULE)))];
    case 'blockquote': {
      const bar = `${theme.border('│')} `;
      return indented(place, (inner) => blocks(known(token.tokens), inner, true).map(theme.muted), bar, bar);
    }
    default:
      return wrapProse(renderInline('text' in token ? token.text : token.raw, theme), width, theme);
  }
}

function blocks(tokens: MarkedToken[], place: Place, spaced: boolean): string[] {
  return tokens
    .map((token) => block(token, place))
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (spaced && index > 0 ? ['', ...lines] : lines));
}

/** Top-level blocks of sanitised markdown, with a blank line between them. */
export function renderBlocks(tokens: MarkedToken[], width: number, theme: Theme, continued?: TableShape): string[] {
  const lines = blocks(tokens, { width: Math.max(width, NARROWEST), theme, depth: 0, continued }, true);
  return width < NARROWEST ? lines.map((line) => truncate(line, width)) : lines;
}

/** A line break in the source stays one, as people expect of a chat. */
export function renderMarkdown(text: string, width: number, theme: Theme): string[] {
  return renderBlocks(lexBlocks(sanitize(text)), width, theme);
}
