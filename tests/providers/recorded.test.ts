import fs from 'node:fs';
import { expect, test } from 'vitest';
import { callsOf, textOf } from '../../src/protocol/messages.ts';
import { connect } from './connect.ts';

const parameters = { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] };
const tools = [{ name: 'read', description: 'Read a file', parameters }];
const read = ['read', { path: 'a.txt' }];
const paris = 'The capital of France is Paris.';

// The bytes that llama.cpp 9222 and Ollama 0.24.0 sent for SmolLM2-1.7B-Instruct.
test.each([
  { file: 'llama-cpp-text', text: paris, usage: { input: 24, output: 8, cached: 3 } },
  { file: 'llama-cpp-call', text: '', calls: [read], usage: { input: 162, output: 31 } },
  { file: 'llama-cpp-cut', text: "I'm an AI", stop: 'length', usage: { input: 21, output: 4, cached: 11 } },
  {
    file: 'llama-cpp-structured',
    native: false,
    text: 'This is the content of the file a.txt.',
    calls: [read],
    usage: { input: 29, output: 59, cached: 28 },
  },
  { file: 'ollama-text', text: paris, usage: { input: 24, output: 8 } },
])('the real stream $file is read whole', async ({ file, native = true, text, calls = [], stop = 'end', usage }) => {
  const { server, ask, of } = await connect('chat', { models: { scripted: { tools: native } } });
  server.script = [{ sse: fs.readFileSync(new URL(`recorded/${file}.sse`, import.meta.url), 'utf8') }];
  const reply = await ask({ tools });
  expect(reply).toMatchObject({ stop, usage });
  expect(textOf(reply)).toBe(text);
  expect(of('text').reduce((all, { delta }) => all + delta, '')).toBe(text);
  expect(callsOf(reply).map((call) => [call.name, JSON.parse(call.arguments)])).toEqual(calls);
});
