import { cap } from '../../agent/calls/cap.ts';
import { BYTES_PER_TOKEN } from '../../agent/prompt/tokens.ts';
import { patchLines } from '../../protocol/display.ts';
import { type AssistantMessage, textOf, userMessage } from '../../protocol/messages.ts';
import type { Model } from '../../protocol/model.ts';
import type { Attempt } from './attempt.ts';
import system from './prompts/judge.md';

const MAX_BYTES = 120_000;

/** The attempt that a reply names as the winner, or the only one that it names at all. */
function namedIn(text: string, tied: readonly Attempt[]): Attempt | undefined {
  const declared = [...text.matchAll(/winner\W+(?:is\W+)?(?:attempt\W*)?(\d+)/gi)].at(-1)?.[1];
  const mentioned = new Set([...text.matchAll(/(?:attempt\W*|^\W*)(\d+)/gi)].map(([, number]) => number));
  const [only] = mentioned.size === 1 ? mentioned : [];
  return tied.find(({ number }) => String(number) === (declared ?? only));
}

/** A fresh request with no tools, and no word of which model wrote what. Undefined when it fails or names no attempt. */
export async function judge(
  task: string,
  tied: readonly Attempt[],
  model: Model,
  signal: AbortSignal,
  onReply: (reply: AssistantMessage) => void,
): Promise<Attempt | undefined> {
  try {
    const room = Math.min(MAX_BYTES, ((await model.contextWindow()) * BYTES_PER_TOKEN) / 2) / (tied.length + 1);
    const diffs = tied.map(({ number, diff }) => {
      const patch = diff
        .flatMap((file) => [`--- ${file.path} (${file.note ?? file.status})`, ...patchLines(file)])
        .join('\n');
      return `<attempt ${number}>\n${cap(patch, Math.floor(room))}\n</attempt ${number}>`;
    });
    const history = [userMessage([`<task>\n${cap(task, Math.floor(room))}\n</task>`, ...diffs].join('\n\n'))];
    const reply = await model.stream({ system, tools: [], history }, signal, () => {});
    onReply(reply);
    return namedIn(textOf(reply), tied);
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}
