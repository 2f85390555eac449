import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { proxyFor } from '../../src/platform/http/proxy.ts';
import { request } from '../../src/platform/http/request.ts';
import { UsageError } from '../../src/protocol/errors.ts';
import { userMessage } from '../../src/protocol/messages.ts';
import { diagnose } from '../../src/providers/diagnose.ts';
import { fromTrace, toTrace } from '../../src/providers/trace.ts';
import { complaint, connect, HOSTED, image, listen, never, providersWith } from './connect.ts';

test.each([
  [{}, {}, undefined],
  [{ MISTRAL_API_KEY: 'k', GOOGLE_API_KEY: 'k' }, {}, 'gemini/gemini-3.8-flash'],
  [{ NVIDIA_API_KEY: 'k', NIM_MODEL: 'a/b' }, {}, 'nim/a/b'],
  [{ NVIDIA_API_KEY: 'k', LLM_MODEL: 'meta/llama' }, {}, 'nim/meta/llama'],
  [{ OPENAI_BASE_URL: 'http://127.0.0.1:1', OPENAI_MODEL: 'openai/oss' }, {}, 'openai/openai/oss'],
  [{ LLM_MODEL: 'opus' }, { model: 'haiku' }, 'haiku'],
  [{ ANTHROPIC_AUTH_TOKEN: 'k', ANTHROPIC_MODEL: 'house-model[1m]' }, {}, 'anthropic/house-model'],
  [{ ANTHROPIC_API_KEY: 'k', ANTHROPIC_MODEL: 'opus', ANTHROPIC_DEFAULT_OPUS_MODEL: 'big' }, {}, 'anthropic/big'],
  [{ GROQ_API_KEY: 'k', DEEPSEEK_API_KEY: 'k' }, {}, 'deepseek/deepseek-v4-pro'],
  [{ DEEPSEEK_API_KEY: 'k', NVIDIA_API_KEY: 'k', NIM_MODEL: 'a/b' }, {}, 'nim/a/b'],
  [{ DEEPSEEK_API_KEY: 'k' }, { providers: { own: { baseUrl: 'http://own/v1', models: { m: {} } } } }, 'own/m'],
  [{ DEEPSEEK_API_KEY: 'k', OLLAMA_HOST: 'own', LLM_MODEL: 'deepseek-r1' }, {}, 'deepseek-r1'],
  [{}, { providers: { groq: { baseUrl: 'http://own/v1', models: { m: {} } } } }, 'groq/m'],
  [{ HF_TOKEN: 'k' }, {}, undefined],
  [{ HF_TOKEN: 'k', LLM_MODEL: 'a/b' }, {}, 'a/b'],
])('with %j and settings %j the default is %s', (env, settings, ref) => {
  expect(providersWith(env, settings).defaultRef()).toBe(ref);
});

test('aliases, prefixed ids and bare ids resolve, and anything else is a usage error', () => {
  const providers = providersWith({}, { aliases: { big: 'opus', loop: 'loop' }, providers: { bare: {} } });
  expect(providers.model('big')).toMatchObject({ provider: 'anthropic', id: 'claude-opus-5-5' });
  expect(providers.model('openrouter/a/b:free')).toMatchObject({ provider: 'openrouter', id: 'a/b:free' });
  expect(providers.model('gpt-4.1').provider).toBe('openai');
  for (const ref of [undefined, 'antropic/x', 'ollama/', 'bare/x', 'loop'])
    expect(() => providers.model(ref)).toThrow(UsageError);
});

test("a vendor's key in the environment does not take a bare id away from the user's own server", () => {
  const env = { DEEPSEEK_API_KEY: 'k', HF_TOKEN: 'k' };
  expect(providersWith({ ...env, OLLAMA_HOST: 'own' }).model('deepseek-r1').provider).toBe('ollama');
  expect(providersWith(env).model('deepseek-flash').provider).toBe('deepseek');
  expect(providersWith(env).variables()).not.toContain('HF_TOKEN');
});

test.each([
  ['openai', { OPENAI_BASE_URL: 'https://eu.api.openai.com/v1' }, {}, 'responses https://eu.api.openai.com/v1'],
  ['openai', { OPENAI_BASE_URL: 'https://gateway.invalid/v1' }, {}, 'chat https://gateway.invalid/v1'],
  [
    'azure',
    { AZURE_OPENAI_BASE_URL: 'https://a.openai.azure.com/' },
    {},
    'responses https://a.openai.azure.com/openai/v1',
  ],
  ['own', {}, { baseUrl: 'https://a.openai.azure.com/openai/v1/' }, 'responses https://a.openai.azure.com/openai/v1/'],
  [
    'azure',
    {},
    { baseUrl: 'https://a.openai.azure.com/openai/deployments/d' },
    'chat https://a.openai.azure.com/openai/deployments/d',
  ],
  ['bedrock', { AWS_REGION: 'eu-west-1' }, {}, 'anthropic https://bedrock-runtime.eu-west-1.amazonaws.com/anthropic'],
  ['bedrock', { AWS_REGION: 'a.invalid/' }, {}, 'anthropic https://bedrock-runtime.us-east-1.amazonaws.com/anthropic'],
  ['bedrock', {}, { baseUrl: 'https://gateway.invalid/v1' }, 'chat https://gateway.invalid/v1'],
  ['llamacpp', { LLAMACPP_BASE_URL: 'http://box:9000' }, {}, 'chat http://box:9000/v1'],
])('%s with %j and %j speaks %s', (name, env, provider, expected) => {
  const { wire, baseUrl } = providersWith(env, { providers: { [name]: provider } }).target(`${name}/m`).endpoint;
  expect(`${wire} ${baseUrl}`).toBe(expected);
});

