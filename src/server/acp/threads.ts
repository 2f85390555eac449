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
import type { CairnOptions } from '../../runtime/api/cairn.ts';
import { LiveCairn } from '../../runtime/cairn.ts';
import type { LiveSession } from '../../runtime/session.ts';
import type { Editor } from './questions.ts';
import { Thread } from './thread.ts';

const PAGE = 100;

/** Where a thread that has moved on to another session keeps that session's id. */
const movedKey = (threadId: string): string => `editor-thread:${threadId}`;

function sessionOf({ project: { keyValues } }: LiveCairn, threadId: string): string {
  return keyValues.get(movedKey(threadId)) ?? threadId;
}

function isSaved({ sessions }: LiveCairn, id: string): boolean {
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
  private readonly options: CairnOptions;
  private readonly apps = new Map<string, LiveCairn>();
  private readonly open = new Map<string, Thread>();

  constructor(options: CairnOptions) {
    this.options = options;
  }

  get(id: string): Thread {
    const thread = this.open.get(id);
    if (!thread) throw RequestError.sessionNotFound(id);
    return thread;
  }

  start(request: NewSessionRequest, editor: Editor): Thread {
    const cairn = this.appFor(request.cwd);
    const session = cairn.start();
    return this.keep({ ...request, sessionId: session.stored.id }, editor, session);
  }

  async load(request: LoadSessionRequest, editor: Editor): Promise<Thread> {
    await this.close(request.sessionId);
    const cairn = this.appFor(request.cwd);
    const current = sessionOf(cairn, request.sessionId);
    // After `/new` or `/clear` a thread stands for a draft, which is not saved until its first message.
    if (current !== request.sessionId && !isSaved(cairn, current)) {
      const draft = cairn.start();
      cairn.project.keyValues.set(movedKey(request.sessionId), draft.stored.id);
      return this.keep(request, editor, draft);
    }
    const { id, project, cwd } = cairn.sessions.find(current);
    if (project !== cairn.project.id)
      throw new UsageError(`Session ${id} belongs to ${cwd}. Open that folder to load it.`);
    const inUse = cairn.sessions.inUse(id);
    const session = inUse ? cairn.fork(id) : cairn.resume(id);
    const thread = this.keep(request, editor, session);
    thread.replay();
    if (inUse) thread.feed.notice(`This session is open elsewhere, so you are in a fork of it, ${session.stored.id}.`);
    return thread;
  }

  list({ cwd, cursor }: ListSessionsRequest): ListSessionsResponse {
    const cairn = this.appFor(cwd ?? this.options.cwd ?? '.');
    const offset = Number(cursor ?? 0);
    if (!Number.isSafeInteger(offset)) throw new UsageError(`"${cursor}" is not a cursor that Cairn gave out.`);
    const page = cairn.sessions.list({ project: cwd ? cairn.project.id : undefined, limit: PAGE, offset });
    const sessions = page
      .filter(({ id }) => sessionOf(cairn, id) === id)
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
    await Promise.all([...this.apps.values()].map((cairn) => cairn.close()));
  }

  private appFor(folder: string): LiveCairn {
    const cwd = absolute(folder);
    const cairn = this.apps.get(cwd) ?? new LiveCairn({ ...this.options, cwd });
    this.apps.set(cwd, cairn);
    return cairn;
  }

  private keep({ sessionId: id, cwd, mcpServers }: LoadSessionRequest, editor: Editor, first: LiveSession): Thread {
    const cairn = this.appFor(cwd);
    const onAdopt = (session: LiveSession): void => {
      session.features.mcp.add(Object.fromEntries(mcpServers.map((server) => [server.name, asSetting(server)])));
      if (session !== first) cairn.project.keyValues.set(movedKey(id), session.stored.id);
    };
    const thread = new Thread({ id, cairn, editor, onAdopt }, first);
    this.open.set(id, thread);
    return thread;
  }
}
