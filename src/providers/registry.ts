import { searchKeys } from '../config/search-keys.ts';
import { Pacer } from '../platform/timing.ts';
import { UsageError } from '../protocol/errors.ts';
import type { Wire } from '../protocol/messages.ts';
import type { Model } from '../protocol/model.ts';
import { variable } from './address.ts';
import {
  type Endpoint,
  HEADER_VARIABLES,
  type KeySource,
  lacksKey,
  type ProviderSources,
  publicUrl,
  resolveEndpoint,
  secretsOf,
} from './endpoint.ts';
import { NAMED_MODELS, namedId, PRESETS } from './presets.ts';
import { RemoteModel } from './remote-model.ts';

export type { ProviderSources };

export interface ProviderInfo {
  name: string;
  wire: Wire;
  /** Fit to show: without a password or query. */
  baseUrl: string;
  keyEnv?: string;
  key: KeySource;
  needsKey: boolean;
  preset: boolean;
  defaultModel?: string;
}

export interface Target {
  endpoint: Endpoint;
  id: string;
}

function isUsable(endpoint: Endpoint): boolean {
  return endpoint.setUp && !lacksKey(endpoint);
}

function modelsOf({ defaultModel, settings }: Endpoint): string[] {
  return [...(defaultModel ? [defaultModel] : []), ...Object.keys(settings.models ?? {})];
}

function requireAddress(endpoint: Endpoint): void {
  const { name, baseUrl, settings, preset } = endpoint;
  if (/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl)) return;
  const source = (settings.baseUrl === undefined && preset?.baseUrlEnv) || `providers.${name}.baseUrl`;
  const problem = baseUrl ? `"${publicUrl(endpoint)}" is not an http:// or https:// address` : 'it has no address';
  throw new UsageError(`Cannot use ${name}: ${problem}. Set ${source} to one such as http://127.0.0.1:8080/v1.`);
}

/** The presets and configured providers, and the models that their names lead to. */
export class Providers {
  readonly #sources: ProviderSources;
  #secrets?: { issued: number; all: string[] };
  readonly #models = new Map<string, Model>();
  readonly #pacer = new Pacer();

  constructor(sources: ProviderSources) {
    this.#sources = { ...sources, keyCommands: sources.keyCommands ?? new Map(), secrets: () => this.secrets() };
  }

