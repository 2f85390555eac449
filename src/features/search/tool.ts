import * as z from 'zod';
import { defineTool, type Tool } from '../../protocol/tool.ts';
import type { Found } from './search-index.ts';
import { excerpter, termsOf } from './terms.ts';

const MAX_SESSIONS = 5;
const EXCERPT_LENGTH = 1200;

const input = z.object({ query: z.string().trim().min(1) });

export function recallTool(
  search: (query: string, signal: AbortSignal) => Promise<Found[]>,
): Tool<z.infer<typeof input>> {
  return defineTool({
    name: 'recall',
    kind: 'search',
    shows: 'history',
    description: "Search this project's earlier sessions.",
    input,
    subject: ({ query }) => query,
    touches: () => ({}),
    async run({ query }, { signal }) {
      const excerpt = excerpter(termsOf(query), EXCERPT_LENGTH);
      // A fork repeats its parent.
      const distinct = (await search(query, signal)).filter(
        ({ passage }, at, all) => all.findIndex((other) => other.passage === passage) === at,
      );
      const best = distinct.slice(0, MAX_SESSIONS);
      const blocks = best.map(({ info, passage }) => {
        const day = new Date(info.updatedAt).toISOString().slice(0, 10);
        return `${info.title} (${day}, session ${info.id})\n${excerpt(passage)}`;
      });
      const text = blocks.join('\n\n') || 'No earlier session matches. Try other words.';
      return { text, display: { kind: 'output', text: best.map(({ info }) => info.title).join('\n') || text } };
    },
  });
}
