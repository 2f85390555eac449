import type { ProviderSettings } from '../config/schema.ts';
import { isLoopback } from '../platform/http/proxy.ts';
import type { Environment } from '../protocol/environment.ts';
import type { Wire } from '../protocol/messages.ts';
import type { Preset } from './presets.ts';

const RESPONSES_HOST = /^(\w+\.)?api\.openai\.com$|\.(openai|cognitiveservices|services\.ai)\.azure\.com$/;
const PRIVATE_HOST =
  /^(10|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))(\.\d+)+$|^\[f[cde]|^[\w-]+$|\.(local|lan|internal|home\.arpa)$/;

export function variable(env: Environment, name: string | undefined): string | undefined {
  return (name && env[name]?.trim()) || undefined;
}

/** On this machine, or on a private network. */
export function isNearby(url: URL): boolean {
  return isLoopback(url) || PRIVATE_HOST.test(url.hostname);
}

/** `OLLAMA_HOST` may be as little as a host or a port. */
function ollamaUrl(host: string): string {
  const address = host.includes('://') ? host : `http://${host.replace(/^:(?=\d)/, 'localhost:')}`;
  if (!URL.canParse(address)) return host;
  const url = new URL(address);
  if (address !== host && !/:\d+(\/|$)/.test(host)) url.port = '11434';
  if (url.hostname === '0.0.0.0') url.hostname = '127.0.0.1';
  return `${url.href.replace(/(\/v1)?\/*$/, '')}/v1`;
}

/** Adds `basePath` to an address that stops short of it. */
function completed(address: string, basePath: string | undefined): string {
  if (!basePath || !URL.canParse(address)) return address;
  const url = new URL(address);
  if (!`${basePath}/`.startsWith(url.pathname.replace(/\/?$/, '/'))) return address;
  url.pathname = basePath;
  return url.href;
}

/** The address that the user gave, in the settings or the environment. */
export function givenAddress(
  name: string,
  preset: Preset | undefined,
  { baseUrl }: ProviderSettings,
  env: Environment,
): string | undefined {
  if (baseUrl !== undefined) return name === 'azure' ? completed(baseUrl.trim(), preset?.basePath) : baseUrl.trim();
  const fromEnv = variable(env, preset?.baseUrlEnv);
  return fromEnv && (name === 'ollama' ? ollamaUrl(fromEnv) : completed(fromEnv, preset?.basePath));
}

export function presetAddress(preset: Preset | undefined, env: Environment): string {
  const region = variable(env, 'AWS_REGION') ?? variable(env, 'AWS_DEFAULT_REGION') ?? '';
  // Anything but a region's name would send the key to another host.
  return preset?.baseUrl.replace('{region}', /^[a-z\d-]+$/.test(region) ? region : 'us-east-1') ?? '';
}

/** The wire for an address that the user gave. What stands in for OpenAI elsewhere seldom has the Responses API. */
export function wireAt(address: string, name: string, preset: Preset | undefined): Wire {
  const { hostname = '', pathname = '' } = URL.canParse(address) ? new URL(address) : {};
  if (name === 'anthropic' || (preset?.wire === 'anthropic' && pathname.includes('/anthropic'))) return 'anthropic';
  // Azure's older addresses, which name a deployment, have only Chat Completions.
  const current = name === 'azure' ? /\/openai\/v1\/?$/.test(pathname) : /\/v1\/?$/.test(pathname);
  return current && (name === 'azure' || RESPONSES_HOST.test(hostname)) ? 'responses' : 'chat';
}
