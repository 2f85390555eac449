import { expect, test } from 'vitest';
import { filterChoices } from '../../../../ui/tui/dialogs/choice-picker.tsx';
import { forkTree } from '../../../../ui/tui/dialogs/session-row.tsx';
import { nameFor, parseAddress } from '../../../../ui/tui/state/provider-setup.ts';

test('forks hang under their parents, and a family is as recent as its newest member', () => {
  const newestFirst = [
    ['grandchild', 'child'],
    ['alone'],
    ['orphan', 'gone'],
    ['sibling', 'root'],
    ['child', 'root'],
    ['root'],
  ];
  const rows = forkTree(newestFirst.map(([id, parentId = null]) => ({ id, parentId })));
  expect(rows.map(({ branch, info }) => branch + info.id)).toEqual([
    'root',
    '├ child',
    '│ └ grandchild',
    '└ sibling',
    'alone',
    'orphan',
  ]);
});

test('choices match by label, then by hint, then as typed', () => {
  const items = [
    { label: 'one', hint: 'the quick one', command: '/model one' },
    { label: 'two', command: '/model two' },
    { label: 'quicker', command: '/model quicker' },
  ];
  const commands = (query) =>
    filterChoices({ title: '', items, other: '/model' }, query).map(({ item }) => item.command);
  expect(commands('quick')).toEqual(['/model quicker', '/model one', '/model quick']);
  expect(commands('two')).toEqual(['/model two']);
});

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
