import { Lexer, type Token, walkTokens } from 'marked';

/** Markup that would do more than format: HTML, an image, which a viewer fetches, or a link that is not to the web. */
export function isActive(token: Token): boolean {
  if (token.type === 'link' || token.type === 'def') return !/^https?:\/\//i.test(token.href);
  return token.type === 'html' || token.type === 'image';
}

/** The top-level blocks of some Markdown, each with whether anything in it is active. */
export function markdownBlocks(text: string): Array<{ raw: string; active: boolean }> {
  return Lexer.lex(text).map((block) => {
    let active = false;
    walkTokens([block], (token) => {
      active ||= isActive(token);
    });
    return { raw: block.raw, active };
  });
}
