import type { CoreSettings, ProviderSettings } from '../config/schema.ts';
import type { Environment } from '../protocol/environment.ts';
import type { Wire } from '../protocol/messages.ts';
import { givenAddress, isNearby, presetAddress, variable, wireAt } from './address.ts';
import { KeyCommand } from './key-command.ts';
import { SERVER_NAMES } from './local/small-window.ts';
import { NAMED_MODELS, namedId, PRESETS, type Preset } from './presets.ts';

export interface ProviderSources {
  settings: CoreSettings;
  env: Environment;
  /** Typed into `cairn auth`, by provider name. The environment wins. */
  keys: Readonly<Record<string, string>>;
  /** Keeps quirks and limits from one run to the next. */
  learned: { get(key: string): string | undefined; set(key: string, value: string): void };
  /** The key commands in use, for an owner that keeps them while it reloads the settings. */
  keyCommands?: Map<string, KeyCommand>;
  secrets?(): readonly string[];
}

export type KeySource = 'command' | 'environment' | 'saved' | 'none';

/** A provider as its preset, the settings and the environment together describe it. */
export interface Endpoint {
  name: string;
  wire: Wire;
  /** Empty when the settings give none. */
  baseUrl: string;
  preset?: Preset;
  settings: ProviderSettings;
  key?: string;
  keySource: KeySource;
  /** Gives the key in place of `key`; see `withKey`. */
  keyCommand?: KeyCommand;
  /** The variable that holds the key, or would. */
  keyEnv?: string;
  needsKey: boolean;
  /** Whether the user has given it a key, an address or settings. */
  setUp: boolean;
  defaultModel?: string;
  /** All that a request carries, the key included. */
  headers: Record<string, string>;
  /** Every key of the user's, this provider's or not. */
  secrets(): readonly string[];
  env: Environment;
}

/** Variables that add headers to their own vendor's requests. */
export const HEADER_VARIABLES = ['OPENAI_ORG_ID', 'OPENAI_PROJECT_ID', 'ANTHROPIC_CUSTOM_HEADERS'];

function vendorHeaders({ name, baseUrl, preset, env }: Omit<Endpoint, 'headers'>): Array<[string, string | undefined]> {
  if (name === 'openai' && baseUrl === preset?.baseUrl)
    return [
      ['openai-organization', variable(env, 'OPENAI_ORG_ID')],
      ['openai-project', variable(env, 'OPENAI_PROJECT_ID')],
    ];
  if (name !== 'anthropic') return [];
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^\s*([\w-]+)\s*:(.*)$/gm);
  return [...lines].map(([, header = '', value]) => [header, value]);
}

function headersFor(endpoint: Omit<Endpoint, 'headers'>): Record<string, string> {
  const { wire, key, keyEnv, keyCommand, settings } = endpoint;
  const bearer = wire !== 'anthropic' || keyEnv === 'ANTHROPIC_AUTH_TOKEN';
  const headers: Array<[string, string | undefined]> = [
    // A command may print an Anthropic key or a gateway's token, so it goes both ways.
    ['authorization', bearer || keyCommand ? key && `Bearer ${key}` : undefined],
    ['x-api-key', bearer ? undefined : key],
    ['anthropic-version', wire === 'anthropic' ? '2023-06-01' : undefined],
    ...vendorHeaders(endpoint),
    ...Object.entries(settings.headers ?? {}),
  ];
  return Object.fromEntries(headers.flatMap(([name, value]) => (value ? [[name.toLowerCase(), value.trim()]] : [])));
}

/** Claude Code's variable may hold one of its aliases, or end in a mark for the long window. */
function defaultModelOf(
  name: string,
  preset: Preset | undefined,
  { models }: ProviderSettings,
  env: Environment,
): string | undefined {
  const wanted = variable(env, preset?.modelEnv)?.replace(/\[1m]$/i, '');
  const isAlias = wanted === undefined || ['default', 'opusplan'].includes(wanted);
  const named = NAMED_MODELS.find(
    (model) => model.provider === name && (isAlias ? model.default : model.alias === wanted),
  );
  const [builtIn, configured] = [named && namedId(named, env), Object.keys(models ?? {})[0]];
  if (!isAlias) return builtIn ?? wanted;
  return preset?.lastResort ? (configured ?? builtIn) : (builtIn ?? configured);
}