  /** The model to use when none is named; undefined when nothing is set up. */
  defaultRef(): string | undefined {
    const ranked = this.#usable().sort((a, b) => Number(a.keySource === 'none') - Number(b.keySource === 'none'));
    const all = [...ranked, ...this.#endpoints().filter(isUsable)];
    const chosen = this.#sources.settings.model?.trim() || this.#refFromEnvironment(all[0]);
    if (chosen) return chosen;
    const first = all.find(({ defaultModel }) => defaultModel);
    return first && `${first.name}/${first.defaultModel}`;
  }

  /** Takes an alias, `provider/model`, a provider's name or a bare id. It loads nothing and uses no network. */
  model(ref: string | undefined = this.defaultRef()): Model {
    if (!ref?.trim())
      throw new UsageError('No model is set up. Run `cairn auth`, or set a key such as ANTHROPIC_API_KEY.');
    const { endpoint, id } = this.target(ref);
    const identity = JSON.stringify([endpoint.name, id, endpoint.baseUrl, endpoint.headers, endpoint.settings]);
    const model = this.#models.get(identity) ?? new RemoteModel(endpoint, id, this.#sources.learned, this.#pacer);
    this.#models.set(identity, model);
    return model;
  }

  list(): ProviderInfo[] {
    return this.#endpoints().map((endpoint) => {
      const { name, wire, keyEnv, keySource, needsKey, preset, defaultModel } = endpoint;
      const baseUrl = publicUrl(endpoint);
      return { name, wire, baseUrl, keyEnv, key: keySource, needsKey, preset: Boolean(preset), defaultModel };
    });
  }

  aliases(): Record<string, string> {
    const builtIn = NAMED_MODELS.flatMap((model) =>
      model.alias ? [[model.alias, `${model.provider}/${namedId(model, this.#sources.env)}`]] : [],
    );
    return { ...Object.fromEntries(builtIn), ...this.#sources.settings.aliases };
  }

  /** The `provider/model` refs that are ready to use, as far as can be told without the network. */
  knownModels(): string[] {
    const named = [this.defaultRef() ?? [], Object.keys(this.aliases())].flat().flatMap((ref) => this.#find(ref) ?? []);
    const listed = this.#endpoints().flatMap((endpoint) => modelsOf(endpoint).map((id) => ({ endpoint, id })));
    const targets = [
      ...named.filter(({ endpoint }) => !lacksKey(endpoint)),
      ...listed.filter(({ endpoint }) => isUsable(endpoint)),
    ];
    return [...new Set(targets.map(({ endpoint, id }) => `${endpoint.name}/${id}`))];
  }

  /** Asks the provider for its model ids. */
  async listModels(provider: string, signal: AbortSignal): Promise<string[]> {
    const endpoint = this.#endpoint(provider);
    if (!endpoint) throw new UsageError(`There is no provider "${provider}". Choose from ${this.#names().join(', ')}.`);
    requireAddress(endpoint);
    const { idsOf, listModels } = await import('./catalogue.ts');
    return idsOf(await listModels(endpoint, signal));
  }

  /** The provider and id that `ref` leads to. */
  target(ref: string): Target {
    const target = this.#resolve(ref.trim());
    requireAddress(target.endpoint);
    return target;
  }

  /** One vector for each text, from the model that `ref` names. */
  async embed(ref: string, texts: string[], signal: AbortSignal): Promise<number[][]> {
    const { endpoint, id } = this.target(ref);
    const { embed } = await import('./embeddings.ts');
    return embed(endpoint, id, texts, signal);
  }

  /** Every key and secret header value, in use or not, for masking. Longest first, as one may hold another. */
  secrets(): string[] {
    const { env, keys, keyCommands } = this.#sources;
    const issued = [...(keyCommands?.values() ?? [])].flatMap((command) => [...command.issued]);
    if (this.#secrets?.issued === issued.length) return this.#secrets.all;
    const inEnvironment = [...PRESETS.values()].flatMap(({ keyEnvs }) => keyEnvs.map((name) => variable(env, name)));
    const all = [
      ...this.#endpoints().flatMap(secretsOf),
      ...inEnvironment,
      ...searchKeys(env),
      ...Object.values(keys),
      ...issued,
    ];
    const distinct = [...new Set(all.flatMap((secret) => secret?.trim() || []))];
    this.#secrets = { issued: issued.length, all: distinct.sort((a, b) => b.length - a.length) };
    return this.#secrets.all;
  }

  /** The names of all environment variables that configure a provider. */
  variables(): string[] {
    const { model = '', providers = {} } = this.#sources.settings;
    const ofPresets = [...PRESETS]
      .filter(([name, { onlyByName }]) => !onlyByName || name in providers || model.startsWith(`${name}/`))
      .flatMap(([, preset]) => [...preset.keyEnvs, preset.baseUrlEnv, preset.modelEnv]);
    const ofSettings = Object.values(providers).map(({ apiKeyEnv }) => apiKeyEnv);
    const names = [...ofPresets, ...ofSettings, ...HEADER_VARIABLES, 'LLM_MODEL', 'OPENAI_MODEL'];
    return [...new Set(names.flatMap((name) => name || []))];
  }

  #names(): string[] {
    return [...new Set([...PRESETS.keys(), ...Object.keys(this.#sources.settings.providers ?? {})])];
  }

  #endpoints(): Endpoint[] {
    return this.#names().map((name) => resolveEndpoint(name, this.#sources));
  }

  /** Those that are ready to use, less any that is so only by a key that may be meant for another program. */
  #usable(): Endpoint[] {
    const configured = this.#sources.settings.providers ?? {};
    const all = this.#endpoints().filter(isUsable);
    const meant = all.filter(({ name, preset }) => !preset?.lastResort || configured[name]?.baseUrl);
    return meant.length ? meant : all;
  }

  #endpoint(name: string): Endpoint | undefined {
    return this.#names().includes(name) ? resolveEndpoint(name, this.#sources) : undefined;
  }

  /** Other programs read these variables too, so they often hold a provider's own id, slashes and all. */
  #refFromEnvironment(first: Endpoint | undefined): string | undefined {
    const { env } = this.#sources;
    const general = variable(env, 'LLM_MODEL');
    const ref = general ?? variable(env, 'OPENAI_MODEL');
    if (!ref) return undefined;
    const forOpenAI = ref.includes('/') ? variable(env, 'OPENAI_BASE_URL') : this.#endpoint('openai')?.setUp;
    if (!general && forOpenAI && !Object.hasOwn(this.aliases(), ref)) return `openai/${ref}`;
    return first && !this.#find(ref) ? `${first.name}/${ref}` : ref;
  }

  #resolve(ref: string): Target {
    const target = this.#find(ref);
    if (target) return target;
    const named = this.#expand(ref);
    throw new UsageError(
      `Cannot tell which model "${named}" is. Write it as provider/model (providers: ${this.#names().join(', ')}), ` +
        `or use an alias (${Object.keys(this.aliases()).join(', ')}). \`cairn models\` lists them.`,
    );
  }

  /** Follows aliases, which may name each other, and stops where they loop. */
  #expand(ref: string): string {
    const unused = new Map(Object.entries(this.aliases()));
    let current = ref;
    for (let next = unused.get(current); next !== undefined; next = unused.get(current)) {
      unused.delete(current);
      current = next;
    }
    return current;
  }

  #find(ref: string): Target | undefined {
    const expanded = this.#expand(ref);
    const [name = '', ...rest] = expanded.split('/');
    const named = this.#endpoint(name);
    const endpoint = named ?? this.#ownerOf(expanded);
    const id = named ? rest.join('/') || named.defaultModel : expanded;
    return endpoint && id ? { endpoint, id } : undefined;
  }

  /** The provider that an id without one most likely means. An unknown prefix is taken for a typing mistake. */
  #ownerOf(id: string): Endpoint | undefined {
    const all = this.#endpoints();
    const usable = this.#usable();
    const listing = [...usable, ...all.filter(isUsable)].find((endpoint) => modelsOf(endpoint).includes(id));
    if (listing || id.includes('/')) return listing;
    const vendor = all.find(({ preset }) => preset?.family?.test(id));
    const isLast = vendor?.preset?.lastResort;
    if (vendor && isUsable(vendor) && (!isLast || usable.some(({ name }) => name === vendor.name))) return vendor;
    const gateway = usable.find(({ name, wire }) => name === 'openai' && wire === 'chat');
    const current = this.#endpoint(this.#expand(this.#sources.settings.model ?? '').split('/')[0] ?? '');
    const only = usable.length === 1 ? usable[0] : undefined;
    return gateway ?? (isLast ? (current ?? only ?? vendor) : (vendor ?? current ?? only));
  }
}
