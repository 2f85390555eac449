import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import type { ExecaMethod, Subprocess } from 'execa';
import * as z from 'zod';
import { signalGroup } from '../process/process-group.ts';

/** Text, because the bundle has no file that a process could be started from. It outlives no Cairn, however that ends. */
const PROGRAM = `
import { rmSync } from 'node:fs';
const [url, folder] = process.argv.slice(1);
const loading = import(url);
const calls = {
  findInvalidHost: ({ NetworkConfigSchema }, hosts) =>
    hosts.find((host) => !NetworkConfigSchema.safeParse({ allowedDomains: [host], deniedDomains: [] }).success),
  defaultWritePaths: ({ getDefaultWritePaths }) => getDefaultWritePaths(),
  initialize: ({ SandboxManager }, config) => SandboxManager.initialize(config),
  reset: ({ SandboxManager }) => SandboxManager.reset(),
  wrap: ({ SandboxManager }, ...args) => SandboxManager.wrapWithSandbox(...args),
  cleanUp: ({ SandboxManager }) => SandboxManager.cleanupAfterCommand(),
};
process.on('message', async ({ id, name, args }) => {
  const reply = await loading
    .then((runtime) => calls[name](runtime, ...args))
    .then((value) => ({ id, value }), (error) => ({ id, error: String(error?.message ?? error) }));
  process.send(reply, () => {});
});
const leave = () =>
  loading.then(calls.reset).finally(() => {
    rmSync(folder, { recursive: true, force: true });
    process.kill(-process.pid, 'SIGKILL');
  });
if (process.connected) process.on('disconnect', leave);
else leave();
`;

const replySchema = z.object({ id: z.number(), value: z.unknown().optional(), error: z.string().optional() });
type Reply = z.infer<typeof replySchema>;

const running = new Set<RuntimeProcess>();

function stopAll(): void {
  for (const runtime of running) runtime.stop();
}

/**
 * The sandbox runtime has one proxy and one list of hosts for a whole process, so each list gets a process. It only
 * serves the proxy and writes command lines: Cairn runs them. It keeps Cairn alive only while a call awaits its reply.
 */
export class RuntimeProcess {
  /** Holds its sockets, so that Cairn can remove them at exit without waiting for it. */
  readonly #folder = mkdtempSync(join(tmpdir(), 'cairn-'));
  readonly #child: Subprocess<{ ipc: true; stdio: 'ignore' }>;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #lastId = 0;

  constructor(execa: ExecaMethod<{ reject: false }>) {
    const url = pathToFileURL(createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime'));
    const child = execa(process.execPath, ['--input-type=module', '-e', PROGRAM, url.href, this.#folder], {
      // On Linux the runtime fills its current folder with device files while a command runs, which breaks `git add`.
      // On macOS it bars writing to any `.vscode` or `.idea` under that folder.
      cwd: process.platform === 'linux' ? '/proc' : this.#folder,
      env: { ...process.env, TMPDIR: this.#folder, NODE_OPTIONS: undefined },
      stdio: 'ignore',
      ipc: true,
      buffer: false,
      detached: true,
    });
    this.#child = child;
    if (running.size === 0) process.on('exit', stopAll);
    running.add(this);
    child.on('message', (message) => this.#settle(replySchema.parse(message)));
    child.unref();
    void child.then(() => this.stop());
  }

  get alive(): boolean {
    return running.has(this);
  }

  async findInvalidHost(hosts: readonly string[]): Promise<string | undefined> {
    return z.optional(z.string()).parse(await this.#call('findInvalidHost', hosts));
  }

  /** The folders that the runtime lets every command write in. */
  async defaultWritePaths(): Promise<string[]> {
    return z.array(z.string()).parse(await this.#call('defaultWritePaths'));
  }

  async initialize(config: SandboxRuntimeConfig): Promise<void> {
    await this.#call('initialize', config);
  }

  async reset(): Promise<void> {
    await this.#call('reset');
  }

  /** The command line that runs a command confined. `cleanUp` must follow its end. */
  async wrap(command: string, shell: string, filesystem: SandboxRuntimeConfig['filesystem']): Promise<string> {
    return z.string().parse(await this.#call('wrap', command, shell, { filesystem }));
  }

  async cleanUp(): Promise<void> {
    // The command has run, and its outcome stands even if this process has gone.
    await this.#call('cleanUp').catch(() => {});
  }

  stop(): void {
    if (!running.delete(this)) return;
    if (running.size === 0) process.off('exit', stopAll);
    for (const id of this.#waiting.keys()) this.#settle({ id, error: 'its process has ended' });
    if (this.#child.pid) signalGroup(this.#child.pid, 'SIGTERM');
    if (this.#child.connected) this.#child.disconnect();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #call(name: string, ...args: unknown[]): Promise<unknown> {
    if (!this.alive) throw new Error('its process has ended');
    const id = ++this.#lastId;
    const replied = new Promise<Reply>((resolve) => this.#waiting.set(id, resolve));
    this.#child.ref();
    this.#child.channel?.ref();
    this.#child.sendMessage({ id, name, args }).catch(() => this.stop());
    const { value, error } = await replied;
    if (error !== undefined) throw new Error(error);
    return value;
  }

  #settle(reply: Reply): void {
    this.#waiting.get(reply.id)?.(reply);
    this.#waiting.delete(reply.id);
    if (this.#waiting.size > 0) return;
    this.#child.unref();
    this.#child.channel?.unref();
  }
}
