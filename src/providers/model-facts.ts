import * as z from 'zod';
import { parseJson } from '../protocol/json.ts';
import type { Endpoint, ProviderSources } from './endpoint.ts';
import { isLocal, publicUrl } from './endpoint.ts';

const KEPT_MS = 7 * 24 * 3_600_000;

/** `window` and `output` are stated in a refusal, and `listed` is the window in the model list: 0 if it gives none. */
type Limit = 'window' | 'output' | 'listed';
type Store = ProviderSources['learned'];

const fact = z.object({ at: z.number(), value: z.string() });

/**
 * What a provider has revealed about one model. It is kept for a week. A local server can be restarted with other
 * options at any time, so what it reveals holds for this run only, bar the window that it last listed.
 */
export class ModelFacts {
  /** Reasoning and images that the provider refused. This run only. */
  readonly refused = new WeakSet<object>();
  readonly #once = new Set<string>();
  readonly #saved: Store;
  readonly #thisRun?: Map<string, string>;
  readonly #scope: string;

  /** The configured limits are part of the scope, so that changing one forgets what was learned under the old. */
  constructor(endpoint: Endpoint, id: string, learned: Store) {
    const { models, contextWindow } = endpoint.settings;
    const limits = [models?.[id]?.contextWindow ?? contextWindow, models?.[id]?.maxOutput];
    this.#saved = learned;
    this.#thisRun = isLocal(endpoint) ? new Map() : undefined;
    this.#scope = `${endpoint.wire} ${publicUrl(endpoint)} ${id} ${limits.join('/')}`;
  }

  limit(name: Limit): number | undefined {
    const value = this.#get(name);
    return value === undefined ? undefined : Number(value);
  }

  learnLimit(name: Limit, tokens: number): void {
    this.#set(name, String(tokens));
  }

  quirks(): string[] {
    return this.#get('quirks')?.split(' ') ?? [];
  }

  learnQuirks(quirks: string[]): void {
    const known = this.quirks();
    const added = quirks.filter((quirk) => !known.includes(quirk));
    if (added.length) this.#set('quirks', [...known, ...added].join(' '));
  }

  /** For a local server that shows signs of a restart. */
  forgetThisRun(): void {
    this.#thisRun?.clear();
  }

  /** True the first time that it is asked about `topic` in this run. */
  firstTime(topic: string): boolean {
    if (this.#once.has(topic)) return false;
    this.#once.add(topic);
    return true;
  }

  #storeOf(name: string): Store {
    return name === 'listed' ? this.#saved : (this.#thisRun ?? this.#saved);
  }

  #get(name: string): string | undefined {
    const stored = this.#storeOf(name).get(`${name} ${this.#scope}`);
    const { at = 0, value } = (stored && fact.safeParse(parseJson(stored)).data) || {};
    return Date.now() - at < KEPT_MS ? value : undefined;
  }

  #set(name: string, value: string): void {
    this.#storeOf(name).set(`${name} ${this.#scope}`, JSON.stringify({ at: Date.now(), value }));
  }
}