test('the environment beats a saved key, settings beat a preset, and every key is a secret', () => {
  const ovh = { baseUrl: 'http://u:pass@127.0.0.1:1/v1', headers: { 'X-Token': 'header' } };
  const providers = providersWith({ OVH_API_KEY: 'real' }, { providers: { ovh } }, { ovh: 'old', nim: 'saved' });
  expect(providers.list().filter(({ key }) => key !== 'none')).toMatchObject([
    { name: 'ovh', key: 'environment', baseUrl: 'http://127.0.0.1:1/v1' },
    { name: 'nim', key: 'saved' },
  ]);
  expect(providers.secrets().sort()).toEqual(['header', 'old', 'pass', 'real', 'saved']);
  expect(providers.knownModels()).toEqual(['ovh/gpt-oss-120b', 'nim/nvidia/nemotron-3.5-super-vl-120b-a12b']);
  expect(providers.variables()).toEqual(expect.arrayContaining(['OLLAMA_HOST', 'LLM_MODEL', 'OVH_API_KEY']));
});

async function findings({ providers }) {
  const all = [];
  for await (const { name, ok } of diagnose(providers, 'mock/scripted', never)) all.push(`${name} ${ok}`);
  return all;
}

test('a diagnosis tries the key, list, model and a chat with tools, and stops at a missing key', async () => {
  const working = await connect('anthropic');
  working.server.models = ['other'];
  expect(await findings(working)).toEqual(['key true', 'model list true', 'model true', 'chat true', 'window true']);
  working.server.always = ({ tools }) => (tools.length ? complaint('Bad request') : 'Hello.');
  expect(await findings(working)).toEqual(['key true', 'model list true', 'model false', 'chat false']);
  const keyless = await connect('chat', { apiKeyEnv: 'UNSET' });
  expect(await findings(keyless)).toEqual(['key false']);
  await expect(keyless.ask()).rejects.toThrow(/no key.*UNSET/);
  expect(keyless.server.requests).toEqual([]);
});

test("Anthropic's Models API gives the limits", async () => {
  const api = await listen((_, response) => response.end('{"max_input_tokens": 123000, "max_tokens": 9000}'));
  const env = { HTTP_PROXY: api.origin };
  const { ask, model } = await connect('anthropic', { name: 'anthropic', host: HOSTED, env });
  await expect(ask()).rejects.toThrow('instead of a stream');
  expect(api.seen.map(({ url }) => new URL(url).pathname)).toEqual(['/v1/models/scripted', '/v1/messages']);
  expect(await model.contextWindow()).toBe(123_000);
});

test('a request goes through the proxy and is decompressed; loopback and NO_PROXY go direct', async () => {
  const proxy = await listen((_, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync('unzipped')));
  const env = { HTTP_PROXY: proxy.origin, no_proxy: '.inside.invalid, port.invalid:81' };
  expect(await text((await request('http://site.invalid/page', { env })).body)).toBe('unzipped');
  expect(proxy.seen[0].url).toBe('http://site.invalid/page');
  const proxied = (host) => Boolean(proxyFor(new URL(`http://${host}`), env));
  expect(
    ['127.0.0.1', 'a.inside.invalid', 'port.invalid:81', 'port.invalid', 'notinside.invalid'].filter(proxied),
  ).toEqual(['port.invalid', 'notinside.invalid']);
});

test('a trace carries the conversation there and back, without notes or opaque fields', () => {
  const call = { type: 'call', id: 'a', name: 'read', arguments: '{}' };
  const reply = { role: 'assistant', stop: 'end', content: [call] };
  const messages = [
    userMessage('look', [image]),
    reply,
    { role: 'tool', callId: 'a', name: 'read', ok: true, text: 'A' },
  ];
  const sealed = { ...reply, content: [{ type: 'reasoning', text: 'hm', opaque: 'sealed' }, call] };
  const trace = JSON.stringify(
    toTrace([...messages.with(1, sealed), { role: 'note', kind: 'mode', text: 'Plan.' }], 'Be brief.'),
  );
  expect(trace).not.toMatch(/sealed|Plan/);
  expect(fromTrace(JSON.parse(trace))).toEqual({ system: 'Be brief.', messages });
  expect(fromTrace([{ role: 'assistant' }]).messages).toHaveLength(1);
  expect(() => fromTrace([{ role: 'tool', content: 'x' }])).toThrow('[0].tool_call_id');
});
