import { readKeys } from '../../config/keys.ts';
import { LOOK_UP_MS, withDeadline } from '../../platform/timing.ts';
import { CairnError, messageOf, RefusedError } from '../../protocol/errors.ts';
import { ModelError } from '../../protocol/model.ts';
import { diagnose } from '../../providers/diagnose.ts';
import { isLocal } from '../../providers/endpoint.ts';
import { findLocalServers, type LocalServer } from '../../providers/local/find-servers.ts';
import { loadOllamaModel, lookUpFacts, type ServerFacts } from '../../providers/local/server-facts.ts';
import { isSmallWindow, SERVER_NAMES, windowRemedy } from '../../providers/local/small-window.ts';
import { PRESETS } from '../../providers/presets.ts';
import { Providers } from '../../providers/registry.ts';
import type { Cairn } from '../api/cairn.ts';
import type { ModelWindow, ProviderCandidate, ProviderSetup } from '../api/provider-setup.ts';
import type { LiveProject } from '../project/project.ts';

type SetupHost = Pick<Cairn, 'env' | 'paths' | 'saveKey' | 'saveSetting'> & { project: LiveProject };

const SERVER_TITLES = new Map<string, string>(Object.entries(SERVER_NAMES));
const LIST_MS = 20_000;
const LOAD_MS = 120_000;
const NEARBY = /^(localhost|[\d.]+|\[.*\]|[^.]+|.*\.(local|lan|internal))$/;

/** An address as people paste it: perhaps with no scheme, with no `/v1`, or with an endpoint's path. */
export function parseAddress(typed: string, basePath: string = '/v1'): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const full = hasScheme ? text : `http://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new CairnError('That is not a web address. Write it like http://127.0.0.1:8080/v1');
  if (!hasScheme && !NEARBY.test(url.hostname)) url.protocol = 'https:';
  url.pathname = url.pathname.replace(/(\/(chat\/completions|models))?\/*$/, '') || basePath;
  return url.href;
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

function serverCandidate(cairn: SetupHost, address: string, key: string | undefined): ProviderCandidate {
  const baseUrl = parseAddress(address);
  const known = cairn.project.providers.list();
  const name = nameFor(baseUrl, known);
  return known.some((provider) => provider.name === name) ? { name, key } : { name, baseUrl, key };
}

/** The providers as they would be with the candidate saved. */
function withCandidate(cairn: SetupHost, { name, baseUrl, key }: ProviderCandidate): Providers {
  if (!baseUrl && !key) return cairn.project.providers;
  const provider = { ...cairn.project.settings.providers?.[name], ...(baseUrl && { baseUrl }), retries: 0 };
  const saved = PRESETS.has(name) ? readKeys(cairn.paths.keysFile) : {};
  const keys = key ? { [name]: key } : saved;
  return new Providers({ settings: { providers: { [name]: provider } }, env: cairn.env, keys, learned: new Map() });
}

/** A server is looked for where requests would go, and the settings come before the environment in that. */
function findServers(cairn: SetupHost, signal: AbortSignal): Promise<LocalServer[]> {
  const env = { ...cairn.env };
  for (const [name, { baseUrl }] of Object.entries(cairn.project.settings.providers ?? {})) {
    const variable = PRESETS.get(name)?.baseUrlEnv;
    if (variable && baseUrl) env[variable] = baseUrl;
  }
  return findLocalServers(env, signal);
}

async function modelsOf(cairn: SetupHost, candidate: ProviderCandidate, signal: AbortSignal): Promise<string[]> {
  const limit = AbortSignal.timeout(LIST_MS);
  try {
    return await withCandidate(cairn, candidate).listModels(candidate.name, AbortSignal.any([signal, limit]));
  } catch (error) {
    if (error instanceof ModelError && error.failure === 'not_found') return [];
    throw limit.aborted ? new CairnError(`No answer within ${LIST_MS / 1000} s. Check the address.`) : error;
  }
}

async function tryModel(
  cairn: SetupHost,
  candidate: ProviderCandidate,
  model: string,
  signal: AbortSignal,
): Promise<void> {
  let failure: string | undefined;
  for await (const { ok, detail } of diagnose(withCandidate(cairn, candidate), `${candidate.name}/${model}`, signal))
    failure = ok ? undefined : detail;
  if (failure) throw new CairnError(failure);
}

/** A provider's error, less its advice to run the set-up or to mend a setting that has not been saved. */
function rethrowForSetup(error: unknown): never {
  const [cause = '', ...advice] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
  const message = [cause, ...advice.filter((sentence) => !/cairn auth|providers\./.test(sentence))].join(' ');
  throw error instanceof ModelError && error.failure === 'auth' ? new RefusedError(message) : new CairnError(message);
}

/** The window that a local server really gives the model. Ollama and LM Studio know it only once that is loaded. */
async function windowOf(
  cairn: SetupHost,
  candidate: ProviderCandidate,
  model: string,
  signal: AbortSignal,
): Promise<ModelWindow | undefined> {
  const { endpoint } = withCandidate(cairn, candidate).target(`${candidate.name}/${model}`);
  if (!isLocal(endpoint)) return undefined;
  const lookUp = (): Promise<ServerFacts> => lookUpFacts(endpoint, model, withDeadline(signal, LOOK_UP_MS));
  let facts = await lookUp();
  if (!facts.window && (facts.kind === 'ollama' || facts.kind === 'lmstudio')) {
    if (facts.kind === 'ollama') await loadOllamaModel(endpoint, model, withDeadline(signal, LOAD_MS));
    else await tryModel(cairn, candidate, model, signal);
    facts = await lookUp();
  }
  const { window: tokens, kind } = facts;
  return tokens ? { tokens, remedy: isSmallWindow(tokens) ? windowRemedy(kind) : undefined } : undefined;
}

function saveCandidate(cairn: SetupHost, { name, baseUrl, key }: ProviderCandidate, model: string): string {
  const isNew = baseUrl !== undefined && !PRESETS.has(name);
  // A new server must not inherit a key that an earlier one of its name left behind.
  if (key || isNew) cairn.saveKey(name, key);
  if (isNew) cairn.saveSetting(['providers', name], { wire: 'chat', baseUrl });
  else if (baseUrl) cairn.saveSetting(['providers', name, 'baseUrl'], baseUrl);
  cairn.saveSetting(['model'], `${name}/${model}`);
  return `${name}/${model}`;
}

export function createProviderSetup(cairn: SetupHost): ProviderSetup {
  return {
    providers: () =>
      cairn.project.providers.list().map((info) => ({ ...info, serverTitle: SERVER_TITLES.get(info.name) })),
    findServers: (signal) => findServers(cairn, signal),
    serverAt: (address, key, name) =>
      name
        ? { name, key, baseUrl: parseAddress(address, PRESETS.get(name)?.basePath) }
        : serverCandidate(cairn, address, key),
    listModels: (candidate, signal) => modelsOf(cairn, candidate, signal).catch(rethrowForSetup),
    tryModel: (candidate, model, signal) => tryModel(cairn, candidate, model, signal).catch(rethrowForSetup),
    windowOf: (candidate, model, signal) => windowOf(cairn, candidate, model, signal).catch(rethrowForSetup),
    save: (candidate, model) => saveCandidate(cairn, candidate, model),
  };
}
