import { LOOK_UP_MS, withDeadline } from '../platform/timing.ts';
import { type Endpoint, isLocal } from './endpoint.ts';
import type { ServerFacts } from './local/server-facts.ts';
import type { ModelFacts } from './model-facts.ts';
import { pricedWindow } from './prices.ts';

const DEFAULT_WINDOW = 128_000;
/** OpenAI's input price doubles above this, wherever its models are served. */
const GPT_WINDOW = 272_000;
const LARGE_GPT = /(^|[/.])gpt-([5-9]|\d\d\.)(?!.*chat)/;
/** How long a local server is believed, before it is asked again. */
const FRESH_MS = 10_000;
const LOAD_MS = 300_000;

/** Finds one model's context window: from the settings, its server, a refusal, or the price list. */
export class ModelWindow {
  readonly #endpoint: Endpoint;
  readonly #id: string;
  readonly #modelFacts: ModelFacts;
  #asked?: { at: number; facts: Promise<ServerFacts> };
  #lastSeen?: string;

  constructor(endpoint: Endpoint, id: string, modelFacts: ModelFacts) {
    this.#endpoint = endpoint;
    this.#id = id;
    this.#modelFacts = modelFacts;
  }

  async tokens(): Promise<number> {
    const [endpoint, id, modelFacts] = [this.#endpoint, this.#id, this.#modelFacts];
    const { settings, preset } = endpoint;
    const configured = settings.models?.[id]?.contextWindow ?? settings.contextWindow;
    if (isLocal(endpoint) || (!configured && modelFacts.limit('listed') === undefined)) await this.#facts();
    const stated = modelFacts.limit('window') || modelFacts.limit('listed');
    if (configured) return Math.min(configured, stated || configured);
    if (LARGE_GPT.test(id)) return Math.min(GPT_WINDOW, stated || GPT_WINDOW);
    return stated || ((await pricedWindow(endpoint, id)) ?? preset?.contextWindow ?? DEFAULT_WINDOW);
  }

  /** A local server's facts as the next request will meet them. */
  async beforeRequest(signal: AbortSignal): Promise<ServerFacts> {
    await this.#endpoint.keyCommand?.key(signal);
    const facts = await this.#facts();
    // Models that Ollama does not run itself never have a window, so loading is not tried over and over.
    const mayLoad = this.#modelFacts.firstTime('loading') || this.#modelFacts.limit('listed');
    if (facts.kind !== 'ollama' || facts.window || !mayLoad) return facts;
    const { loadOllamaModel } = await import('./local/server-facts.ts');
    await loadOllamaModel(this.#endpoint, this.#id, withDeadline(signal, LOAD_MS));
    signal.throwIfAborted();
    this.checkAgain();
    return this.#facts();
  }

  checkAgain(): void {
    if (isLocal(this.#endpoint)) this.#asked = undefined;
  }

  #facts(): Promise<ServerFacts> {
    // A look-up is no reason to have the user unlock a key.
    if (this.#endpoint.keyCommand?.issued.size === 0) return Promise.resolve({});
    if (this.#asked && Date.now() - this.#asked.at > FRESH_MS) this.checkAgain();
    this.#asked ??= { at: Date.now(), facts: this.#lookUp() };
    return this.#asked.facts;
  }

  async #lookUp(): Promise<ServerFacts> {
    const { lookUpFacts } = await import('./local/server-facts.ts');
    const facts = await lookUpFacts(this.#endpoint, this.#id, AbortSignal.timeout(LOOK_UP_MS));
    if (isLocal(this.#endpoint)) this.#noteLocal(facts);
    else this.#modelFacts.learnLimit('listed', facts.window ?? 0);
    return facts;
  }

  #noteLocal({ kind, window, tools }: ServerFacts): void {
    // Ollama and LM Studio say nothing of a model that is not loaded, and its last window is the best guess.
    if (!window && kind) return;
    const seen = `${window} ${tools}`;
    if (this.#lastSeen && this.#lastSeen !== seen) this.#modelFacts.forgetThisRun();
    this.#lastSeen = seen;
    if ((window ?? 0) !== (this.#modelFacts.limit('listed') ?? 0)) this.#modelFacts.learnLimit('listed', window ?? 0);
  }
}
