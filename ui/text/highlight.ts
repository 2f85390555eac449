import { decodeEntities } from './entities.ts';
import { highlighterFor } from './languages.ts';
import { type ColorName, plain, type Style, type Theme } from './theme.ts';

/** Past these sizes some grammars take seconds, so the code stays plain. */
const MAX_CHARACTERS = 120_000;
const MAX_LINE = 1000;

const MARKUP = /<span class="(?:hljs-)?([\w-]*)[^>]*>|(<\/span>)|[^<]+/g;

const SCOPES: Record<string, ColorName> = {
  keyword: 'keyword',
  'selector-tag': 'keyword',
  name: 'keyword',
  string: 'string',
  regexp: 'string',
  number: 'number',
  literal: 'number',
  symbol: 'number',
  variable: 'number',
  bullet: 'number',
  title: 'title',
  section: 'title',
  'selector-class': 'title',
  'selector-id': 'title',
  type: 'type',
  built_in: 'type',
  attr: 'type',
  attribute: 'type',
  comment: 'muted',
  meta: 'muted',
  addition: 'success',
  deletion: 'error',
};

function eachLine(text: string, style: Style): string {
  return text.includes('\n') ? text.split('\n').map(style).join('\n') : style(text);
}

function paint(markup: string, theme: Theme): string {
  const styles: Style[] = [];
  let painted = '';
  for (const [text, scope, closing] of markup.matchAll(MARKUP)) {
    const current = styles.at(-1) ?? plain;
    if (closing) styles.pop();
    else if (scope === undefined) painted += eachLine(decodeEntities(text), current);
    else styles.push(SCOPES[scope] ? theme[SCOPES[scope]] : current);
  }
  return painted;
}

/** Sanitised lines of code in colour, one for one. `language` is a name or a file extension. */
export function highlight(lines: string[], language: string, theme: Theme): string[] {
  if (theme.depth === 0 || lines.length === 0 || lines.some((line) => line.length > MAX_LINE)) return lines;
  const code = lines.join('\n');
  const highlighter = code.length > MAX_CHARACTERS ? undefined : highlighterFor(language);
  return highlighter ? paint(highlighter(code), theme).split('\n') : lines;
}

/** The extension of a path, or the name of a file such as Makefile. */
export function languageOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('.'), path.lastIndexOf('/')) + 1);
}
