import { expect, test } from 'vitest';
import { promptOf } from '../../../src/features/skills/custom-commands.ts';
import { project } from '../../support/project.ts';
import { slash } from '../../support/slash.ts';

test('skills load from subfolders and from any agent, and one that cannot is named', async () => {
  const files = {
    '.claude/skills/ops/db/rollback/SKILL.md': 'Takes it back.',
    '.claude/skills/ops/db/rollback/examples/inner/SKILL.md': 'Part of the skill above.',
    '.claude/skills/ops/shared/notes.md': '',
    '.claude/skills/web/old/new/rollback/SKILL.md': 'The same name.',
    '.claude/skills/empty/ref/a.md': '',
    '.shai/skills/tidy/SKILL.md': 'Tidies.',
    '.gemini/skills/ci/SKILL.md': 'Builds.',
  };
  const p = await project({ files });
  p.sh('ln -s .. .claude/skills/ops/loop');
  const { items, problems } = p.open().start().skills();
  expect(items.filter(({ source }) => source === 'project').map(({ description }) => description)).toEqual([
    'Builds.',
    'Takes it back.',
    'Tidies.',
  ]);
  expect(problems.map(({ reason }) => reason)).toEqual([
    'It holds no SKILL.md.',
    expect.stringContaining('the same name'),
  ]);
});

test('a command in a subfolder is named after it', async () => {
  const p = await project({ files: { '.claude/commands/db/dev/seed.md': 'Fill $1.' } });
  const { input } = await slash(p.open().start(), '/db:dev:seed staging');
  expect(input.message.content[0].text).toBe('Fill staging.');
});

test.each([
  ['Label $1 as $2.', '88 "very urgent"', 'Label 88 as very urgent.'],
  ['Label $0 as $1.', "88 it's", "Label 88 as it's."],
  ['Label $ARGUMENTS[1], in $ARGUMENTS.', 'a b', 'Label b, in a b.'],
  ['Label $1 as $2.', '$2 $ARGUMENTS', 'Label $2 as $ARGUMENTS.'],
  ['Label $1 as $2.', '', 'Label $1 as $2.'],
  ['Label $1.', 'a b', 'Label a.\n\na b'],
  ['Pay $1.50 to $1 with `awk $0`.', 'me', 'Pay $1.50 to me with `awk $0`.'],
  ['```sh\necho $1 $ARGUMENTS\n```', 'a', '```sh\necho $1 a\n```'],
])('%j given %j', (template, args, prompt) => {
  expect(promptOf({ template }, args)).toBe(prompt);
});

test('a file whose extension is in capitals loads like any other', async () => {
  const files = { '.claude/commands/go.MD': 'Go.', '.claude/skills/a/SKILL.MD': 'Aye.', '.cairn/agents/b.MD': 'Bee.' };
  const cairn = (await project({ files })).open({}, { trust: true });
  const session = cairn.start();
  expect((await slash(session, '/go')).input.message.content[0].text).toBe('Go.');
  expect(session.skills().items.map(({ name }) => name)).toContain('a');
  expect(cairn.project.profiles().items.map(({ name }) => name)).toContain('b');
});
