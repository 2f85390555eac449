import { expect, test } from 'vitest';
import { call } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { connected, everything } from './peers/peers.ts';

// The HTTP entries name no type, so the SSE one is found by falling back.
test.each(['stdio', 'http', 'sse'])('the reference server works in full over %s', async (type) => {
  const { p, session, talk } = await connected({ all: await everything(type) });
  const turn = await talk([
    call('mcp__all__get-sum', { a: 2, b: 3 }),
    call('mcp__all__get-tiny-image', {}),
    call('mcp__all__get-structured-content', { location: 'Chicago' }),
    call('mcp__all__trigger-long-running-operation', { duration: 0.2, steps: 2 }),
    call('mcp_resource', { server: 'all' }),
    call('mcp_resource', { server: 'all', uri: 'demo://resource/dynamic/text/1' }),
    call('mcp__all__get-roots-list', {}),
    call('mcp__all__get-sum', { a: 'two' }),
  ]);
  const [sum, , structured, , listed, read, roots, wrong] = turn.results;
  expect(turn.results.map(({ ok }) => ok)).toEqual([true, true, true, true, true, true, true, false]);
  expect(sum.text).toContain('5');
  expect(p.sent()).toContain('data:image/png;base64,');
  expect(structured.text.match(/humidity/g)).toHaveLength(1);
  expect(turn.of('tool_output')[0].delta).toBe('1/2\n');
  expect(listed.text).toMatch(/architecture\.md.*\{resourceId\}/s);
  expect(read.text).toContain('Resource 1');
  expect(roots.text).toContain(`file://${p.dir}`);
  expect(wrong.text).toContain('expected number');
  const { input } = await slash(session, '/all:args-prompt "San Juan" state=PR');
  expect(input.message.content[0].text).toContain('San Juan, PR');
});
