/** A provider as set-up offers it. */
export interface ProviderOffer {
  name: string;
  /** Only for a kind of server that runs on the user's machine: "LM Studio". */
  serverTitle?: string;
  /** Fit to show. Empty when the user has to give one. */
  baseUrl: string;
  /** Where its key comes from now. */
  key: 'command' | 'environment' | 'saved' | 'none';
  keyEnv?: string;
  needsKey: boolean;
  /** Whether Cairn knows it without any setting. */
  preset: boolean;
  defaultModel?: string;
}

/** A server on the user's machine that has answered. */
export interface RunningServer {
  /** The name of its provider. */
  kind: string;
  title: string;
  /** A `window` is in tokens, and may be known only for a model that is loaded. */
  models: Array<{ id: string; window?: number }>;
}

/** A provider that is being set up. Nothing is saved until it has a model. */
export interface ProviderCandidate {
  name: string;
  /** Only for a server whose address the settings do not have yet. */
  baseUrl?: string;
  /** Only when one was typed. */
  key?: string;
}

export interface ModelWindow {
  tokens: number;
  /** How to get a larger one. Only a small window has it. */
  remedy?: string;
}

/** Finds and tries a provider before anything is saved. */
export interface ProviderSetup {
  providers(): ProviderOffer[];
  /** The Ollama, llama.cpp and LM Studio servers that answer. */
  findServers(signal: AbortSignal): Promise<RunningServer[]>;
  /** `name` is that of a preset with no address of its own. Without it, the server is named after its host. */
  serverAt(address: string, key: string | undefined, name?: string): ProviderCandidate;
  /** Empty for a server that offers no list. Rejects with a `RefusedError` when it is the key that is wrong. */
  listModels(candidate: ProviderCandidate, signal: AbortSignal): Promise<string[]>;
  /** Sends the model a short request, and rejects with the reason if it does not answer. */
  tryModel(candidate: ProviderCandidate, model: string, signal: AbortSignal): Promise<void>;
  /** Undefined for a hosted model, and where the server does not say. */
  windowOf(candidate: ProviderCandidate, model: string, signal: AbortSignal): Promise<ModelWindow | undefined>;
  /** Saves the provider and its key, makes the model the default, and returns its full name. */
  save(candidate: ProviderCandidate, model: string): string;
}
