import { type Model, ModelError, type ModelFailure } from '../protocol/model.ts';
import type { AgentParts } from './parts.ts';

const EXHAUSTED: ModelFailure[] = ['unavailable', 'quota'];

const nameOf = ({ provider, id }: Model): string => `${provider}/${id}`;

/** One turn's model: the chosen one until its retries or quota run out, and the fallback from then on. */
export function modelWithFallback(
  parts: Pick<AgentParts, 'model' | 'fallbackModel'>,
  announce: (text: string) => void,
): () => Model {
  let takeover: { from: string; to: Model } | undefined;
  return () => {
    const model = parts.model();
    // A model that the user has chosen since gets its own chance.
    if (takeover?.from === nameOf(model)) return takeover.to;
    return {
      provider: model.provider,
      id: model.id,
      contextWindow: () => model.contextWindow(),
      async stream(request, signal, emit) {
        try {
          return await model.stream(request, signal, emit);
        } catch (error) {
          if (!(error instanceof ModelError && EXHAUSTED.includes(error.failure))) throw error;
          const fallback = parts.fallbackModel?.();
          if (!fallback || nameOf(fallback) === nameOf(model)) throw error;
          takeover = { from: nameOf(model), to: fallback };
          if (error.midReply) emit({ type: 'retry', attempt: 1, of: 1, delayMs: 0, reason: error.what });
          announce(`${error.what}. ${nameOf(fallback)} takes over for the rest of this turn.`);
          return fallback.stream(request, signal, emit);
        }
      },
    };
  };
}
