import { CairnError } from '../../protocol/errors.ts';
import { callsOf, textOf, usageEvent, userMessage } from '../../protocol/messages.ts';
import { type Model, ModelError } from '../../protocol/model.ts';
import type { Turn } from '../../protocol/turn.ts';
import { cap } from '../calls/cap.ts';
import type { Sent } from '../history.ts';
import { BYTES_PER_TOKEN } from '../prompt/tokens.ts';
import system from './summarise.md';

/** A request that overflows is halved, and tried this often in all. */
const ATTEMPTS = 3;
const MIN_ITEM_BYTES = 200;

export interface SummaryJob {
  model: Model;
  items: readonly Sent[];
  /** The most tokens that the transcript may take. */
  room: number;
  /** The most tokens that the summary may take. */
  length: number;
  focus?: string;
  turn: Pick<Turn, 'signal' | 'emit'>;
}

function lineOf(item: Sent, limit: number): string {
  if (item.role === 'note') return `[note] ${item.kind === 'summary' ? item.text : cap(item.text, limit)}`;
  if (item.role === 'tool') return `[${item.ok ? 'result' : 'error'}] ${cap(item.text, limit)}`;
  // What people and the model said is worth more than what tools did.
  const said = textOf(item) && `[${item.role}] ${cap(textOf(item), limit * 4)}`;
  const calls =
    item.role === 'assistant' ? callsOf(item).map((call) => `[call] ${call.name} ${cap(call.arguments, limit)}`) : [];
  return [said, ...calls].filter(Boolean).join('\n');
}

/** Clips each item ever harder until the whole fits, and only then cuts out the middle. */
function transcriptOf(items: readonly Sent[], bytes: number): string {
  for (let limit = 8000; ; limit = Math.floor(limit / 2)) {
    const text = items.map((item) => lineOf(item, limit)).join('\n');
    if (Buffer.byteLength(text) <= bytes || limit < 2 * MIN_ITEM_BYTES) return cap(text, bytes);
  }
}

/** One request with no tools. Its text is not shown, but its usage counts. */
export async function summarise({ model, items, room, length, focus, turn }: SummaryJob): Promise<string> {
  const ask = `Write the notes now, in at most ${Math.floor(length / 2)} words.${focus ? ` Above all, keep: ${focus}` : ''}`;
  let bytes = room * BYTES_PER_TOKEN;
  for (let attempt = 1; ; attempt++) {
    const transcript = transcriptOf(items, bytes);
    const history = [userMessage(`<transcript>\n${transcript}\n</transcript>\n\n${ask}`)];
    try {
      const reply = await model.stream({ system, tools: [], history }, turn.signal, (event) => {
        if (event.type === 'retry' || event.type === 'notice') turn.emit(event);
      });
      turn.emit(usageEvent(reply));
      if (reply.stop === 'refusal' || !textOf(reply).trim()) throw new CairnError('The model wrote no summary.');
      return cap(textOf(reply).trim(), length * BYTES_PER_TOKEN);
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof ModelError && error.failure === 'overflow')) throw error;
      bytes = Math.max(2 * MIN_ITEM_BYTES, Math.floor(Buffer.byteLength(transcript) / 2));
    }
  }
}
