import type { Block } from './document.ts';
import { htmlDocument } from './html.ts';
import { markdownDocument } from './markdown.ts';

export type DocumentFormat = 'md' | 'html';

function* masked(blocks: Iterable<Block>, mask: (text: string) => string): Generator<Block> {
  for (const block of blocks) {
    if (block.kind === 'chart') yield block;
    else
      yield JSON.parse(JSON.stringify(block, (_, value: unknown) => (typeof value === 'string' ? mask(value) : value)));
  }
}

/** A document's text, a piece at a time. `mask` hides secrets in every string, before any is escaped. */
export function renderDocument(
  format: DocumentFormat,
  { title, blocks, mask }: { title: string; blocks: Iterable<Block>; mask(text: string): string },
): Iterable<string> {
  return format === 'md' ? markdownDocument(masked(blocks, mask)) : htmlDocument(mask(title), masked(blocks, mask));
}
