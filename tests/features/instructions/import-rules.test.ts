import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';

const run = async (p) => (await p.open().start().importFiles()).map(({ status }) => status);

test('cairn import merges every source once, and says when a rule applies', async () => {
  const files = {
    'AGENTS.md': 'Mine.',
    'CLAUDE.md': '@AGENTS.md\nFrom Claude.\n',
    '.cursorrules': 'From Claude.\n',
    '.cursor/rules/py/style.mdc': '---\nglobs: **/*.py\nalwaysApply: false\n---\nUse ruff.\n',
  };
  const p = await project({ files });
  expect(await p.ok(['import'])).toMatch(/CLAUDE.md +added\n.cursorrules +already there/);
  const merged = p.read('AGENTS.md');
  expect(merged).toBe(
    'Mine.\n\n<!-- Imported from CLAUDE.md -->\nFrom Claude.\n\n' +
      '<!-- Imported from .cursor/rules/py/style.mdc -->\nFor files that match `**/*.py`:\n\nUse ruff.\n',
  );
  expect(await run(p)).toEqual(Array(3).fill('already there'));
  expect([p.read('AGENTS.md'), p.read('CLAUDE.md')]).toEqual([merged, files['CLAUDE.md']]);
});

test('prose between two rules at the top is not taken for front matter', async () => {
  const text = '---\nNever push to main.\n---\nUse tabs.\n';
  const p = await project({ files: { 'CLAUDE.md': text } });
  await run(p);
  expect(p.read('AGENTS.md')).toContain(text);
});

test('a source that has grown adds only its new paragraphs', async () => {
  const p = await project({ files: { '.cursor/rules': 'One.\n' } });
  await run(p);
  p.write('.cursor/rules', 'One.\n\n```\na\n\nb\n```\n');
  expect([await run(p), await run(p)]).toEqual([['updated'], ['already there']]);
  expect(p.read('AGENTS.md').replace(/<!--.*\n/g, '')).toBe('One.\n\n```\na\n\nb\n```\n');
});

test('sources read the same however they were saved, and AGENTS.md keeps its own form', async () => {
  const p = await project();
  for (const save of SAVED_FORMS.slice(0, 4)) {
    p.write('AGENTS.md', save('Mine.\n'));
    p.write('CLAUDE.md', SAVED_FORMS[3]('Café.\nTwo.\n'));
    await run(p);
    expect(p.read('AGENTS.md', null)).toEqual(
      Buffer.from(save('Mine.\n\n<!-- Imported from CLAUDE.md -->\nCafé.\nTwo.\n')),
    );
  }
});

test('nothing is read from or written to a link that leaves the project', async () => {
  const p = await project({ files: { '../private.md': 'private', '.cursorrules': 'Fine.' } });
  p.sh('ln -s ../private.md CLAUDE.md');
  expect(await run(p)).toEqual(['failed', 'added']);
  expect(p.read('AGENTS.md')).not.toContain('private');
  p.sh('ln -sf ../private.md AGENTS.md');
  expect(await p.open().start().importFiles()).toMatchObject([
    { status: 'failed', reason: expect.stringContaining('leads out of the project') },
  ]);
  expect(p.read('../private.md')).toBe('private');
});

test("Gemini's and Copilot's are taken too, and no other agent's file is written through a link", async () => {
  const files = {
    'GEMINI.md': 'From Gemini.',
    '.github/copilot-instructions.md': 'See @style.md.',
    '.github/style.md': 'Use tabs.',
    '.github/instructions/a.instructions.md': "---\napplyTo: '**/*.rb'\n---\nFreeze strings.",
  };
  const p = await project({ files });
  await run(p);
  expect(p.read('AGENTS.md').replace(/<!--.*\n/g, '')).toBe(
    'From Gemini.\n\nSee @.github/style.md.\n\nFor files that match `**/*.rb`:\n\nFreeze strings.\n',
  );
  p.sh('ln -sf GEMINI.md AGENTS.md');
  expect([await run(p), p.read('GEMINI.md')]).toEqual([['failed'], 'From Gemini.']);
});