function keyCommandOf(
  name: string,
  { apiKeyCommand }: ProviderSettings,
  { env, keyCommands }: Pick<ProviderSources, 'env' | 'keyCommands'>,
): KeyCommand | undefined {
  if (!apiKeyCommand) return undefined;
  const command = keyCommands?.get(`${name} ${apiKeyCommand}`) ?? new KeyCommand(name, apiKeyCommand, env);
  keyCommands?.set(`${name} ${apiKeyCommand}`, command);
  return command;
}

export function resolveEndpoint(name: string, sources: Omit<ProviderSources, 'learned'>): Endpoint {
  const { env } = sources;
  const preset = PRESETS.get(name);
  const configured = sources.settings.providers?.[name];
  const settings = configured ?? {};
  const address = givenAddress(name, preset, settings, env);
  const keyCommand = keyCommandOf(name, settings, sources);
  const keyEnvs = settings.apiKeyEnv ? [settings.apiKeyEnv] : (preset?.keyEnvs ?? []);
  const keyEnv = keyEnvs.find((candidate) => variable(env, candidate)) ?? keyEnvs[0];
  const saved = Object.hasOwn(sources.keys, name) ? sources.keys[name]?.trim() : undefined;
  const key = keyCommand ? undefined : (variable(env, keyEnv) ?? (saved || undefined));
  const keySource = keyCommand ? 'command' : variable(env, keyEnv) ? 'environment' : key ? 'saved' : 'none';
  // An address of the user's own may be a gateway that takes no key.
  const ownAddress = preset?.baseUrl ? address : settings.baseUrl;
  const endpoint: Omit<Endpoint, 'headers'> = {
    name,
    wire: settings.wire ?? (address ? wireAt(address, name, preset) : (preset?.wire ?? 'chat')),
    baseUrl: address ?? presetAddress(preset, env),
    preset,
    settings,
    key,
    keySource,
    keyCommand,
    keyEnv,
    needsKey: Boolean(settings.apiKeyEnv || (preset && !preset.keyOptional && !ownAddress)),
    setUp: Boolean(address || configured || (preset?.onlyByName ? saved : key)),
    secrets: sources.secrets ?? (() => []),
    defaultModel: defaultModelOf(name, preset, settings, env),
    env,
  };
  return { ...endpoint, headers: headersFor(endpoint) };
}

export function usingKey(endpoint: Endpoint, key: string): Endpoint {
  return { ...endpoint, key, headers: headersFor({ ...endpoint, key }) };
}

export function lacksKey({ needsKey, keySource }: Endpoint): boolean {
  return needsKey && keySource === 'none';
}

/** A server that the user runs, and may restart with other options at any time. */
export function isLocal({ baseUrl, name }: Endpoint): boolean {
  return Object.hasOwn(SERVER_NAMES, name) || isNearby(new URL(baseUrl));
}

/** The address of an API path such as `/models`. A query in the base URL is kept. */
export function urlOf({ baseUrl, wire }: Endpoint, path: string): URL {
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/+$/, '');
  url.pathname = (wire === 'anthropic' ? `${base.replace(/\/v1$/, '')}/v1` : base) + path;
  return url;
}

/** The base URL without the password or query that it may hold. */
export function publicUrl({ baseUrl }: Endpoint): string {
  return baseUrl.replace(/\/\/[^/]*@/, '//').replace(/\?.*/s, '');
}

export function secretsOf({ key, keyCommand, headers, baseUrl }: Endpoint): string[] {
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  const named = [...Object.entries(headers), ...(url?.searchParams ?? [])];
  const values = named.filter(([name]) => /auth|key|token|secret|cookie|passw|credential|sig/i.test(name));
  return [
    key,
    ...(keyCommand?.issued ?? []),
    url?.password,
    ...values.map(([, value]) => value.replace(/^(Bearer|Basic)\s+/i, '')),
  ].flatMap((secret) => secret || []);
}
