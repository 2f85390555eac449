import fs from 'node:fs';
import { expect, test } from 'vitest';
import { call, edit } from '../support/model-server.ts';
import { project } from '../support/project.ts';
import { openScreen } from '../support/screen.ts';

const FILLER = Array.from({ length: 12 }, (_, index) => `// note ${index}\n`).join('');
const CART = `export function total(items) {\n  let sum = 0;\n  for (const item of items) sum += item.price;\n  return sum;\n}\n${FILLER}export const tax = 0.2;\n`;

async function reviewing(options, settings = {}) {
  const p = await project({ files: { 'src/cart.ts': CART }, settings });
  p.model.script = [
    edit('src/cart.ts', 'item.price;', 'item.price * item.qty;'),
    edit('src/cart.ts', '0.2', '0.25'),
    call('write', { path: 'tests/cart.md', content: 'Quantities count.\n' }),
    'Fixed.',
  ];
  const s = await openScreen(p, ['--mode', 'edits', 'fix the total'], options);
  await s.see('/undo');
  await s.lose('esc to stop');
  s.send('/diff');
  await s.see('hunk 1 of 2');
  return { p, s, view: () => s.lines().slice(0, -1).join('\n') };
}

test('the review takes a hunk back, restores it, and sends comments as one prompt', async () => {
  const { p, s, view } = await reviewing({ columns: 120, rows: 24 });
  s.key('down', 'c');
  s.send('what if qty is missing?');
  await s.see(/╰ what if qty[\s\S]*cart\.md +\+1|cart\.md +\+1[\s\S]*╰ what if qty/);
  expect(view()).toMatchSnapshot();
  s.key(']', 'x');
  await s.see('Took back src/cart.ts:18 · u restores it');
  expect(p.read('src/cart.ts')).toBe(CART.replace('price;', 'price * item.qty;'));
  s.key('u');
  await s.see('Restored the hunk');
  expect(p.read('src/cart.ts')).toContain('0.25');
  s.key('n');
  await s.see(/✓ src\/cart\.ts[\s\S]*Quantities count/);
  s.type('chalf a thought');
  s.key('escape');
  await s.see('draft: half a thought');
  s.key('s');
  await s.see('Done.');
  expect(p.sent()).toContain('src/cart.ts:3\\n>   for (const item of items) sum += item.price * item.qty;\\nwhat if');
  expect(p.sent()).not.toContain('half a thought');
});

test('a narrow review folds the list away, finds across files, and shows what is new', async () => {
  const { p, s, view } = await reviewing({ columns: 80, rows: 24 }, { keys: { findInReview: 'f' } });
  expect(view()).toMatchSnapshot();
  s.send('fquantities');
  await s.see(/file 2 of 2[\s\S]*› +1 \+ Quantities/);
  s.key('escape', 'tab');
  await s.see('not in a git repository');
  s.key('?');
  await s.see(/f +Find in all the changes/);
  s.key('escape', 'escape');
  await s.lose('Review');
  p.model.script = [edit('tests/cart.md', 'count.', 'count twice.')];
  s.send('once more');
  await s.see('Done.');
  await s.lose('esc to stop');
  s.send('/diff');
  await s.see('file 1 of 2');
  s.key('w');
  await s.see(/── new · step 4, “once more”/);
});

test('e opens the editor at the line, and the review shows what it saved', async () => {
  const tools = await project({ files: { vim: '#!/bin/sh\necho "// opened at $1" >> "$2"\n' } });
  fs.chmodSync(tools.at('vim'), 0o755);
  const { p, s } = await reviewing({ rows: 30, env: { EDITOR: tools.at('vim') } });
  s.key('e');
  await s.see('// opened at +3');
  expect(p.read('src/cart.ts')).toContain('// opened at +3');
});
