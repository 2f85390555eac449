import { LOOK_UP_MS, withDeadline } from '../platform/timing.ts';
import { messageOf } from '../protocol/errors.ts';
import { callsOf, type ToolSchema, userMessage } from '../protocol/messages.ts';
import { type Model, ModelError } from '../protocol/model.ts';
import { isListedAs } from './catalogue.ts';
import { type Endpoint, isLocal, lacksKey } from './endpoint.ts';
import { lookUpFacts } from './local/server-facts.ts';
import { isSmallWindow, LEAN_ADVICE, windowRemedy } from './local/small-window.ts';
import type { Providers } from './registry.ts';

/** A local model may first have to be loaded. */
const LIMIT_MS = { hosted: 20_000, local: 120_000 };

const PROBE_TOOL: ToolSchema = {
  name: 'greet',
  description: 'Greet someone by name.',
  parameters: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
};

export interface Finding {
  name: string;
  ok: boolean;
  /** It works, but the user should read the detail. */
  note?: boolean;
  detail: string;
}

function checkKey(endpoint: Endpoint): Finding {
  const { name, keySource, keyEnv } = endpoint;
  if (lacksKey(endpoint))
    return { name: 'key', ok: false, detail: `There is no key for ${name}. Run \`cairn auth\`, or set ${keyEnv}.` };
  const details = {
    command: `From providers.${name}.apiKeyCommand`,
    environment: `Found in ${keyEnv}`,
    saved: 'Saved by `cairn auth`',
    none: 'None is needed',
  };
  return { name: 'key', ok: true, detail: details[keySource] };
}

/** llama.cpp and many gateways answer to ids that they do not list. */
function checkPresence({ provider, id }: Model, ids: string[], answers: boolean): Finding {
  if (ids.some((listed) => isListedAs(id, listed)))
    return { name: 'model', ok: true, detail: `${provider} lists ${id}` };
  const detail = answers
    ? `${provider} does not list ${id}, but answers to it`
    : `${provider} does not list ${id}. \`cairn models\` shows what it has.`;
  return { name: 'model', ok: answers, detail };
}

/** Runs one check within the time limit. Only the caller's own abort is thrown. */
async function within<Value>(
  ms: number,
  signal: AbortSignal,
  run: (signal: AbortSignal) => Promise<Value>,
): Promise<{ value: Value } | { error: unknown }> {
  const limit = withDeadline(signal, ms);
  try {
    return { value: await run(limit) };
  } catch (error) {
    signal.throwIfAborted();
    const remedy = 'Check the address and network, or try another model.';
    return { error: limit.aborted ? new ModelError('unavailable', `No answer within ${ms / 1000} s`, remedy) : error };
  }
}

/** It offers a tool, as some models answer a plain chat and refuse every real request. */
async function checkChat(model: Model, ms: number, signal: AbortSignal): Promise<Finding> {
  const started = performance.now();
  const request = { system: '', tools: [PROBE_TOOL], history: [userMessage('Use the tool to greet Cairn.')] };
  let retried = '';
  const outcome = await within(ms, signal, (limited) =>
    model.stream(request, limited, (event) => {
      if (event.type === 'retry') retried = event.reason;
    }),
  );
  if ('error' in outcome) {
    const message = messageOf(outcome.error);
    return { name: 'chat', ok: false, detail: message.includes(retried) ? message : `${retried}. ${message}` };
  }
  const answered = `${model.id} answered in ${((performance.now() - started) / 1000).toFixed(1)} s`;
  if (callsOf(outcome.value).length) return { name: 'chat', ok: true, detail: `${answered}, and called a tool` };
  return { name: 'chat', ok: true, note: true, detail: `${answered}, but did not call the tool that it was asked to` };
}

async function checkWindow(model: Model, endpoint: Endpoint, signal: AbortSignal): Promise<Finding> {
  const tokens = await model.contextWindow();
  const size = `${tokens.toLocaleString('en-US')} tokens`;
  if (!isLocal(endpoint)) return { name: 'window', ok: true, detail: size };
  const { kind, window, atMost } = await lookUpFacts(endpoint, model.id, withDeadline(signal, LOOK_UP_MS));
  const { contextWindow = endpoint.settings.contextWindow } = endpoint.settings.models?.[model.id] ?? {};
  if (!window && !contextWindow) {
    const detail = `${size} is assumed, as the server does not say. Set providers.${endpoint.name}.contextWindow.`;
    return { name: 'window', ok: true, note: true, detail };
  }
  if (!isSmallWindow(tokens)) return { name: 'window', ok: true, detail: size };
  const remedy =
    tokens !== window
      ? 'The contextWindow setting holds it to that.'
      : atMost
        ? 'The model allows no more.'
        : windowRemedy(kind);
  return { name: 'window', ok: true, note: true, detail: `Only ${size}. ${remedy} ${LEAN_ADVICE}` };
}

/** Tries the key, the model list, a short chat with a tool, and the window. It stops once the rest must fail too. */
export async function* diagnose(
  providers: Providers,
  ref: string | undefined,
  signal: AbortSignal,
): AsyncIterable<Finding> {
  let model: Model;
  try {
    model = providers.model(ref);
  } catch (error) {
    yield { name: 'model', ok: false, detail: messageOf(error) };
    return;
  }
  const { endpoint } = providers.target(`${model.provider}/${model.id}`);
  const key = checkKey(endpoint);
  yield key;
  if (!key.ok) return;
  const listing = await within(LIMIT_MS.hosted, signal, (limited) => providers.listModels(model.provider, limited));
  if ('value' in listing) {
    yield { name: 'model list', ok: true, detail: `${listing.value.length} listed by ${model.provider}` };
  } else {
    const failure = listing.error instanceof ModelError ? listing.error.failure : undefined;
    // Many gateways have no list and work all the same; the chat tells those from a wrong address.
    const ok = failure === 'not_found';
    yield { name: 'model list', ok, detail: ok ? `${model.provider} offers none` : messageOf(listing.error) };
    if (failure === 'auth' || failure === 'unavailable') return;
  }
  const chat = await checkChat(model, LIMIT_MS[isLocal(endpoint) ? 'local' : 'hosted'], signal);
  if ('value' in listing) yield checkPresence(model, listing.value, chat.ok);
  yield chat;
  if (chat.ok) yield await checkWindow(model, endpoint, signal);
}
