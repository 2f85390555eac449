import { readKeys } from '../../../src/config/keys.ts';
import { LOOK_UP_MS, withDeadline } from '../../../src/platform/timing.ts';
import { CairnError, messageOf } from '../../../src/protocol/errors.ts';
import { ModelError } from '../../../src/protocol/model.ts';
import { diagnose } from '../../../src/providers/diagnose.ts';
import { isLocal } from '../../../src/providers/endpoint.ts';
import { findLocalServers, type LocalServer } from '../../../src/providers/local/find-servers.ts';
import { loadOllamaModel, lookUpFacts, type ServerFacts } from '../../../src/providers/local/server-facts.ts';
import { isSmallWindow, windowRemedy } from '../../../src/providers/local/small-window.ts';
import { PRESETS } from '../../../src/providers/presets.ts';
import { type ProviderInfo, Providers } from '../../../src/providers/registry.ts';
import type { LiveCairn } from '../../../src/runtime/cairn.ts';
import { homeRelative } from '../../text/format.ts';

/** A provider that is being set up. Nothing is saved until it has a model. */
export interface Candidate {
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

/** What set-up needs from the engine. */
export interface ProviderSetup {
  /** Where a key would be saved, fit to show. */
  keysFile: string;
  providers(): ProviderInfo[];
  /** The Ollama, llama.cpp and LM Studio servers that answer. */
  findServers(signal: AbortSignal): Promise<LocalServer[]>;
  /** `name` is that of a preset with no address of its own. Without it, the server is named after its host. */
  serverAt(address: string, key: string | undefined, name?: string): Candidate;
  listModels(candidate: Candidate, signal: AbortSignal): Promise<string[]>;
  tryModel(candidate: Candidate, model: string, signal: AbortSignal): Promise<void>;
  /** Undefined for a hosted model, and where the server does not say. */
  windowOf(candidate: Candidate, model: string, signal: AbortSignal): Promise<ModelWindow | undefined>;
  save(candidate: Candidate, model: string): string;
  defaultProfile(): string | undefined;
  saveProfile(name: string): void;
}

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

function serverCandidate(cairn: LiveCairn, address: string, key: string | undefined): Candidate {
  const baseUrl = parseAddress(address);
  const known = cairn.project.providers.list();
  const name = nameFor(baseUrl, known);
  return known.some((provider) => provider.name === name) ? { name, key } : { name, baseUrl, key };
}

/** The providers as they would be with the candidate saved. */
function withCandidate(cairn: LiveCairn, { name, baseUrl, key }: Candidate): Providers {
  if (!baseUrl && !key) return cairn.project.providers;
  const provider = { ...cairn.project.settings.providers?.[name], ...(baseUrl && { baseUrl }), retries: 0 };
  const saved = PRESETS.has(name) ? readKeys(cairn.paths.keysFile) : {};
  const keys = key ? { [name]: key } : saved;
  return new Providers({ settings: { providers: { [name]: provider } }, env: cairn.env, keys, learned: new Map() });
}

/** A server is looked for where requests would go, and the settings come before the environment in that. */
function findServers(cairn: LiveCairn, signal: AbortSignal): Promise<LocalServer[]> {
  const env = { ...cairn.env };
  for (const [name, { baseUrl }] of Object.entries(cairn.project.settings.providers ?? {})) {
    const variable = PRESETS.get(name)?.baseUrlEnv;
    if (variable && baseUrl) env[variable] = baseUrl;
  }
  return findLocalServers(env, signal);
}

/** Empty for a server that offers no list. */
async function modelsOf(cairn: LiveCairn, candidate: Candidate, signal: AbortSignal): Promise<string[]> {
  const limit = AbortSignal.timeout(LIST_MS);
  try {
    return await withCandidate(cairn, candidate).listModels(candidate.name, AbortSignal.any([signal, limit]));
  } catch (error) {
    if (error instanceof ModelError && error.failure === 'not_found') return [];
    throw limit.aborted ? new CairnError(`No answer within ${LIST_MS / 1000} s. Check the address.`) : error;
  }
}

/** Sends the model a short request, and throws the reason if it does not answer. */
async function tryModel(cairn: LiveCairn, candidate: Candidate, model: string, signal: AbortSignal): Promise<void> {
  let failure: string | undefined;
  for await (const { ok, detail } of diagnose(withCandidate(cairn, candidate), `${candidate.name}/${model}`, signal))
    failure = ok ? undefined : detail;
  if (failure) throw new CairnError(failure);
}

/** A provider's error, less its advice to run the set-up or to mend a setting that has not been saved. */
export function explainFailure(error: unknown): string {
  const [cause = '', ...advice] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
  return [cause, ...advice.filter((sentence) => !/cairn auth|providers\./.test(sentence))].join(' ');
}

/** The window that a local server really gives the model. Ollama and LM Studio know it only once that is loaded. */
async function windowOf(
  cairn: LiveCairn,
  candidate: Candidate,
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

/** Makes the model the default, and returns its full name. */
function saveCandidate(cairn: LiveCairn, { name, baseUrl, key }: Candidate, model: string): string {
  const isNew = baseUrl !== undefined && !PRESETS.has(name);
  // A new server must not inherit a key that an earlier one of its name left behind.
  if (key || isNew) cairn.saveKey(name, key);
  if (isNew) cairn.saveSetting(['providers', name], { wire: 'chat', baseUrl });
  else if (baseUrl) cairn.saveSetting(['providers', name, 'baseUrl'], baseUrl);
  cairn.saveSetting(['model'], `${name}/${model}`);
  return `${name}/${model}`;
}

export function isKeyRefused(error: unknown): boolean {
  return error instanceof ModelError && error.failure === 'auth';
}

export function createProviderSetup(cairn: LiveCairn): ProviderSetup {
  return {
    keysFile: homeRelative(cairn.paths.keysFile, cairn.env.HOME ?? ''),
    providers: () => cairn.project.providers.list(),
    findServers: (signal) => findServers(cairn, signal),
    serverAt: (address, key, name) =>
      name
        ? { name, key, baseUrl: parseAddress(address, PRESETS.get(name)?.basePath) }
        : serverCandidate(cairn, address, key),
    listModels: (candidate, signal) => modelsOf(cairn, candidate, signal),
    tryModel: (candidate, model, signal) => tryModel(cairn, candidate, model, signal),
    windowOf: (candidate, model, signal) => windowOf(cairn, candidate, model, signal),
    defaultProfile: () => cairn.project.settings.agent,
    saveProfile: (name) => cairn.saveSetting(['agent'], name),
    save: (candidate, model) => saveCandidate(cairn, candidate, model),
  };
}
