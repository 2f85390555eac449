import type { Extension } from '../../protocol/extension.ts';
import { quickQuestionsOf } from '../../store/quick-questions.ts';
import type { Scope } from '../context.ts';
import { embedWaiting, searchIndexOf, searchSessions } from './search.ts';
import { recallTool } from './tool.ts';

const CANDIDATES = 20;
/** What the end of a turn spends on the keyword index. The next turn or search does the rest. */
const INDEXING_MS = 10;
/** A headless run has exited by then, and starts no request that it would only cut off. */
const EMBEDDING_DELAY_MS = 1000;

export function openRecall({ host, session, options }: Scope): Extension {
  let stopEmbedding: (() => void) | undefined;

  const tool = recallTool(async (query, signal) => {
    const project = host.project.id;
    const filter = { project, alsoIn: quickQuestionsOf(project), limit: CANDIDATES, loose: true };
    const { found } = await searchSessions(host, query, filter, signal);
    return found.filter(({ info }) => info.id !== session.id);
  });

  /** Only between turns, so that it never competes with one for a local model. A search reports any trouble. */
  function embedLater(): void {
    const controller = new AbortController();
    const timer = setTimeout(() => embedWaiting(host, controller.signal).catch(() => {}), EMBEDDING_DELAY_MS).unref();
    stopEmbedding = () => {
      clearTimeout(timer);
      controller.abort();
    };
  }

  return {
    tools: () => [tool],
    forSubAgent: () => ({ tools: () => [tool] }),
    beforeTurn: () => stopEmbedding?.(),
    afterTurn(): void {
      stopEmbedding?.();
      if (options.save === false) return;
      searchIndexOf(host).catchUp(INDEXING_MS);
      if (host.settings.embeddings && options.context !== false && options.history !== false) embedLater();
    },
    close: () => stopEmbedding?.(),
  };
}
