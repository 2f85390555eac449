import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model-server.ts';
import { slash } from '../../support/slash.ts';
import { guarded } from './peers/guarded.ts';
import { connected, peer } from './peers/peers.ts';

const whoami = call('mcp__wiki__whoami', {});

async function open(entry = {}) {
  const server = await guarded();
  const wiki = { url: server.url, required: true, ...entry };
  const opened = await connected({ wiki }, { env: { BROWSER: peer('browser.mjs') } });
  const tokens = path.join(opened.p.env.CAIRN_HOME, 'mcp-tokens.json');
  return { server, tokens, run: (line) => slash(opened.session, line), ...opened };
}

test('a server that needs a login says so, and nothing is registered or opened unasked', async () => {
  const { server, talk, run } = await open();
  expect((await talk([])).notices).toEqual([expect.stringContaining('cairn mcp login wiki')]);
  expect((await run('/mcp')).display.rows[0][1]).toBe('needs login');
  expect(server.requests.map(({ path }) => path)).toEqual(['/mcp']);
});

test('a login is saved privately, refreshed when it expires, and asked for again when it is revoked', async () => {
  const { p, server, tokens, talk, run } = await open();
  expect(await p.ok(['mcp', 'login', 'wiki'])).toBe('Logged in to wiki.\n');
  expect(fs.statSync(tokens).mode & 0o777).toBe(0o600);
  expect((await talk([whoami])).results[0].text).toBe('you hold [masked key]');

  server.token = 'expired';
  expect((await talk([whoami])).results[0].ok).toBe(true);
  expect(fs.readFileSync(tokens, 'utf8')).toContain('access-token-2');

  Object.assign(server, { token: 'revoked', issued: 9 });
  expect((await talk([whoami])).results[0].text).toContain('needs a login');
  expect(server.requests.filter(({ path }) => path === '/authorize')).toHaveLength(1);
  expect((await run('/mcp login wiki')).failed).toBe(false);

  expect(await p.ok(['mcp', 'logout', 'wiki'])).toBe('Logged out of wiki.\n');
  expect(fs.readFileSync(tokens, 'utf8')).not.toContain('access-token');
});

test('a refused login says why, and saves nothing', async () => {
  const { server, tokens, run } = await open();
  server.deny = true;
  await expect(run('/mcp login wiki')).rejects.toThrow('access_denied');
  expect(fs.existsSync(tokens)).toBe(false);
});

test('a header signs in, and a session that the server forgot is opened again', async () => {
  const { server, talk } = await open({ headers: { Authorization: 'Bearer a-fixed-token' } });
  server.token = 'a-fixed-token';
  await talk([]);
  server.session = 'second';
  expect((await talk([whoami])).results[0].ok).toBe(true);
  server.token = 'another';
  expect((await talk([whoami])).results[0].text).toContain('refused the credentials');
});

test('an error that repeats the address and headers shows none of their secrets', async () => {
  const server = await guarded();
  const url = `${server.origin.replace('//', '//me:in-the-login@')}/echo?k=in-the-query`;
  const { session, talk } = await connected({
    wiki: { url, headers: { 'X-Team': 'in-a-header' }, required: true },
  });
  const shown = JSON.stringify([(await talk([])).notices, await slash(session, '/mcp wiki')]);
  const [{ query, headers }] = server.requests;
  expect([query, headers['x-team']]).toEqual(['?k=in-the-query', 'in-a-header']);
  expect(headers.authorization).toBe(`Basic ${btoa('me:in-the-login')}`);
  expect(shown).toContain('HTTP 500');
  expect(shown).not.toMatch(new RegExp(`in-the-|in-a-header|${btoa('me:in-the-login')}`));
});
