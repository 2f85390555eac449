import type { Choice, Choices, ProviderOffer, RunningServer } from '../../../src/index.ts';
import { plural } from '../../text/format.ts';

/** A provider's name cannot hold a slash, so these never clash with one. */
const OTHER_SERVER = '/server';
export const DEMO = '/demo';
const MODEL = '/model';

export function titleOf({ name, serverTitle }: ProviderOffer): string {
  return serverTitle ?? name;
}

export function formatWindow(tokens: number): string {
  return `window of ${tokens.toLocaleString('en-US')} tokens`;
}

function serverHint({ models }: RunningServer): string {
  const window = models.length === 1 ? models[0]?.window : undefined;
  return `✓ running, with ${plural(models.length, 'model')}${window ? ` · ${formatWindow(window)}` : ''}`;
}

function providerHint({ serverTitle, key, keyEnv, needsKey, preset, baseUrl }: ProviderOffer): string {
  if (!baseUrl) return key === 'none' ? 'enter an address and a key' : 'enter an address';
  if (serverTitle) return 'no server answered';
  if (key === 'environment') return `✓ key found in ${keyEnv}`;
  if (key === 'saved') return '✓ key saved';
  if (key === 'command') return '✓ key from apiKeyCommand';
  if (!preset) return baseUrl;
  return needsKey ? 'enter a key' : 'a key is optional';
}

/** What is ready to use comes first, and the local servers that did not answer come last. */
export function providerChoices(
  providers: readonly ProviderOffer[],
  servers: readonly RunningServer[],
  demo: boolean,
): Choices {
  const listed = (wanted: (info: ProviderOffer) => boolean): Choice[] =>
    providers.filter(wanted).map((info) => ({ label: titleOf(info), hint: providerHint(info), command: info.name }));
  const isServer = ({ serverTitle }: ProviderOffer): boolean => serverTitle !== undefined;
  const isReady = ({ key, preset, baseUrl }: ProviderOffer): boolean => baseUrl !== '' && (key !== 'none' || !preset);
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
  server: RunningServer | undefined,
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
