import path from 'node:path';
import {
  type ListSessionsRequest,
  type ListSessionsResponse,
  type LoadSessionRequest,
  type McpServer,
  type NewSessionRequest,
  RequestError,
} from '@agentclientprotocol/sdk';
import { UsageError } from '../../protocol/errors.ts';
import { App } from '../../runtime/cairn.ts';
import type { AppOptions } from '../../runtime/options.ts';
import type { Conversation } from '../../runtime/session.ts';
import type { Editor } from './questions.ts';
import { Thread } from './thread.ts';

const PAGE = 100;

/** Where a thread that has moved on to another session keeps that session's id. */
const movedKey = (threadId: string): string => `editor-thread:${threadId}`;

function sessionOf({ keyValues }: App, threadId: string): string {
  return keyValues.get(movedKey(threadId)) ?? threadId;
}

function isSaved({ sessions }: App, id: string): boolean {
  return sessions.tail(id, 1).length > 0;
}

function absolute(folder: string): string {
  if (path.isAbsolute(folder)) return path.resolve(folder);
  throw new UsageError(`"${folder}" is not an absolute path, which the protocol requires of a folder.`);
}

/** An editor's MCP server as the `mcpServers` setting would have it. */
function asSetting(server: McpServer): object {
  const byName = (pairs: Array<{ name: string; value: string }>): object =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  if ('url' in server) return { type: server.type, url: server.url, headers: byName(server.headers) };
  return { command: server.command, args: server.args, env: byName(server.env) };
}

/** One editor's open threads, and an app for each of their folders. */
export class Threads {
  private readonly options: AppOptions;
  private readonly apps = new Map<string, App>();
  private readonly open = new Map<string, Thread>();

  constructor(options: AppOptions) {
    this.options = options;
  }

  get(id: string): Thread {
    const thread = this.open.get(id);
    if (!thread) throw RequestError.sessionNotFound(id);
    return thread;
  }

  start(request: NewSessionRequest, editor: Editor): Thread {
    const app = this.appFor(request.cwd);
    const conversation = app.start();
    return this.keep({ ...request, sessionId: conversation.session.id }, editor, conversation);
  }

  async load(request: LoadSessionRequest, editor: Editor): Promise<Thread> {
    await this.close(request.sessionId);
    const app = this.appFor(request.cwd);
    const current = sessionOf(app, request.sessionId);
    // After `/new` or `/clear` a thread stands for a draft, which is not saved until its first message.
    if (current !== request.sessionId && !isSaved(app, current)) {
      const draft = app.start();
      app.keyValues.set(movedKey(request.sessionId), draft.session.id);
      return this.keep(request, editor, draft);
    }
    const { id, project, cwd } = app.sessions.find(current);
    if (project !== app.project.id)
      throw new UsageError(`Session ${id} belongs to ${cwd}. Open that folder to load it.`);
    const inUse = app.sessions.inUse(id);
    const conversation = inUse ? app.fork(id) : app.resume(id);
    const thread = this.keep(request, editor, conversation);
    thread.replay();
    if (inUse)
      thread.feed.notice(`This session is open elsewhere, so you are in a fork of it, ${conversation.session.id}.`);
    return thread;
  }

  list({ cwd, cursor }: ListSessionsRequest): ListSessionsResponse {
    const app = this.appFor(cwd ?? this.options.cwd);
    const offset = Number(cursor ?? 0);
    if (!Number.isSafeInteger(offset)) throw new UsageError(`"${cursor}" is not a cursor that Cairn gave out.`);
    const page = app.sessions.list({ project: cwd ? app.project.id : undefined, limit: PAGE, offset });
    const sessions = page
      .filter(({ id }) => sessionOf(app, id) === id)
      .map((info) => ({
        sessionId: info.id,
        cwd: info.cwd,
        title: info.title,
        updatedAt: new Date(info.updatedAt).toISOString(),
      }));
    return { sessions, nextCursor: page.length === PAGE ? String(offset + PAGE) : undefined };
  }

  cancel(id: string): void {
    this.open.get(id)?.cancel();
  }

  async close(id: string): Promise<void> {
    const thread = this.open.get(id);
    this.open.delete(id);
    await thread?.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.open.keys()].map((id) => this.close(id)));
    await Promise.all([...this.apps.values()].map((app) => app.close()));
  }

  private appFor(folder: string): App {
    const cwd = absolute(folder);
    const app = this.apps.get(cwd) ?? new App({ ...this.options, cwd });
    this.apps.set(cwd, app);
    return app;
  }

  private keep({ sessionId: id, cwd, mcpServers }: LoadSessionRequest, editor: Editor, first: Conversation): Thread {
    const app = this.appFor(cwd);
    const onAdopt = (conversation: Conversation): void => {
      conversation.features.mcp.add(Object.fromEntries(mcpServers.map((server) => [server.name, asSetting(server)])));
      if (conversation !== first) app.keyValues.set(movedKey(id), conversation.session.id);
    };
    const thread = new Thread({ id, app, editor, onAdopt }, first);
    this.open.set(id, thread);
    return thread;
  }
}
