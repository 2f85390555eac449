import { setTimeout as delay } from 'node:timers/promises';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { parseJson } from '../../protocol/json.ts';
import type { KeyValueStore } from '../../store/key-value-store.ts';
import type { Caller, Failure, Link, LinkOptions, Query } from './client/link.ts';
import { Log } from './client/log.ts';
import type { ServerEntry } from './entries.ts';
import { NOTHING, type Offer, promptSchema, type RemotePrompt } from './offer.ts';
import { Secrets } from './secrets.ts';
import { digest, type Place, parseSpec, type Spec } from './spec.ts';

/** How long a turn waits for a server that is starting, or whose lists are being read again. */
const PATIENCE_MS = 3000;
const MAX_FAULT_LENGTH = 600;

export type Status = 'not started' | 'starting' | 'connected' | 'needs login' | 'failed';

export interface ServerHost extends Pick<LinkOptions, 'env' | 'tokensFile' | 'roots'> {
  /** The whole environment, since an entry may ask for a provider's key by name. */
  variables: Place['env'];
  providerKeys: readonly string[];
  keyValues: KeyValueStore;
  onChange(server: Server): void;
}

/** One configured server, through all its connections. */
export class Server {
  readonly name: string;
  readonly entry: ServerEntry;
  readonly secrets = new Secrets();
  readonly log = new Log(this.secrets);
  status: Status = 'not started';
  /** Why it is not connected. */
  fault = '';
  /** Outlives a crash, so that the model's tools stay the same and a call can start the server again. */
  offer: Offer = NOTHING;
  private readonly host: ServerHost;
  private readonly spec?: Spec;
  private link?: Link;
  private work: Promise<void> = Promise.resolve();
  private patience?: Promise<void>;
  private relisting = false;
  private stopped = false;

  constructor(entry: ServerEntry, host: ServerHost) {
    this.name = entry.name;
    this.entry = entry;
    this.host = host;
    for (const key of host.providerKeys) this.secrets.add('', key);
    try {
      const spec = parseSpec(entry.written, { env: host.variables, folder: entry.folder });
      if (spec.hazard) throw new CairnError(spec.hazard);
      this.spec = spec;
      this.secrets.addFrom(spec);
    } catch (error) {
      this.status = 'failed';
      this.fault = `${messageOf(error)} Correct it in ${entry.source?.file ?? 'the editor'}.`;
    }
  }

  /** Until it has connected, those that it had last time, so that a menu need not wait for it. */
  get prompts(): RemotePrompt[] {
    if (this.offer !== NOTHING) return this.offer.prompts;
    return promptSchema.array().safeParse(parseJson(this.host.keyValues.get(this.promptsKey) ?? '')).data ?? [];
  }

  /** The variables that its entry names, and the environment lacks. */
  get unset(): string[] {
    return this.spec?.unset ?? [];
  }

  private get promptsKey(): string {
    return `mcp-prompts:${digest([this.name, this.entry.written])}`;
  }

  start(): void {
    if (this.status === 'not started') void this.reconnect();
  }

  /** Resolves, and never rejects, once it has connected or failed. */
  settled(): Promise<void> {
    return this.work;
  }

  /** Like `settled`, but gives up after a moment, and only the first caller waits that long. */
  settledOrSlow(): Promise<void> {
    if (this.spec?.required) return this.work;
    this.patience ??= Promise.race([this.work, delay(PATIENCE_MS, undefined, { ref: false })]);
    return this.patience;
  }

  reconnect(): Promise<void> {
    if (this.spec && !this.stopped && this.status !== 'starting') {
      this.status = 'starting';
      this.fault = '';
      this.track(this.connect(this.spec));
      this.host.onChange(this);
    }
    return this.work;
  }

  request(query: Query, caller: Caller): Promise<Record<string, unknown>> {
    return this.use((link) => link.request(query, caller));
  }

  resources(caller: Caller): Promise<unknown[]> {
    return this.use((link) => link.resources(caller));
  }

  rootsChanged(): void {
    if (this.status === 'connected') this.link?.rootsChanged();
  }

