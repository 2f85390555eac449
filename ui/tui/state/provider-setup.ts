import { CairnError, messageOf } from '../../../src/protocol/errors.ts';
import { ModelError } from '../../../src/protocol/model.ts';
import { diagnose } from '../../../src/providers/diagnose.ts';
import { findLocalServers } from '../../../src/providers/local/find-servers.ts';
import { type ProviderInfo, Providers } from '../../../src/providers/registry.ts';
import type { App } from '../../../src/runtime/cairn.ts';
import { homeRelative } from '../../text/format.ts';

/** A provider that is being set up. Nothing is saved until it has a model. */
export interface Candidate {
  name: string;
  /** Only for a server that the settings do not have yet. */
  baseUrl?: string;
  /** Only when one was typed. */
  key?: string;
}

/** What set-up needs from the engine. */
export interface ProviderSetup {
  /** Where a key would be saved, fit to show. */
  keysFile: string;
  providers(): ProviderInfo[];
  /** Ollama's models, if a server answers. */
  findOllama(signal: AbortSignal): Promise<string[] | undefined>;
  serverAt(address: string, key: string | undefined): Candidate;
  listModels(candidate: Candidate, signal: AbortSignal): Promise<string[]>;
  tryModel(candidate: Candidate, model: string, signal: AbortSignal): Promise<void>;
  save(candidate: Candidate, model: string): string;
}

const LIST_MS = 20_000;
const NEARBY = /^(localhost|[\d.]+|\[.*\]|[^.]+|.*\.(local|lan|internal))$/;

/** An address as people paste it: perhaps with no scheme, with no `/v1`, or with an endpoint's path. */
export function parseAddress(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const full = hasScheme ? text : `http://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new CairnError('That is not a web address. Write it like http://127.0.0.1:8080/v1');
  if (!hasScheme && !NEARBY.test(url.hostname)) url.protocol = 'https:';
  url.pathname = url.pathname.replace(/(\/(chat\/completions|models))?\/*$/, '') || '/v1';
  return url.href;
}

export function parseKey(typed: string): string | undefined {
  const key = typed.trim();
  if (/[^\x21-\x7e]/.test(key)) throw new CairnError('A key is one word of printable ASCII. Copy it again.');
  return key || undefined;
}

/** A name that no provider at another address has, so that no key is sent to a host that it was not meant for. */
export function nameFor(baseUrl: string, known: ReadonlyArray<{ name: string; baseUrl: string }>): string {
  const same = known.find((provider) => provider.baseUrl === baseUrl);
  if (same) return same.name;
  const { hostname } = new URL(baseUrl);
  const stem = NEARBY.test(hostname) ? 'local' : (hostname.split('.').at(-2) ?? 'server');
  let name = stem;
  for (let count = 2; known.some((provider) => provider.name === name); count++) name = `${stem}${count}`;
  return name;
}

function serverCandidate(app: App, address: string, key: string | undefined): Candidate {
  const baseUrl = parseAddress(address);
  const known = app.providers.list();
  const name = nameFor(baseUrl, known);
  return known.some((provider) => provider.name === name) ? { name, key } : { name, baseUrl, key };
}

/** The providers as they would be with the candidate saved. */
function withCandidate(app: App, { name, baseUrl, key }: Candidate): Providers {
  if (!baseUrl && !key) return app.providers;
  const info = app.providers.list().find((provider) => provider.name === name);
  const provider = {
    baseUrl: baseUrl ?? info?.baseUrl,
    wire: info?.wire,
    ...app.settings.providers?.[name],
    retries: 0,
  };
  const settings = { providers: { [name]: provider } };
  return new Providers({ settings, env: app.env, keys: key ? { [name]: key } : {}, learned: new Map() });
}

/** Empty for a server that offers no list. */
async function modelsOf(app: App, candidate: Candidate, signal: AbortSignal): Promise<string[]> {
  const limit = AbortSignal.timeout(LIST_MS);
  try {
    return await withCandidate(app, candidate).listModels(candidate.name, AbortSignal.any([signal, limit]));
  } catch (error) {
    if (error instanceof ModelError && error.failure === 'not_found') return [];
    throw limit.aborted ? new CairnError(`No answer within ${LIST_MS / 1000} s. Check the address.`) : error;
  }
}

/** Asks the model for one word, and throws the reason if it does not answer. */
async function tryModel(app: App, candidate: Candidate, model: string, signal: AbortSignal): Promise<void> {
  let failure: string | undefined;
  for await (const { ok, detail } of diagnose(withCandidate(app, candidate), `${candidate.name}/${model}`, signal))
    failure = ok ? undefined : detail;
  if (failure) throw new CairnError(failure);
}

/** A provider's error, less its advice to run the set-up or to mend a setting that has not been saved. */
export function explainFailure(error: unknown): string {
  const [cause = '', ...advice] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
  return [cause, ...advice.filter((sentence) => !/cairn auth|providers\./.test(sentence))].join(' ');
}

/** Makes the model the default, and returns its full name. */
function saveCandidate(app: App, { name, baseUrl, key }: Candidate, model: string): string {
  // A new server must not inherit a key that an earlier one of its name left behind.
  if (key || baseUrl) app.saveKey(name, key);
  if (baseUrl) app.saveSetting(['providers', name], { wire: 'chat', baseUrl });
  app.saveSetting(['model'], `${name}/${model}`);
  return `${name}/${model}`;
}

export function isKeyRefused(error: unknown): boolean {
  return error instanceof ModelError && error.failure === 'auth';
}

export function createProviderSetup(app: App): ProviderSetup {
  return {
    keysFile: homeRelative(app.paths.keysFile, app.env.HOME ?? ''),
    providers: () => app.providers.list(),
    findOllama: async (signal) =>
      (await findLocalServers(app.env, signal)).find(({ kind }) => kind === 'ollama')?.models.map(({ id }) => id),
    serverAt: (address, key) => serverCandidate(app, address, key),
    listModels: (candidate, signal) => modelsOf(app, candidate, signal),
    tryModel: (candidate, model, signal) => tryModel(app, candidate, model, signal),
    save: (candidate, model) => saveCandidate(app, candidate, model),
  };
}
