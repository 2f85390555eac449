import type { ServerEntry } from './entries.ts';
import { Server, type ServerHost } from './server.ts';
import { digest } from './spec.ts';

/** One conversation's use of the servers. */
export interface ServerUser {
  folders: string[];
  onChange(server: Server): void;
}

export type PoolHost = () => Omit<ServerHost, 'roots' | 'onChange'>;

/** Servers that run for whoever holds them. */
export class Pool {
  private readonly host: PoolHost;
  private readonly users: ReadonlySet<ServerUser>;
  /** By the digest of their entries. */
  private servers = new Map<string, Server>();
  private roots: string[] = [];

  constructor(host: PoolHost, users: ReadonlySet<ServerUser>) {
    this.host = host;
    this.users = users;
  }

  /** A server for each entry, not yet started if it is new. Those that are no longer named stop. */
  sync(entries: ServerEntry[]): Server[] {
    const before = this.servers;
    this.servers = new Map(entries.map((entry) => [digest(entry), before.get(digest(entry)) ?? this.create(entry)]));
    for (const [key, server] of before) if (!this.servers.has(key)) void server.stop();
    const roots = [...new Set([...this.users].flatMap(({ folders }) => folders))];
    const moved = roots.join('\0') !== this.roots.join('\0');
    this.roots = roots;
    if (moved) for (const server of this.servers.values()) server.rootsChanged();
    return [...this.servers.values()];
  }

  async stop(): Promise<void> {
    const servers = [...this.servers.values()];
    this.servers.clear();
    await Promise.all(servers.map((server) => server.stop()));
  }

  private create(entry: ServerEntry): Server {
    const onChange = (server: Server): void => {
      for (const user of this.users) user.onChange(server);
    };
    return new Server(entry, { ...this.host(), roots: () => this.roots, onChange });
  }
}
