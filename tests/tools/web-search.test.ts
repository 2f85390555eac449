import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../support/model-server.ts';
import { project } from '../support/project.ts';

const SECRET = 'search-secret-0123456789';
const HIT = { url: 'https://docs.example.invalid/tax', title: 'Tax' };
const SERVICES = {
  SearXNG: (url) => ({ SEARXNG_URL: url }),
  Brave: (url) => ({ BRAVE_SEARCH_API_KEY: SECRET, BRAVE_SEARCH_BASE_URL: url }),
  Tavily: (url) => ({ TAVILY_API_KEY: SECRET, TAVILY_BASE_URL: url }),
};

async function searching(service, status, body, mode = 'auto') {
  const requests = [];
  const server = http.createServer(async (req, res) => {
    requests.push({ url: req.url, ...req.headers, body: await text(req) });
    res.writeHead(status, { location: '/elsewhere' }).end(JSON.stringify(body));
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const p = await project();
  Object.assign(p.env, SERVICES[service](`http://127.0.0.1:${server.address().port}`));
  const { results } = await p.talk(p.open({ mode }).start(), [call('WebSearch', { query: 'a & b' }), 'Done.']);
  return { requests, result: results[0] };
}

test.each([
  ['SearXNG', { results: [{ ...HIT, content: 'R&D is 19%' }] }, { url: '/search?q=a+%26+b&format=json' }],
  [
    'Brave',
    { web: { results: [{ ...HIT, description: 'R&amp;D is <strong>19%</strong>' }] } },
    { 'x-subscription-token': SECRET },
  ],
  [
    'Tavily',
    { results: [{ ...HIT, content: 'R&D is 19%' }] },
    { authorization: `Bearer ${SECRET}`, body: '{"query":"a & b","max_results":8}' },
  ],
])('%s is asked in its own way', async (service, body, request) => {
  const { requests, result } = await searching(service, 200, body);
  expect(requests).toMatchObject([request]);
  expect(result.text).toBe(`1. Tax\n${HIT.url}\nR&D is 19%`);
});

test.each([
  ['SearXNG', 403, {}, 'add json to search.formats'],
  ['SearXNG', 200, { results: [], unresponsive_engines: [['one', 'timeout']] }, 'one: timeout'],
  ['Brave', 302, {}, 'check BRAVE_SEARCH_BASE_URL'],
  ['Tavily', 200, '<html>', 'did not answer with results'],
])('a failure of %s (%i) names its remedy', async (service, status, body, why) => {
  const { requests, result } = await searching(service, status, body);
  expect(result).toMatchObject({ ok: false, text: expect.stringContaining(why) });
  expect(requests).toHaveLength(1);
});

test('a key that comes back is masked', async () => {
  const { result } = await searching('Tavily', 200, { results: [{ ...HIT, content: `key ${SECRET}` }] });
  expect(result.text).toMatch(/key (?!search-secret)/);
});

test('nothing is sent without approval', async () => {
  expect(await searching('SearXNG', 200, {}, 'edits')).toMatchObject({ requests: [], result: { refused: true } });
});
