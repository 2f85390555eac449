import type { Pacer } from '../platform/timing.ts';
import type { AssistantMessage } from '../protocol/messages.ts';
import { type Model, ModelError, type ModelRequest, type StreamEvent } from '../protocol/model.ts';
import { type Endpoint, isLocal, type ProviderSources } from './endpoint.ts';
import type { ServerFacts } from './local/server-facts.ts';
import { refuseOverflow, smallWindowWarning, truncationWarning } from './local/window-watch.ts';
import { ModelFacts } from './model-facts.ts';
import { ModelWindow } from './model-window.ts';
import type { Exchange } from './request/exchange.ts';

const NO_TOOLS = 'no-tools';

/** A model behind an HTTP API. The code that talks to it loads with the first request. */
export class RemoteModel implements Model {
  readonly provider: string;
  readonly id: string;
  readonly #endpoint: Endpoint;
  readonly #modelFacts: ModelFacts;
  readonly #window: ModelWindow;
  readonly #pacer: Pacer;

  constructor(endpoint: Endpoint, id: string, learned: ProviderSources['learned'], pacer: Pacer) {
    this.provider = endpoint.name;
    this.id = id;
    this.#endpoint = endpoint;
    this.#modelFacts = new ModelFacts(endpoint, id, learned);
    this.#window = new ModelWindow(endpoint, id, this.#modelFacts);
    this.#pacer = pacer;
  }

  contextWindow(): Promise<number> {
    return this.#window.tokens();
  }

  async hasPrice(): Promise<boolean> {
    const { costOf } = await import('./prices.ts');
    return (await costOf(this.#endpoint, this.id, { input: 1, output: 1, cached: 0 })) !== undefined;
  }

  async stream(
    request: ModelRequest,
    signal: AbortSignal,
    emit: (event: StreamEvent) => void,
  ): Promise<AssistantMessage> {
    const [endpoint, modelFacts] = [this.#endpoint, this.#modelFacts];
    const name = `${this.provider}/${this.id}`;
    const warnOnce = (text: string | undefined): void => {
      if (text && modelFacts.firstTime(text)) emit({ type: 'notice', level: 'warning', text });
    };
    const facts = isLocal(endpoint) ? await this.#window.beforeRequest(signal) : {};
    refuseOverflow(name, request, facts);
    warnOnce(smallWindowWarning(name, request, facts));
    const job = { endpoint, id: this.id, modelFacts, pacer: this.#pacer, request, signal, emit };
    const reply = await this.#reply(job, facts).catch((error: unknown) => {
      this.#window.checkAgain();
      throw error;
    });
    warnOnce(truncationWarning(request, reply, facts));
    return reply;
  }

  /** With the provider's own tool calling if the model has it, and otherwise as structured output. */
  async #reply(job: Exchange, facts: ServerFacts): Promise<AssistantMessage> {
    const { request, modelFacts, emit } = job;
    const stated = this.#endpoint.settings.models?.[this.id]?.tools;
    if (request.tools.length === 0 || (stated ?? (facts.tools !== false && !modelFacts.quirks().includes(NO_TOOLS)))) {
      try {
        return await (await import('./request/exchange.ts')).exchange(job);
      } catch (error) {
        if (stated || !(error instanceof ModelError && error.failure === 'no_tools')) throw error;
      }
    }
    const isNews = stated === undefined && !modelFacts.quirks().includes(NO_TOOLS);
    const text = `${this.provider}/${this.id} has no tool calling, so its calls go as structured output.`;
    if (isNews) emit({ type: 'notice', text });
    const reply = await (await import('./structured/exchange.ts')).structuredExchange(job);
    if (isNews) modelFacts.learnQuirks([NO_TOOLS]);
    return reply;
  }
}
