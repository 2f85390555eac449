/** The library, and all that Cairn's own front ends stand on. docs/library.md is its manual. */
import type { Cairn, CairnOptions } from './runtime/api/index.ts';
import type { EditorLink } from './server/acp/link.ts';
import type { Server, ServerOptions } from './server/http/options.ts';

export * from './runtime/api/index.ts';
export type { EditorLink, Server, ServerOptions };

/** Serves OpenAI's Chat Completions and Responses APIs over HTTP, with an agent behind them. */
export async function startServer(cairn: Cairn, options: ServerOptions): Promise<Server> {
  return (await import('./server/http/server.ts')).startServer(cairn, options);
}

/** Speaks the Agent Client Protocol until the input ends or `stop` fires, then closes every session with its work kept. */
export async function serveEditor(link: EditorLink, options: CairnOptions): Promise<void> {
  return (await import('./server/acp/connection.ts')).serveEditor(link, options);
}
