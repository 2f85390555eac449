import fs from 'node:fs';
import { expect, test } from 'vitest';
import { dialogOf } from '../support/dialog.ts';
import { startModel } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const SECRET = 'sk-never-drawn-42';

/** A variable that names a working address for llama.cpp would make it the default, and skip set-up. */
async function firstRun(prepare = (_project) => {}) {
  const p = await project();
  fs.rmSync(p.settingsFile);
  const s = await openScreen(p, [], { env: { LLAMACPP_BASE_URL: 'none', ...(await prepare(p)) } });
  await s.see('Choose where your model runs');
  return { p, s, settings: () => JSON.parse(fs.readFileSync(p.settingsFile, 'utf8')) };
}

test('a first run finds Ollama, and two keys later it is in use', async () => {
  const { p, s, settings } = await firstRun();
  expect(dialogOf(s)).toMatchSnapshot();
  s.key('enter');
  await s.see('Choose a model from Ollama');
  s.key('enter');
  await expect.poll(s.status).toMatch(/ollama.*scripted/);
  expect(settings()).toEqual({ model: 'ollama/scripted' });
  p.model.script = ['Hello there.'];
  s.send('hi');
  await s.see('Hello there.');
});

test('a refused key is explained, kept for fixing and never drawn, and nothing is saved until it works', async () => {
  const { p, s, settings } = await firstRun();
  const server = await startModel();
  server.script = [{ status: 401, body: { error: { message: `Unknown key ${SECRET}` } } }];
  s.send('another');
  s.send(server.origin);
  s.paste(`${SECRET}\n`);
  s.key('enter');
  await s.see('Choose a model from local');
  s.key('enter');
  await s.see(/Key +•{17} [^$]*401/);
  expect(s.text()).toContain(server.origin);
  expect(fs.existsSync(p.settingsFile)).toBe(false);
  s.send('x');
  await s.see('Choose a model from local');
  s.send('my-own');
  await expect.poll(s.status).toMatch(/local.*my-own/);
  expect(server.requests.at(-1).headers.authorization).toBe(`Bearer ${SECRET}x`);
  expect(settings()).toEqual({
    providers: { local: { wire: 'chat', baseUrl: `${server.origin}/v1` } },
    model: 'local/my-own',
  });
  expect(fs.statSync(p.open().paths.keysFile).mode & 0o777).toBe(0o600);
  expect(s.raw()).not.toContain('never-drawn');
});

test('/auth shows a key that is in the environment, and does not ask for it', async () => {
  const p = await project();
  const s = await openScreen(p, [], { env: { OPENAI_API_KEY: SECRET, OPENAI_BASE_URL: `${p.model.origin}/v1` } });
  s.send('/auth');
  await s.see(/› +openai +✓ key found in OPENAI_API_KEY/);
  s.key('enter');
  await s.see('Choose a model from openai');
  s.key('enter');
  await expect.poll(s.status).toMatch(/openai.*scripted/);
  expect(s.raw()).not.toContain(SECRET);
});

test('/auth finds llama.cpp, shows its small window, and makes lean the profile after a y', async () => {
  const p = await project();
  const server = await startModel();
  server.models = [{ id: 'tiny', owned_by: 'llamacpp' }];
  server.routes['/props'] = { default_generation_settings: { n_ctx: 8192 } };
  const before = fs.readFileSync(p.settingsFile, 'utf8');
  const s = await openScreen(p, [], { env: { LLAMACPP_BASE_URL: server.origin } });
  s.send('/auth');
  await s.see(/llama\.cpp +✓ running, with 1 model · window of 8,192 tokens/);
  s.send('llamacpp');
  await s.see(/tiny +window of 8,192 tokens/);
  s.key('enter');
  await s.see('--ctx-size');
  expect(dialogOf(s)).toMatchSnapshot();
  expect(fs.readFileSync(p.settingsFile, 'utf8')).toBe(before);
  s.key('y');
  await expect.poll(s.status).toMatch(/lean.*tiny/);
  expect(JSON.parse(fs.readFileSync(p.settingsFile, 'utf8'))).toMatchObject({ model: 'llamacpp/tiny', agent: 'lean' });
  expect(server.requests).toEqual([]);
});

test('Ollama loads the model to tell its window, and an n keeps the profile', async () => {
  const { s, settings } = await firstRun(({ model }) => {
    model.routes['/api/ps'] = { models: [] };
    model.routes['/api/generate'] = () => {
      model.routes['/api/ps'] = { models: [{ name: 'scripted', context_length: 4096 }] };
      return {};
    };
  });
  s.key('enter');
  await s.see('Choose a model from Ollama');
  s.key('enter');
  await s.see(/window of 4,096 tokens[^$]*OLLAMA_CONTEXT_LENGTH/);
  s.key('n');
  await expect.poll(s.status).toMatch(/ollama.*scripted/);
  expect(settings()).toEqual({ model: 'ollama/scripted' });
});

test('LM Studio tells its window once it has answered, and a large one is only reported', async () => {
  const server = await startModel();
  const { s, settings } = await firstRun(() => {
    server.routes['/api/v0/models'] = () => ({
      data: [{ id: 'scripted', loaded_context_length: server.requests.length > 0 ? 65_536 : undefined }],
    });
    return { LMSTUDIO_BASE_URL: server.origin };
  });
  s.send('lmstudio');
  await s.see('Choose a model from LM Studio');
  s.key('enter');
  await s.see('lmstudio/scripted has a window of 65,536 tokens.');
  expect(settings()).toEqual({ model: 'lmstudio/scripted' });
});

test('Azure is asked for its address, which is saved beside the preset', async () => {
  const { s, settings } = await firstRun();
  const server = await startModel();
  s.send('azure');
  await s.see(/Address +https:\/\/your-resource/);
  s.send(server.origin);
  s.send(SECRET);
  await s.see('Choose a model from azure');
  s.send('my-deployment');
  await expect.poll(s.status).toMatch(/azure.*my-deployment/);
  expect(server.requests.at(-1)).toMatchObject({
    url: '/openai/v1/responses',
    headers: { authorization: `Bearer ${SECRET}` },
  });
  expect(settings()).toEqual({
    providers: { azure: { baseUrl: `${server.origin}/openai/v1` } },
    model: 'azure/my-deployment',
  });
});
