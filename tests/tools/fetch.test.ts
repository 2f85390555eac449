import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { fetchTool } from '../../src/tools/web/fetch.ts';
import { runTool, toolContext } from '../support/tool-context.ts';

async function serve(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/`;
}

const page = (type, body, status = 200) => serve((_, res) => res.writeHead(status, { 'content-type': type }).end(body));
const redirect = (location) => serve((_, res) => res.writeHead(302, { location }).end());
const get = (url, context = toolContext()) => runTool(fetchTool, { url }, context);

test('HTML becomes Markdown with whole links and no scripts', async () => {
  const html =
    '<style>p{}</style><h1>Hi</h1><script>x()</script><p>a_b <a href="/doc">doc</a></p><pre>x\n  y</pre>' +
    '<table><tr><th>k</th><th>v</th></tr><tr><td>1</td><td>2</td></tr></table>';
  const url = await page('text/html', html);
  expect((await get(url)).text).toBe(`# Hi\n\na_b [doc](${url}doc)\n\n\`\`\`\nx\n  y\n\`\`\`\n\n| k | v |\n| 1 | 2 |`);
});

test.each([
  ['text/plain; charset=iso-8859-1', Buffer.from('café', 'latin1')],
  ['text/html', Buffer.from('<meta charset="windows-1252">café', 'latin1')],
  ['text/plain', Buffer.from('\uFEFFcafé', 'utf16le')],
  ['text/plain; charset=nonsense', 'café'],
])('the encoding of %s is worked out', async (type, body) => {
  expect((await get(await page(type, body))).text).toBe('café');
});

test('binary content and other schemes are refused', async () => {
  await expect(get(await page('application/octet-stream', Buffer.from([1, 0, 2])))).rejects.toThrow('binary');
  await expect(get('file:///a.txt')).rejects.toThrow('http://');
  await expect(get(await redirect('file:///a.txt'))).rejects.toThrow('not http(s)');
});

test('an error status is a failure', async () => {
  const result = await get(await page('text/plain', 'gone', 404));
  expect(result).toMatchObject({ ok: false, text: expect.stringMatching(/HTTP 404.*gone/s) });
});

test('a body that never ends is cut', async () => {
  const { text } = await get(await serve((_, res) => res.write('é'.repeat(1_500_000))));
  expect(text).toMatch(/^é{1000000,1100000}\uFFFD?\n\n\[The page is longer/);
});

test('redirects on one host need no approval, and a loop of them ends', async () => {
  const context = toolContext();
  await expect(get(await redirect('/again'), context)).rejects.toThrow('more than 10 times');
  expect(context.permits).toEqual([]);
});

test('another host is contacted only once the redirect is permitted', async () => {
  let visits = 0;
  const other = await serve((_, res) => res.end(`visit ${++visits}`));
  const url = await redirect(other);
  await expect(get(url, toolContext({}, { permit: () => Promise.reject(new Error('no')) }))).rejects.toThrow('no');
  const context = toolContext();
  expect((await get(url, context)).text).toContain('visit 1');
  expect(context.permits).toEqual([{ url: other }]);
});

test('an interrupt ends a request that gets no answer', async () => {
  const controller = new AbortController();
  const url = await serve(() => controller.abort(new Error('stopped')));
  await expect(get(url, toolContext({}, { signal: controller.signal }))).rejects.toThrow('stopped');
});
