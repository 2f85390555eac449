import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import { quickQuestionsOf } from '../../store/quick-questions.ts';
import type { FeatureContext } from '../context.ts';
import { searchCommand } from './command.ts';
import { embedWaiting, searchIndexOf, searchSessions } from './search.ts';
import type { SearchSettings } from './settings.ts';
import { recallTool } from './tool.ts';

export { searchIndexOf, searchSessions } from './search.ts';
export { searchSettings } from './settings.ts';

const CANDIDATES = 20;
/** What the end of a turn spends on the keyword index. The next turn or search does the rest. */
const INDEXING_MS = 10;
/** A headless run has exited by then, and starts no request that it would only cut off. */
const EMBEDDING_DELAY_MS = 1000;

export function openSearch({ project, session, options }: FeatureContext<SearchSettings>): Extension {
  let stopEmbedding: (() => void) | undefined;

  const tool = recallTool(async (query, signal) => {
    const filter = { project: project.id, alsoIn: quickQuestionsOf(project.id), limit: CANDIDATES, loose: true };
    const { found } = await searchSessions(project, query, filter, signal);
    return found.filter(({ info }) => info.id !== session.id);
  });

  /** Only between turns, so that it never competes with one for a local model. A search reports any trouble. */
  function embedLater(): void {
    const controller = new AbortController();
    const timer = setTimeout(
      () => embedWaiting(project, controller.signal).catch(() => {}),
      EMBEDDING_DELAY_MS,
    ).unref();
    stopEmbedding = () => {
      clearTimeout(timer);
      controller.abort();
    };
  }

  return {
    tools: [tool],
    commands: bindCommands([searchCommand], { project }),
    forSubAgent: () => ({ tools: [tool] }),
    beforeTurn: () => stopEmbedding?.(),
    afterTurn(): void {
      stopEmbedding?.();
      if (options.save === false) return;
      searchIndexOf(project).catchUp(INDEXING_MS);
      if (project.settings.embeddings && options.context !== false && options.history !== false) embedLater();
    },
    close: () => stopEmbedding?.(),
  };
}
