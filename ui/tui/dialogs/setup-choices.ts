import type { Choice, Choices } from '../../../src/protocol/command.ts';
import { plural } from '../../../src/protocol/wording.ts';
import type { LocalServer } from '../../../src/providers/local/find-servers.ts';
import { SERVER_NAMES } from '../../../src/providers/local/small-window.ts';
import type { ProviderInfo } from '../../../src/providers/registry.ts';

/** A provider's name cannot hold a slash, so these never clash with one. */
const OTHER_SERVER = '/server';
export const DEMO = '/demo';
const MODEL = '/model';

const SERVER_TITLES = new Map<string, string>(Object.entries(SERVER_NAMES));

export function titleOf({ name }: ProviderInfo): string {
  return SERVER_TITLES.get(name) ?? name;
}

export function formatWindow(tokens: number): string {
  return `window of ${tokens.toLocaleString('en-US')} tokens`;
}

function serverHint({ models }: LocalServer): string {
  const window = models.length === 1 ? models[0]?.window : undefined;
  return `✓ running, with ${plural(models.length, 'model')}${window ? ` · ${formatWindow(window)}` : ''}`;
}

function providerHint({ name, key, keyEnv, needsKey, preset, baseUrl }: ProviderInfo): string {
  if (!baseUrl) return key === 'none' ? 'enter an address and a key' : 'enter an address';
  if (SERVER_TITLES.has(name)) return 'no server answered';
  if (key === 'environment') return `✓ key found in ${keyEnv}`;
  if (key === 'saved') return '✓ key saved';
  if (key === 'command') return '✓ key from apiKeyCommand';
  if (!preset) return baseUrl;
  return needsKey ? 'enter a key' : 'a key is optional';
}

/** What is ready to use comes first, and the local servers that did not answer come last. */
export function providerChoices(
  providers: readonly ProviderInfo[],
  servers: readonly LocalServer[],
  demo: boolean,
): Choices {
  const listed = (wanted: (info: ProviderInfo) => boolean): Choice[] =>
    providers.filter(wanted).map((info) => ({ label: titleOf(info), hint: providerHint(info), command: info.name }));
  const isServer = ({ name }: ProviderInfo): boolean => SERVER_TITLES.has(name);
  const isReady = ({ key, preset, baseUrl }: ProviderInfo): boolean => baseUrl !== '' && (key !== 'none' || !preset);
  const items = [
    ...listed((info) => !isServer(info) && isReady(info)),
    ...servers.map((server) => ({ label: server.title, hint: serverHint(server), command: server.kind })),
    ...(demo
      ? [{ label: 'Try the demo', hint: 'no key needed: a scripted model, the real tools', command: DEMO }]
      : []),
    { label: 'Another server', hint: 'any OpenAI-compatible URL', command: OTHER_SERVER },
    ...listed((info) => !isServer(info) && !isReady(info)),
    ...listed((info) => isServer(info) && !servers.some(({ kind }) => kind === info.name)),
  ];
  return { title: 'Choose where your model runs', items };
}

export function modelChoices(
  provider: string,
  models: readonly string[],
  usual: string | undefined,
  server: LocalServer | undefined,
): Choices {
  const first = usual && (models.length === 0 || models.includes(usual)) ? [usual] : [];
  const items = [...new Set([...first, ...models])].map((label) => {
    const window = server?.models.find(({ id }) => id === label)?.window;
    const hint = window ? formatWindow(window) : label === usual ? 'default' : undefined;
    return { label, hint, command: `${MODEL} ${label}` };
  });
  const title = models.length > 0 ? `Choose a model from ${provider}` : `${provider} lists no models; type one's id`;
  return { title, items, other: MODEL };
}

export function modelOf(command: string): string {
  return command.slice(MODEL.length + 1);
}
