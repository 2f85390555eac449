import { describe, expect, test, vi } from 'vitest';
import { sse, streams } from '../support/model/streams.ts';
import { KEY, project } from '../support/project.ts';
import { connect } from './connect.ts';

/** Past the points where deltas are joined and the schema is compiled. */
const LONG = 1100;
const WORD = 'twelve chars';
const usage = { input: 30, output: 7, cached: 5 };
const calls = [{ id: 'call_1', name: 'read', json: '{"path":"a/long/way/down.txt"}' }];

const WIRES = {
  chat: {
    provider: 'chat',
    error: { error: { message: 'it broke', code: 400 } },
    odd: [
      { model: null, choices: null, usage: null },
      { choices: [{ delta: null, finish_reason: null, error: null }], extra: 1 },
      { choices: [{ delta: { content: null, refusal: 7, tool_calls: null, reasoning_details: {} } }] },
      { choices: [{ delta: { content: [{ type: 'text', text: 'odd' }, { text: null }] } }], usage: { cost: 1 } },
      { choices: [null] },
    ],
  },
  responses: {
    provider: 'responses',
    error: { type: 'error', message: 'it broke', code: 'invalid_request_error' },
    odd: [
      { type: 'response.output_text.delta', output_index: 1, delta: null, item: null, response: null },
      { type: 'response.output_text.delta', output_index: 1, delta: 'odd', summary_index: 'x', logprobs: [] },
      { type: 'response.novel', item: { type: null }, response: { usage: {}, output: [null] } },
      { output_index: 1 },
    ],
  },
  anthropic: {
    provider: 'messages',
    error: { type: 'error', error: { type: 'invalid_request_error', message: 'it broke' } },
    odd: [
      { type: 'content_block_delta', index: 1, delta: null, usage: null, message: null },
      { type: 'content_block_delta', index: 1, delta: { text: 'odd', thinking: null, stop_reason: null, more: {} } },
      { type: 'content_block_start', index: 9, content_block: { type: 'novel', input: null, id: 7 } },
      { type: 'message_delta', delta: { stop_details: [] }, usage: { output_tokens: null } },
      { index: 1 },
    ],
  },
};

describe.each(Object.entries(WIRES))('on the %s wire', (wire, { provider, error, odd }) => {
  const halves = (words: number, end = '') =>
    streams[wire]({ model: 'scripted', reasoning: 'Let me think.', text: WORD.repeat(words) + end, calls, usage });
  const textOf = (events): string => events.map(({ delta }) => delta).join('');
  const shortened = (value: unknown): string => JSON.stringify(value).replaceAll(WORD, '');

  /** A schema stays compiled for as long as its module lives, so each reply gets modules of its own. */
  async function receive(words: number, between: object[], ends = true) {
    vi.resetModules();
    const { server, ask, of } = await (await import('./connect.ts')).connect(wire);
    const [opening, rest] = halves(words);
    server.script = [{ sse: sse(...opening, ...between, ...(ends ? rest : [])) }];
    const outcome = await ask().catch(({ message, midReply }) => ({
      failure: message.replace(/127\.0\.0\.1:\d+/g, ''),
      midReply,
    }));
    expect(textOf(of('text')).startsWith(WORD.repeat(words))).toBe(true);
    return shortened([outcome, textOf(of('text')), textOf(of('reasoning')), of('composing')]);
  }

  test.each([
    ['nulls and odd fields', odd, true, '"text":"odd"'],
    ['an error in the middle', [error], false, 'it broke'],
    ['no end', [], false, '"midReply":true'],
  ])('a long reply with %s is read as a short one is', async (_, between, ends, sign) => {
    const short = await receive(2, between, ends);
    expect(short).toContain(sign);
    expect(await receive(LONG, between, ends)).toBe(short);
  });

  test('an interrupted long reply has told all its words by the time that it ends', async () => {
    const { server, model } = await connect(wire);
    server.script = [{ text: WORD.repeat(LONG), hang: true }];
    const stop = new AbortController();
    const heard = [];
    const request = { system: '', tools: [], history: [{ role: 'user', content: [{ type: 'text', text: 'hi' }] }] };
    const reply = model.stream(request, stop.signal, (event) => {
      heard.push(event);
      if (heard.length === 51) stop.abort(new Error('stopped'));
    });
    await expect(reply).rejects.toThrow('stopped');
    const told = textOf(heard);
    await new Promise(setImmediate);
    expect([textOf(heard), told.replaceAll(WORD, '')]).toEqual([told, '']);
  });

  test('a key that is split across deltas is masked in a long reply as in a short one', async () => {
    const p = await project({ settings: { model: `${provider}/scripted` } });
    const chat = p.open().start();
    const said = [];
    for (const words of [2, 49, LONG]) {
      const turn = await p.talk(chat, [`${WORD.repeat(words)} is ${KEY}, I think`]);
      expect(JSON.stringify(turn.events) + turn.text).not.toContain(KEY);
      said.push(shortened([turn.text, turn.done.text]));
    }
    expect(new Set(said).size).toBe(1);
  });
});
