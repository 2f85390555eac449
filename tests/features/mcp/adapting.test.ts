import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { elicit } from '../../../src/features/mcp/client/elicit.ts';
import { Log } from '../../../src/features/mcp/client/log.ts';
import { readEntries } from '../../../src/features/mcp/entries.ts';
import { Secrets, shownTarget } from '../../../src/features/mcp/secrets.ts';
import { parseSpec, transportOf } from '../../../src/features/mcp/spec.ts';
import { byPrefix, named } from '../../../src/features/mcp/tools/names.ts';
import { adaptSchema } from '../../../src/features/mcp/tools/schema.ts';
import { tempDir } from '../../support/temp.ts';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const text = { type: 'string' };
const variable = (name) => `\${${name}}`;

describe('schemas', () => {
  test('a recursive reference is unrolled once', () => {
    const node = object({ children: { type: 'array', items: { $ref: '#/definitions/node' } } });
    expect(adaptSchema({ $ref: '#/definitions/node', definitions: { node } }).parameters).toEqual(
      object({ children: { type: 'array', items: { type: 'object', description: 'A nested node.' } } }),
    );
  });

  test('alternatives at the top become one object that requires what all of them do', () => {
    const form = (kind, field) => object({ kind: { const: kind }, [field]: text }, { required: ['kind', field] });
    expect(adaptSchema({ anyOf: [form('a', 'id'), form('b', 'url')] }).parameters).toEqual(
      object({ kind: { anyOf: [{ const: 'a' }, { const: 'b' }] }, id: text, url: text }, { required: ['kind'] }),
    );
  });

  test('keywords that providers refuse are mended, and arguments that share their names are kept', () => {
    const written = object({
      list: { type: 'array' },
      definitions: { type: 'str', required: true },
      far: { $ref: 'x.json' },
    });
    expect(adaptSchema(written).parameters).toEqual(
      object({ list: { type: 'array', items: {} }, definitions: {}, far: {} }),
    );
  });

  test('references that multiply are cut short', () => {
    const level = (n) => object(Object.fromEntries([...'abcdefgh'].map((key) => [key, { $ref: `#/$defs/${n + 1}` }])));
    const $defs = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [n, level(n)]));
    expect(JSON.stringify(adaptSchema({ ...level(0), $defs }).parameters).length).toBeLessThan(50_000);
  });
});

test('any names come out valid, distinct and the same in any order', () => {
  const names = fc.uniqueArray(fc.string({ unit: fc.constantFrom('a', '_', '.', 'é', 'x'.repeat(30)), maxLength: 4 }));
  const all = (servers, tools) =>
    [...byPrefix(servers.map((name) => ({ name })))].flatMap(([prefix, server]) =>
      named(
        prefix,
        tools.map((name) => ({ name })),
      ).map(([name, tool]) => [name, `${server.name} ${tool.name}`]),
    );
  const property = fc.property(names, names, (servers, tools) => {
    const routes = Object.fromEntries(all(servers, tools));
    expect(Object.keys(routes).filter((name) => /^[\w-]{1,64}$/.test(name))).toHaveLength(
      servers.length * tools.length,
    );
    expect(Object.fromEntries(all(servers.toReversed(), tools.toReversed()))).toEqual(routes);
  });
  fc.assert(property, { seed: 1 });
});

describe('entries', () => {
  const read = (body) => {
    const folder = tempDir({ '.mcp.json': body });
    return readEntries({ userSettings: '', cwd: folder, folders: [folder], inSettings: false });
  };

  test.each([
    '{"mcpServers": {"a": {"command": "x"}}}',
    '\uFEFF{"inputs": [],\r\n"servers": {"a": {"command": "x"}, // more\r\n}}',
    Buffer.from('\uFEFF{"$schema": "s", "a": {"command": "x"}}', 'utf16le'),
  ])('.mcp.json is read in form %#', (body) => {
    expect(read(body).entries).toMatchObject([{ name: 'a', written: { command: 'x' } }]);
  });

  test('a broken .mcp.json is reported by line', () => {
    expect(read('{\n"a": }')).toEqual({ entries: [], faults: [expect.stringContaining('.mcp.json, line 2')] });
  });

  test('variables are filled in, and a header left empty is not sent', () => {
    const place = { env: { A: 'one' }, folder: '/shop' };
    const args = ['workspaceFolder', 'env:A', 'B:-two', 'C'].map(variable);
    expect(parseSpec({ command: 'x', args }, place)).toMatchObject({ args: ['/shop', 'one', 'two', ''], unset: ['C'] });
    const headers = { Authorization: `Bearer ${variable('C')}`, 'X-A': variable('A') };
    expect(parseSpec({ url: 'http://wiki.invalid', headers }, place).headers).toEqual({ 'x-a': 'one' });
  });

  test.each([
    [{ url: 'https://me:s3cret@wiki.invalid/mcp?k=s3cret' }, 'https://*@wiki.invalid/mcp?k=*'],
    [{ command: 'x', args: ['--token', 's3cret', 'API_KEY=s3cret', '-y'] }, 'x --token * API_KEY=* -y'],
    [{ command: 'x', args: ['--header', 'Authorization: Bearer s3cret'] }, 'x --header Authorization: *'],
    [{ command: 'x', args: ['postgres://me:s3cret@db/shop'] }, 'x postgres://*@db/shop'],
    [{ command: 'x', args: ['--config', '{"apiKey":"s3cret-s3cret"}'] }, 'x --config {"apiKey":"*"}'],
    [{ command: 'x', args: ['--header=Authorization: Bearer s3cret'] }, 'x --header=Authorization: Bearer *'],
    [{ command: 'x', args: ['--env=API_KEY=s3cret', `ghp_${'a1'.repeat(18)}`] }, 'x --env=API_KEY=* *'],
    [{ command: 'sh', args: ['-c', 'x --api-key s3cret'] }, 'sh -c x --api-key *'],
  ])('%j is shown without its secrets', (written, shown) => {
    expect(shownTarget(written)).toBe(shown.replaceAll('*', '[masked key]'));
  });

  test("a log that repeats a server's command line hides the secret inside an argument", () => {
    const log = new Log(new Secrets());
    log.write('started as: x --config {"apiKey":"s3cret-s3cret"}\n');
    expect(log.lines()).toEqual(['started as: x --config {"apiKey":"[masked key]"}']);
  });

  test('a type may be in capitals, and a time in quotes or in a variable', () => {
    const written = { type: ' SSE', url: 'http://wiki.invalid', timeout: '30', startTimeout: variable('T') };
    const place = { env: { T: '5' }, folder: '/shop' };
    expect(parseSpec(written, place)).toMatchObject({ type: 'sse', timeout: 30_000, startTimeout: 5000 });
    expect(transportOf(written)).toBe('sse');
    expect(() => parseSpec({ ...written, timeout: 'soon' }, place)).toThrow(/"timeout"/);
  });
});

describe("a server's form", () => {
  const form = {
    message: 'Who?',
    requestedSchema: object({ age: { type: 'integer' }, note: text }, { required: ['age'] }),
  };

  test('is asked a field at a time, again when an answer does not fit', async () => {
    const replies = ['old', '41', 'Leave it empty'];
    const ask = async ({ kind }) =>
      kind === 'confirm' ? { choice: 'yes' } : { choice: 'reply', text: replies.shift() };
    expect(await elicit('s', form, ask)).toEqual({ action: 'accept', content: { age: 41 } });
  });

  test('is declined when there is nobody to ask', async () => {
    expect(await elicit('s', form, async () => ({ choice: 'no', unattended: true }))).toEqual({ action: 'decline' });
  });
});
