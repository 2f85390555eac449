import type { MarkedToken, Token, Tokens } from 'marked';
import { decodeEntities } from '../entities.ts';
import type { Theme } from '../theme.ts';
import { known, lexInline } from './tokens.ts';

/** A web address, or a path with a folder and an extension, perhaps with a line after it. */
const LINKABLE = /^(?:(https?:\/\/\S+)|([\w.@/-]{0,200}\/[\w.@-]{1,100}\.[a-z]\w*)(?::[\d:-]+)?)$/i;

/** The address is always shown, so that a label cannot disguise it. */
function link(token: Tokens.Link | Tokens.Image, theme: Theme): string {
  const bare = !token.text || token.href.endsWith(`:${token.text}`) || token.href === token.text;
  const web = (text: string): string => (/^https?:\/\//i.test(token.href) ? theme.link(text, token.href) : text);
  if (!bare && token.raw.endsWith(')'))
    return web(`${theme.underline(spans(token.tokens, theme))} ${theme.muted(`(${token.href})`)}`);
  return bare ? web(theme.underline(token.text || token.href)) : theme.underline(token.text);
}

function codeSpan(text: string, theme: Theme): string {
  if (theme.depth === 0) return `\`${text}\``;
  const target = LINKABLE.exec(text)?.slice(1).find(Boolean);
  return theme.accent(target ? theme.link(text, target) : text);
}

function span(token: MarkedToken, theme: Theme): string {
  switch (token.type) {
    case 'strong':
      return theme.bold(spans(token.tokens, theme));
    case 'em':
      return theme.italic(spans(token.tokens, theme));
    case 'del':
      // One tilde is far more often "about" or a home folder than a deletion.
      return theme.depth > 0 && token.raw.startsWith('~~') ? theme.strike(spans(token.tokens, theme)) : token.raw;
    case 'codespan':
      return codeSpan(token.text, theme);
    case 'link':
    case 'image':
      return link(token, theme);
    case 'br':
      return '\n';
    case 'html':
      return /^<br ?\/?>$/i.test(token.raw) ? '\n' : token.raw;
    case 'escape':
      return token.text;
    default:
      return decodeEntities(token.raw);
  }
}

function spans(tokens: Token[], theme: Theme): string {
  return known(tokens)
    .map((token) => span(token, theme))
    .join('');
}

/** The styled text of a sanitised paragraph, heading or cell, not yet wrapped. */
export function renderInline(text: string, theme: Theme): string {
  return spans(lexInline(text), theme);
}
