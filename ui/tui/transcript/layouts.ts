import { languageCount } from '../../text/languages.ts';
import { MarkdownStream } from '../../text/markdown/stream.ts';
import { blockLines } from './block-lines.ts';
import type { Block, LiveOutput, Look } from './blocks.ts';

/** The least recently used layouts go once there are more than this many. */
const MAX_BLOCKS = 300;

interface Layout {
  stamp: string;
  lines: string[];
  /** For an answer that streams: its layout so far, and how much of its text that holds. */
  stream?: { markdown: MarkdownStream; taken: number };
}

function runningIn(block: Block): LiveOutput[] {
  if (block.kind === 'shell') return block.result ? [] : [block];
  return block.kind === 'calls' ? block.calls.filter(({ phase }) => phase === 'running') : [];
}

/** Changes whenever the block would be drawn differently: with its content, and each second that a call runs. */
function stampOf(block: Block, now: number): string {
  const running = runningIn(block);
  for (const call of running) call.since ??= now;
  return `${block.version} ${running.map(({ since = now }) => Math.floor((now - since) / 1000)).join()}`;
}

function layOut(block: Block, look: Look, earlier: Layout['stream']): Omit<Layout, 'stamp'> {
  if (block.kind !== 'answer' || !(block.streaming || earlier)) return { lines: blockLines(block, look) };
  const markdown = earlier?.markdown ?? new MarkdownStream(look.width, look.theme);
  markdown.append(block.text.slice(earlier?.taken));
  if (!block.streaming) return { lines: markdown.finish() };
  return { lines: markdown.lines(), stream: { markdown, taken: block.text.length } };
}

/** The lines of the blocks drawn lately, kept for as long as the look stays the same. */
export class Layouts {
  readonly #cache = new Map<Block, Layout>();
  #look: Look | undefined;
  #languages = 0;

  linesOf(block: Block, look: Look): string[] {
    if (look !== this.#look) this.#adopt(look);
    const stamp = stampOf(block, look.now);
    let layout = this.#cache.get(block);
    if (layout?.stamp !== stamp)
      layout = {
        stamp,
        ...layOut(block, block.toggled ? { ...look, expanded: !look.expanded } : look, layout?.stream),
      };
    this.#cache.delete(block);
    this.#cache.set(block, layout);
    const [oldest] = this.#cache.keys();
    if (oldest && this.#cache.size > MAX_BLOCKS) this.#cache.delete(oldest);
    return layout.lines;
  }

  #adopt(look: Look): void {
    const keys = ['width', 'theme', 'expanded', 'expandKey'] as const;
    if (this.#languages !== languageCount() || keys.some((key) => look[key] !== this.#look?.[key])) this.#cache.clear();
    this.#look = look;
    this.#languages = languageCount();
  }
}
