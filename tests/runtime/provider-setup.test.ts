import { expect, test } from 'vitest';
import { nameFor, parseAddress } from '../../src/runtime/services/provider-setup.ts';

test.each([
  ['localhost:8080', 'http://localhost:8080/v1'],
  [' 127.0.0.1:8080/v1/ ', 'http://127.0.0.1:8080/v1'],
  ['llm.example.com/openai', 'https://llm.example.com/openai'],
  ['http://box/v1/chat/completions', 'http://box/v1'],
])('the address %j means %s', (typed, address) => {
  expect(parseAddress(typed)).toBe(address);
});

test.each(['', 'ftp://box', 'not an address'])('%j is refused as an address', (typed) => {
  expect(() => parseAddress(typed)).toThrow('not a web address');
});

test('a new server never takes the name of a provider at another address', () => {
  const known = [{ name: 'local', baseUrl: 'http://localhost:1/v1' }];
  const names = ['http://localhost:1/v1', 'http://localhost:2/v1', 'https://api.example.com/v1'];
  expect(names.map((address) => nameFor(address, known))).toEqual(['local', 'local2', 'example']);
});
