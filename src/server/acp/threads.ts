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
import type { SessionOptions } from '../../protocol/options.ts';
import type { Cairn, CairnOptions, Session } from '../../runtime/api/index.ts';
import { createCairn } from '../../runtime/api/index.ts';
import type { Editor } from './questions.ts';
import { requireKey } from './sign-in.ts';
import { Thread } from './thread.ts';

const PAGE = 100;

function isSaved({ sessions }: Cairn, id: string): boolean {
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

/** One editor's open threads, and a Cairn for each of their folders. */
export class Threads {
  private readonly options: CairnOptions;
  private readonly cairns = new Map<string, Promise<Cairn>>();
  private readonly open = new Map<string, Thread>();

  constructor(options: CairnOptions) {
    this.options = options;
  }

  get(id: string): Thread {
    const thread = this.open.get(id);
    if (!thread) throw RequestError.sessionNotFound(id);
    return thread;
  }

  async start(request: NewSessionRequest, editor: Editor): Promise<Thread> {
    const cairn = await this.cairnFor(request.cwd);
    const session = cairn.start(this.optionsFor(request));
    return this.keep(cairn, { ...request, sessionId: session.id }, editor, session);
  }

  async load(request: LoadSessionRequest, editor: Editor): Promise<Thread> {
    await this.close(request.sessionId);
    const cairn = await this.cairnFor(request.cwd);
    const options = this.optionsFor(request);
    const current = cairn.sessions.successorOf(request.sessionId);
    // After `/new` or `/clear` a thread stands for a draft, which is not saved until its first message.
    if (current !== request.sessionId && !isSaved(cairn, current)) {
      const draft = cairn.start(options);
      cairn.sessions.setSuccessor(request.sessionId, draft.id);
      return this.keep(cairn, request, editor, draft);
    }
    const { id, project, cwd } = cairn.sessions.find(current);
    if (project !== cairn.project.id)
      throw new UsageError(`Session ${id} belongs to ${cwd}. Open that folder to load it.`);
    const inUse = cairn.sessions.inUse(id);
    const session = inUse ? cairn.fork(id, undefined, options) : cairn.resume(id, options);
    const thread = this.keep(cairn, request, editor, session);
    thread.replay();
    if (inUse) thread.feed.notice(`This session is open elsewhere, so you are in a fork of it, ${session.id}.`);
    return thread;
  }

  async list({ cwd, cursor }: ListSessionsRequest): Promise<ListSessionsResponse> {
    const cairn = await this.cairnFor(cwd ?? this.options.cwd ?? '.');
    const offset = Number(cursor ?? 0);
    if (!Number.isSafeInteger(offset)) throw new UsageError(`"${cursor}" is not a cursor that Cairn gave out.`);
    const page = cairn.sessions.list({ project: cwd ? cairn.project.id : undefined, limit: PAGE, offset });
    const sessions = page
      .filter(({ id }) => cairn.sessions.successorOf(id) === id)
      .map((info) => ({
        sessionId: info.id,
        cwd: info.cwd,
        title: info.title,
        updatedAt: new Date(info.updatedAt).toISOString(),
      }));
    return { sessions, nextCursor: page.length === PAGE ? String(offset + PAGE) : undefined };
  }

  /** Throws unless a new thread would have a model, and a key for it. */
  async signIn(): Promise<void> {
    for (const cairn of this.cairns.values()) (await cairn).reload();
    const cairn = await this.cairnFor([...this.cairns.keys()].at(-1) ?? this.options.cwd ?? '.');
    const session = cairn.start({ save: false, context: false });
    try {
      requireKey(cairn, session);
    } finally {
      await session.close();
    }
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
    await Promise.allSettled([...this.cairns.values()].map(async (cairn) => (await cairn).close()));
  }

  private optionsFor({ additionalDirectories = [] }: NewSessionRequest | LoadSessionRequest): SessionOptions {
    return { addDirs: [...(this.options.defaults?.addDirs ?? []), ...additionalDirectories.map(absolute)] };
  }

  private cairnFor(folder: string): Promise<Cairn> {
    const cwd = absolute(folder);
    const cairn = this.cairns.get(cwd) ?? createCairn({ ...this.options, cwd });
    this.cairns.set(cwd, cairn);
    // A folder that could not be opened is tried again.
    cairn.catch(() => this.cairns.delete(cwd));
    return cairn;
  }

  private keep(
    cairn: Cairn,
    { sessionId: id, mcpServers }: LoadSessionRequest,
    editor: Editor,
    first: Session,
  ): Thread {
    const onAdopt = (session: Session): void => {
      session.addMcpServers(Object.fromEntries(mcpServers.map((server) => [server.name, asSetting(server)])));
      if (session !== first) cairn.sessions.setSuccessor(id, session.id);
    };
    const thread = new Thread({ id, cairn, editor, onAdopt }, first);
    this.open.set(id, thread);
    return thread;
  }
}
