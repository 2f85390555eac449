import { setTimeout as sleep } from 'node:timers/promises';
import type { AssistantMessage, ToolCall } from '../../protocol/messages.ts';
import type { Model } from '../../protocol/model.ts';
import { nextMove } from './script.ts';

/** Plays the demo's script in place of a model, a word every `paceMs`. It sends nothing anywhere. */
export function scriptedModel(paceMs: number): Model {
  return {
    provider: 'demo',
    id: 'scripted',
    contextWindow: async () => 200_000,
    async stream({ history, system }, signal, emit): Promise<AssistantMessage> {
      const { text, calls = [] } = nextMove(history, system);
      for (const delta of text.match(/\S+\s*/g) ?? []) {
        if (paceMs) await sleep(paceMs, undefined, { signal });
        emit({ type: 'text', delta });
      }
      const parts = calls.map(
        ([name, args]): ToolCall => ({ type: 'call', id: '', name, arguments: JSON.stringify(args) }),
      );
      return { role: 'assistant', content: text ? [{ type: 'text', text }, ...parts] : parts, stop: 'end' };
    },
  };
}
