import type { MarkedToken, Tokens } from 'marked';
import { known, lexBlocks } from '../../text/markdown/tokens.ts';
import { sanitize } from '../../text/sanitize.ts';

const SHELL_TAG = /^(?:sh|bash|zsh|fish|ksh|shell|shellscript|console|terminal)\b/i;
const CLOSED_FENCE = /\n *(?:`{3,}|~{3,})\s*$/;
const ONE_COMMAND = /^[a-z][\w.-]*(?: .*)?$/;

/** Text with no control characters but line feeds and tabs, which a script may depend on. */
export function plainText(text: string): string {
  return text.split('\t').map(sanitize).join('\t');
}

function codeBlocks(tokens: MarkedToken[]): Tokens.Code[] {
  return tokens.flatMap((token) => {
    if (token.type === 'list') return token.items.flatMap((item) => codeBlocks(known(item.tokens)));
    if (token.type === 'blockquote') return codeBlocks(known(token.tokens));
    return token.type === 'code' && token.codeBlockStyle !== 'indented' ? [token] : [];
  });
}

/** Whether the next line still belongs to this command. */
function continues(command: string): boolean {
  const marker = /(?<!<)<<-? *["']?([A-Za-z_]\w*)/.exec(command)?.[1];
  if (marker && !command.split('\n').some((line) => line.trim() === marker)) return true;
  return /(?:\\|\||&&)$/.test(command);
}

/** Of a transcript, what was typed: neither the prompts nor the output. */
function typedIn(text: string): string {
  const lines = text.split('\n');
  const prompt = lines.find((line) => line.trim() && !line.startsWith('#'))?.slice(0, 2);
  if (prompt !== '$ ' && prompt !== '% ') return text;
  const commands: string[] = [];
  for (const line of lines) {
    if (continues(commands.at(-1) ?? '')) commands.push(`${commands.pop()}\n${line.replace(/^> /, '')}`);
    else if (line.startsWith(prompt)) commands.push(line.slice(2));
    // Indented lines and closing words are the rest of a loop or a condition; anything else is output.
    else if (/(?:\bdo|\bthen|\{)$/m.test(commands.at(-1) ?? '') && /^(?:> |\s|(?:done|else|elif|fi)\b|\})/.test(line))
      commands.push(`${commands.pop()}\n${line.replace(/^> /, '')}`);
  }
  return commands.join('\n');
}

/** The command in an answer's first shell block. A block that was cut off holds half a command, and so none. */
export function suggestedCommand(answer: string): string | undefined {
  const blocks = codeBlocks(lexBlocks(plainText(answer)));
  const untaggedCommand = ({ lang, text }: Tokens.Code): boolean =>
    !lang && (text.startsWith('$ ') || (blocks.length === 1 && ONE_COMMAND.test(text)));
  const block = blocks.find(({ lang }) => SHELL_TAG.test(lang ?? '')) ?? blocks.find(untaggedCommand);
  return block && CLOSED_FENCE.test(block.raw) ? typedIn(block.text.trim()).trim() || undefined : undefined;
}
