import { Lexer, type MarkedToken, type Token, Tokenizer } from 'marked';

/** Emphasis takes time that grows with the square of a paragraph, so a longer one stays plain. */
const MAX_INLINE = 8000;

/** HTML blocks and link definitions stay text, so that nothing is hidden and no block changes an earlier one. */
class TerminalTokenizer extends Tokenizer {
  override html(): undefined {
    return undefined;
  }

  override def(): undefined {
    return undefined;
  }
}

/** Every token is one of marked's own, since no extension is installed; its types allow for others. */
export function known(tokens: Token[]): MarkedToken[] {
  return tokens.filter((token): token is MarkedToken => token.type !== 'checkbox');
}

function lex(text: string, run: (lexer: Lexer) => Token[], fallback: MarkedToken): MarkedToken[] {
  try {
    return known(run(new Lexer({ gfm: true, tokenizer: new TerminalTokenizer() })));
  } catch {
    // Thousands of nested quotes or brackets overflow the lexer's stack.
    return text ? [fallback] : [];
  }
}

/** The blocks of a text. Their inline content is left as source, for `lexInline`. */
export function lexBlocks(text: string): MarkedToken[] {
  return lex(text, (lexer) => lexer.blockTokens(text), { type: 'text', raw: text, text });
}

export function lexInline(text: string): MarkedToken[] {
  const whole: MarkedToken = { type: 'text', raw: text, text };
  if (text.length > MAX_INLINE || !/[*_`~[<\\]|:\/\//.test(text)) return [whole];
  return lex(text, (lexer) => lexer.inlineTokens(text), whole);
}
