import { MAX_RESULT_BYTES } from '../../protocol/tool.ts';

const MARKER_BYTES = 100;

/** Keeps the head and tail of text that is over the limit. */
export function cap(text: string, limit: number = MAX_RESULT_BYTES): string {
  if (Buffer.byteLength(text) <= limit) return text;
  const bytes = Buffer.from(text);
  const half = Math.floor((limit - MARKER_BYTES) / 2);
  const continues = (at: number): boolean => ((bytes[at] ?? 0) & 0xc0) === 0x80;
  let [head, tail] = [half, bytes.length - half];
  while (continues(head)) head--;
  while (continues(tail)) tail++;
  return `${bytes.toString('utf8', 0, head)}\n[… ${tail - head} bytes left out …]\n${bytes.toString('utf8', tail)}`;
}
