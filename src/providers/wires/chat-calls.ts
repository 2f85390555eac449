import * as z from 'zod';
import { anyJson, isObject, maybe, maybeNumber, maybeText, parseJson } from '../../protocol/json.ts';
import type { Json, ToolCall } from '../../protocol/messages.ts';
import type { Emit } from './codec.ts';

export const callDelta = z.object({
  index: maybeNumber,
  id: maybeText,
  function: maybe(z.object({ name: maybeText, arguments: z.unknown().optional() })),
  /** Gemini's thought signature. */
  extra_content: maybe(anyJson),
});

type CallDelta = z.infer<typeof callDelta>;

interface Draft {
  index?: number;
  call: ToolCall;
  extra?: Json;
}

function isWhole(json: string): boolean {
  return json.trimEnd().endsWith('}') && isObject(parseJson(json));
}

/** Puts tool calls together from deltas whose index, id and name may each be missing, repeated or shared. */
export class ChatCalls {
  readonly drafts: Draft[] = [];
  readonly #emit: Emit;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  push(delta: CallDelta): void {
    const { name = '', arguments: given } = delta.function ?? {};
    const json = typeof given === 'string' ? given : isObject(given) ? JSON.stringify(given) : '';
    if (!delta.id && !name && !json && !delta.extra_content) return;
    const draft = this.#continued(delta, name, json) ?? this.#begin(delta);
    const { call } = draft;
    if (name && !call.name) this.#emit({ type: 'composing', name });
    // A name that differs is either the whole name so far, or its next piece.
    call.name = name.startsWith(call.name) ? name : call.name + name;
    call.id ||= delta.id ?? '';
    // Some servers send `{}` before the real arguments, or all of them again at the end.
    call.arguments = json.startsWith('{') && isWhole(call.arguments) ? json : call.arguments + json;
    draft.extra ??= delta.extra_content;
  }

  #begin({ index }: CallDelta): Draft {
    const draft: Draft = { index, call: { type: 'call', id: '', name: '', arguments: '' } };
    this.drafts.push(draft);
    return draft;
  }

  #continued({ index, id }: CallDelta, name: string, json: string): Draft | undefined {
    const sameSlot = this.drafts.filter((draft) => index === undefined || draft.index === index);
    const sameId = id ? sameSlot.findLast(({ call }) => call.id === id) : undefined;
    const draft = sameId ?? sameSlot.at(-1);
    if (!name) return draft ?? (id ? undefined : this.drafts.findLast(({ call }) => !isWhole(call.arguments)));
    if (!draft?.call.name) return draft;
    const { call } = draft;
    if (id && call.id && !sameId) return undefined;
    if (name !== call.name) return call.arguments || index === undefined ? undefined : draft;
    const again = json.startsWith('{') && isWhole(call.arguments);
    return again && !(sameId && (json === call.arguments || call.arguments === '{}')) ? undefined : draft;
  }
}
