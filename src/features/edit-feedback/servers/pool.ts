import { relative } from 'node:path';
import picomatch from 'picomatch';
import type { FeatureContext } from '../../context.ts';
import type { EditFeedbackSettings, LanguageServerSettings } from '../settings.ts';
import { LanguageServer } from './server.ts';

/** A session's language servers, as its settings now name them. Each starts with the first file that is its own. */
export class ServerPool {
  private readonly context: FeatureContext<EditFeedbackSettings>;
  /** By all that a server was started with, so that a change of settings or of the sandbox replaces it. */
  private readonly servers = new Map<string, LanguageServer>();
  private readonly closing: Array<Promise<void>> = [];
  private closed = false;

  constructor(context: FeatureContext<EditFeedbackSettings>) {
    this.context = context;
  }

  serversFor(files: string[]): LanguageServer[] {
    const { project, workspace } = this.context;
    const configured = this.closed ? [] : Object.entries(project.settings.languageServers ?? {});
    const wanted = new Map(configured.map((entry) => [JSON.stringify([entry, workspace.sandboxed()]), entry]));
    for (const [key, server] of this.servers) {
      if (wanted.has(key)) continue;
      this.closing.push(server.close());
      this.servers.delete(key);
    }
    for (const [key, [name, settings]] of wanted)
      if (!this.servers.has(key)) this.servers.set(key, this.create(name, settings));
    return [...this.servers.values()].filter((server) => files.some(server.covers));
  }

  /** Has the servers load these files, without waiting for them. */
  warmUp(paths: string[]): void {
    const { workspace, gate } = this.context;
    const files = paths.filter((path) => workspace.contains(path) && gate.canRead(path)).map(workspace.resolve);
    for (const server of this.serversFor(files)) server.warmUp(files);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.serversFor([]);
    await Promise.all(this.closing);
  }

  private create(name: string, { command, args = [], files }: LanguageServerSettings): LanguageServer {
    const { project, workspace, emit } = this.context;
    const globs = files.map((glob) => (glob.includes('/') ? glob : `**/${glob}`));
    const matches = picomatch(globs, { dot: true });
    return new LanguageServer({
      name,
      argv: [command, ...args],
      workspace,
      covers: (file) => matches(relative(workspace.root, file)),
      secrets: () => project.providers.secrets(),
      warn: (text) => emit({ type: 'notice', level: 'warning', text }),
    });
  }
}
