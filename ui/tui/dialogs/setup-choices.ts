import type { Choice, Choices } from '../../../src/protocol/command.ts';
import { plural } from '../../../src/protocol/wording.ts';
import type { ProviderInfo } from '../../../src/providers/registry.ts';

/** A provider's name cannot hold a slash, so these never clash with one. */
const OTHER_SERVER = '/server';
export const DEMO = '/demo';
const MODEL = '/model';

function hintFor({ key, keyEnv, needsKey, preset, baseUrl }: ProviderInfo): string {
  if (key === 'environment') return `✓ key found in ${keyEnv}`;
  if (key === 'saved') return '✓ key saved';
  if (!preset) return baseUrl;
  return needsKey ? 'enter a key' : 'a key is optional';
}

/** What is ready to use comes first. `ollama` is its models, when a server answered. */
export function providerChoices(
  providers: readonly ProviderInfo[],
  ollama: string[] | undefined,
  demo: boolean,
): Choices {
  const choice = (label: string, hint: string, command: string = label): Choice => ({ label, hint, command });
  const listed = (wanted: (info: ProviderInfo) => boolean): Choice[] =>
    providers.filter((info) => info.name !== 'ollama' && wanted(info)).map((info) => choice(info.name, hintFor(info)));
  const isReady = ({ key, preset }: ProviderInfo): boolean => key !== 'none' || !preset;
  const items = [
    ...listed(isReady),
    ...(ollama ? [choice('ollama', `✓ running, with ${plural(ollama.length, 'model')}`)] : []),
    ...(demo ? [choice('Try the demo', 'no key needed: a scripted model, the real tools', DEMO)] : []),
    choice('Another server', 'any OpenAI-compatible URL', OTHER_SERVER),
    ...listed((info) => !isReady(info)),
    ...(ollama ? [] : [choice('ollama', 'no server answered')]),
  ];
  return { title: 'Choose where your model runs', items };
}

export function modelChoices(provider: string, models: readonly string[], usual: string | undefined): Choices {
  const first = usual && (models.length === 0 || models.includes(usual)) ? [usual] : [];
  const items = [...new Set([...first, ...models])].map((label) => ({
    label,
    hint: label === usual ? 'default' : undefined,
    command: `${MODEL} ${label}`,
  }));
  const title = models.length > 0 ? `Choose a model from ${provider}` : `${provider} lists no models; type one's id`;
  return { title, items, other: MODEL };
}

export function modelOf(command: string): string {
  return command.slice(MODEL.length + 1);
}
