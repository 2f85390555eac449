import type { Epoch, Message, Note } from '../../protocol/messages.ts';

/** A rough average over code and prose. Counting bytes keeps it about right for CJK text too. */
export const BYTES_PER_TOKEN = 4;
const IMAGE_TOKENS = 1500;
/** Roles, ids and other framing. */
const ITEM_TOKENS = 12;

const estimates = new WeakMap<object, number>();

export function textTokens(text: string): number {
  // Quotes and line breaks count double, as they usually are tokens of their own.
  return Math.ceil(Buffer.byteLength(JSON.stringify(text)) / BYTES_PER_TOKEN);
}

function count(item: Message | Note | Epoch): number {
  if (item.role === 'epoch')
    return textTokens(item.system) + Math.ceil(JSON.stringify(item.tools).length / BYTES_PER_TOKEN);
  if (item.role === 'note') return textTokens(item.text);
  if (item.role === 'tool') return textTokens(item.text) + (item.images?.length ?? 0) * IMAGE_TOKENS;
  const parts = item.content.map((part) => {
    if (part.type === 'image') return IMAGE_TOKENS;
    return part.type === 'call' ? ITEM_TOKENS + textTokens(part.arguments) : textTokens(part.text);
  });
  return parts.reduce((sum, tokens) => sum + tokens, 0);
}

/** An estimate that needs no tokenizer. */
export function tokensOf(items: ReadonlyArray<Message | Note | Epoch>): number {
  let total = 0;
  for (const item of items) {
    const tokens = estimates.get(item) ?? ITEM_TOKENS + count(item);
    estimates.set(item, tokens);
    total += tokens;
  }
  return total;
}
