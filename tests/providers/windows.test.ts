import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { userMessage } from '../../src/protocol/messages.ts';
import { findLocalServers } from '../../src/providers/local/find-servers.ts';
import { startModel } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { complaint, connect, HOSTED, never } from './connect.ts';

const tools = [{ name: 'read', description: 'Read.', parameters: { type: 'object' } }];
const loaded = (context_length) => ({ models: [{ name: 'scripted:latest', context_length }] });

test.each([
  { meta: { n_ctx: 16_384, n_ctx_train: 131_072 } },
  { max_model_len: 16_384 },
  { context_length: 16_384 },
  { max_context_length: 16_384 },
  { context_window: 16_384 },
])("the window is read from %j in a hosted provider's list, and kept", async (fields) => {
  const { server, model, restart } = await connect('chat', { host: HOSTED });
  server.models = ['other', { id: 'scripted', ...fields }];
  expect(await model.contextWindow()).toBe(16_384);
  server.models = [];
  expect(await restart().contextWindow()).toBe(16_384);
});

test.each([
  [{}, 272_000],
  [{ contextWindow: 900_000 }, 900_000],
])('with %j a GPT model is held to %i tokens', async (settings, window) => {
  const { server, model } = await connect('responses', { host: HOSTED, id: 'gpt-6.2-sol', ...settings });
  server.models = [{ id: 'gpt-6.2-sol', context_length: 1_050_000 }];
  expect(await model.contextWindow()).toBe(window);
});

test('a local server that is restarted with a larger window is believed, in the same run too', async () => {
  const { server, model, ask, restart } = await connect('chat');
  server.models = [{ id: 'x.gguf', owned_by: 'llamacpp', meta: { n_ctx: 8192 } }];
  server.script = [complaint('request exceeds the available context size (8192 tokens)')];
  await expect(ask()).rejects.toMatchObject({ failure: 'overflow' });
  expect(await model.contextWindow()).toBe(8192);
  server.models[0].meta.n_ctx = 65_536;
  expect(await restart().contextWindow()).toBe(65_536);
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => vi.useRealTimers());
  expect(await model.contextWindow()).toBe(65_536);
});

test('tools go in the prompt for a llama.cpp template that would drop them', async () => {
  const { server, ask, sent, of } = await connect('chat', { name: 'llamacpp' });
  server.routes['/props'] = { chat_template_caps: { supports_tools: false } };
  await ask({ tools });
  await ask({ tools });
  expect([sent().tools, sent().body.response_format.type]).toEqual([[], 'json_schema']);
  expect(of('notice')).toMatchObject([{ text: expect.stringContaining('structured output') }]);
});

describe('Ollama', () => {
  test('has its model loaded first, and a prompt that it would cut is never sent', async () => {
    const { server, ask } = await connect('chat', { name: 'ollama', contextWindow: 32_768 });
    server.routes['/api/ps'] = { models: [] };
    server.routes['/api/generate'] = () => {
      server.routes['/api/ps'] = loaded(4096);
      return { done: true };
    };
    const refusal = ask({ history: [userMessage('word '.repeat(5000))] });
    await expect(refusal).rejects.toMatchObject({
      failure: 'overflow',
      message: expect.stringMatching(/window of 4,096.*OLLAMA_CONTEXT_LENGTH/),
    });
    expect(server.requests).toEqual([]);
  });

  test('is said to be truncating only when it counts too few tokens', async () => {
    const { server, ask, of } = await connect('chat', { name: 'ollama' });
    const history = [userMessage('word '.repeat(10_000))];
    server.script = ['Fine.', { text: 'Eh?', usage: { input: 4096 } }];
    await ask({ history });
    expect(of('notice')).toEqual([]);
    await ask({ history });
    expect(of('notice')[0].text).toMatch(/truncating.*OLLAMA_CONTEXT_LENGTH/);
  });

  test('has its small window named by the first reply and by doctor, with the remedy and lean', async () => {
    const p = await project({ settings: { model: 'ollama/scripted' } });
    p.model.routes['/api/ps'] = loaded(4096);
    const said = /4,096 tokens.*OLLAMA_CONTEXT_LENGTH.*--agent lean/;
    const session = p.open().start();
    expect((await p.talk(session, ['Hi.'])).notices).toEqual([expect.stringMatching(said)]);
    expect((await p.talk(session, ['Hi.'])).notices).toEqual([]);
    expect(await p.ok(['doctor'])).toMatch(said);
  });
});

test('running servers are found with their real windows, and one of another kind is not taken for them', async () => {
  const [ollama, llama, studio] = await Promise.all([startModel(), startModel(), startModel()]);
  ollama.routes['/api/ps'] = loaded(4096);
  ollama.models = ['idle:latest', 'scripted:latest'];
  llama.models = [{ id: 'x.gguf', owned_by: 'llamacpp', meta: { n_ctx: 8192 } }];
  studio.routes['/api/v0/models'] = {
    data: [{ id: 'scripted', max_context_length: 99_999, loaded_context_length: 2048 }],
  };
  const env = {
    OLLAMA_HOST: new URL(ollama.origin).host,
    LLAMACPP_BASE_URL: llama.origin,
    LMSTUDIO_BASE_URL: studio.origin,
  };
  expect(await findLocalServers(env, never)).toMatchObject([
    { kind: 'ollama', models: [{ window: undefined }, { window: 4096 }] },
    { kind: 'llamacpp', baseUrl: `${llama.origin}/v1`, models: [{ id: 'x.gguf', window: 8192 }] },
    { kind: 'lmstudio', models: [{ window: 2048 }] },
  ]);
  const confused = { ...env, OLLAMA_HOST: llama.origin, LMSTUDIO_BASE_URL: `${studio.origin}/absent` };
  expect(await findLocalServers(confused, never)).toMatchObject([{ kind: 'llamacpp' }]);
});
