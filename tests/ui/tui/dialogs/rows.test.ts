import { expect, test } from 'vitest';
import { filterChoices } from '../../../../ui/tui/dialogs/choice-picker.tsx';
import { forkTree } from '../../../../ui/tui/dialogs/session-row.tsx';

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