  /** Signs in through the browser, then connects. `show` gets the address of the login page. */
  async login(show: (url: string) => void, signal: AbortSignal): Promise<void> {
    const { spec, secrets, name } = this;
    if (!spec) throw this.error(this.fault);
    if (!spec.url) throw new CairnError(`${name} runs as a command, and has no login. Give it a key through "env".`);
    // Its refusal says where to sign in, and for which scope.
    this.start();
    await this.work;
    const { login } = await import('./client/login.ts');
    await login(spec, { ...this.host, secrets }, show, signal).catch((error: unknown) => {
      throw new CairnError(`Could not log in to ${name}. ${this.brief(messageOf(error))}`);
    });
    await this.reconnect();
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.link?.close();
  }

  private track(work: Promise<void>): void {
    this.work = work;
    this.patience = undefined;
  }

  private async connect(spec: Spec): Promise<void> {
    const [{ Link }] = await Promise.all([import('./client/link.ts'), this.link?.close()]);
    if (this.stopped) return;
    const link: Link = new Link(spec, {
      ...this.host,
      name: this.name,
      secrets: this.secrets,
      log: this.log,
      onListChanged: () => this.relist(link),
      onLost: (text) => this.fail(link, { kind: 'connection', text }),
    });
    this.link = link;
    const slow = `It did not answer within ${spec.startTimeout / 1000} s. If it is just slow, raise its "startTimeout".`;
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(reject, spec.startTimeout, new CairnError(slow));
    });
    try {
      this.adopt(await Promise.race([link.open().then(() => link.offer()), late]));
    } catch (error) {
      this.fail(link, link.explain(error));
    } finally {
      clearTimeout(timer);
    }
  }

  private adopt(offer: Offer): void {
    if (this.stopped) return;
    const prompts = JSON.stringify(offer.prompts);
    if (prompts !== JSON.stringify(this.prompts)) this.host.keyValues.set(this.promptsKey, prompts);
    this.offer = offer;
    this.status = 'connected';
    this.host.onChange(this);
  }

  private relist(link: Link): void {
    if (this.relisting) return;
    this.relisting = true;
    const again = async (): Promise<void> => {
      this.relisting = false;
      if (link !== this.link || this.status !== 'connected') return;
      const offer = await link.offer();
      if (link === this.link && this.status === 'connected') this.adopt(offer);
    };
    this.track(this.work.then(again).catch((error: unknown) => this.log.note(messageOf(error))));
  }

  private fail(link: Link, { kind, text }: Failure): void {
    if (link !== this.link || this.stopped) return;
    const unset = this.unset.length ? ` Not set: ${this.unset.join(', ')}.` : '';
    this.status = kind === 'login' ? 'needs login' : 'failed';
    this.fault = kind === 'login' ? `${text} Run: cairn mcp login ${this.name}` : `${this.brief(text)}${unset}`;
    void link.close();
    this.host.onChange(this);
  }

  private brief(text: string): string {
    return this.secrets.mask(text).replace(/\s+/g, ' ').slice(0, MAX_FAULT_LENGTH);
  }

  private error(text: string): CairnError {
    return new CairnError(`MCP server ${this.name}: ${text}`);
  }

  private async use<Result>(action: (link: Link) => Promise<Result>, retried: boolean = false): Promise<Result> {
    if (this.status !== 'connected') await this.reconnect();
    const { link, spec } = this;
    if (!link || !spec || this.status !== 'connected') throw this.error(this.fault || 'It has been stopped.');
    try {
      return await action(link);
    } catch (error) {
      const failure = link.explain(error);
      if (failure.kind === 'request') throw this.error(this.brief(failure.text));
      if (failure.kind === 'timeout')
        throw this.error(`No answer in ${spec.timeout / 1000} s, so the call was cancelled. Its "timeout" sets this.`);
      if (failure.kind === 'expired' && !retried) {
        if (link === this.link) await this.reconnect();
        return this.use(action, true);
      }
      if (this.status === 'connected') this.fail(link, failure);
      throw this.error(this.fault || this.brief(failure.text));
    }
  }
}
