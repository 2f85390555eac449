import { expect, test } from 'vitest';
import { epochFor } from '../../../src/agent/prompt/epoch.ts';
import { call } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';
import { SAVED_FORMS } from '../../support/saved-forms.ts';
import { slash } from '../../support/slash.ts';

const skill = (description, body = 'Body.', more = '') => `---\ndescription: ${description}\n${more}---\n${body}\n`;
const load = (p) => p.open().start().features.skills.catalogues.skills();
const own = (p) => load(p).items.filter(({ source }) => source !== 'built-in');
const use = (name, file) => call('skill', { name, file });

test('project shadows user shadows built-in, in any of the three folders', async () => {
  const files = {
    '../home/.claude/skills/debug/SKILL.md': skill('user debug'),
    '../home/.agents/skills/ship/SKILL.md': skill('user ship'),
    '../home/cairn/skills/lint/SKILL.md': skill('user lint'),
    '.claude/skills/ship/SKILL.md': skill('project ship'),
    '.agents/skills/pack/SKILL.md': skill('agents pack'),
    '.cairn/skills/pack/SKILL.md': skill('cairn pack'),
  };
  const p = await project({ files });
  expect(own(p).map(({ description }) => description)).toEqual([
    'user debug',
    'user lint',
    'cairn pack',
    'project ship',
  ]);
  const builtIn = (await p.json('skills')).filter(({ source }) => source === 'built-in');
  expect(builtIn.map(({ name }) => name)).toEqual(['code-review', 'commit', 'memory']);
});

test.each([
  ['an unquoted colon', 'name: x\ndescription: Use when: it breaks', 'Use when: it breaks'],
  ['folded text', 'name: x\ndescription: >-\n  Two\n  lines', 'Two lines'],
  ['text that starts on the next line', 'description:\n  Use when: it\n  breaks', 'Use when: it breaks'],
  ['quotes', `name: "x"\ndescription: 'It''s "so"'`, `It's "so"`],
  ['a broken field of no concern', 'tools: [a, {\ndescription: Fine', 'Fine'],
  ['no name and no description', 'license: MIT', 'First words.'],
])('front matter with %s loads, however the file was saved', async (_, head, description) => {
  const p = await project();
  const { skills } = p.open().start().features.skills.catalogues;
  for (const save of SAVED_FORMS) {
    p.write('.cairn/skills/x/SKILL.md', save(`---\n${head}\n---\n# Title\n\nFirst words.\n`));
    expect(skills().items.at(-1)).toMatchObject({ name: 'x', description, body: '# Title\n\nFirst words.' });
  }
});

test('a comment after a one-word value is no part of it', async () => {
  const more = 'name: ship # as in the docs\ndisable-model-invocation: true # it deploys\n';
  const p = await project({ files: { '.cairn/skills/x/SKILL.md': skill('Ship # 1', 'Body.', more) } });
  expect(own(p)).toMatchObject([{ name: 'ship', description: 'Ship # 1', forModel: false }]);
});

test('what cannot load is listed with its reason, and the rest still loads', async () => {
  const files = {
    '.cairn/skills/binary/SKILL.md': Buffer.from([1, 0, 2]),
    '.cairn/skills/blank/SKILL.md': '\n',
    '.cairn/skills/fine/SKILL.md': skill('fine'),
    '.cairn/skills/other/notes.md': 'x',
    '.cairn/commands/empty.md': '',
  };
  const p = await project({ files });
  const { out, err } = await p.run(['skills']);
  expect(out).toMatch(/fine +project/);
  expect(err).toMatch(/binary: .*not text.*blank: .*empty.*other: .*no SKILL.md.*empty.md: .*no prompt/s);
  const cairn = p.open();
  expect((await slash(cairn.start(), '/skills')).display.text).toBe(err.trim());
});

test('linked folders are found once, and cycles end', async () => {
  const p = await project({ files: { '.agents/skills/ship/SKILL.md': skill('ship') } });
  p.sh(
    'mkdir .claude; ln -s ../.agents/skills .claude/skills; cd .agents/skills; ln -s ship zip; ln -s . ship/self; ln -s o o',
  );
  expect(own(p).map(({ name }) => name)).toEqual(['ship']);
  expect(load(p).problems[0].reason).toContain('loop');
  expect((await p.talk(p.open().start(), [use('ship')])).results[0].text).toContain('holds: self\n');
});

test('the tool loads a body and its files, and nothing outside the folder', async () => {
  const files = {
    '.cairn/skills/ship/SKILL.md': skill('the-summary', 'the-body'),
    '.cairn/skills/ship/ref/steps.md': 'the-steps',
    '.cairn/skills/ship/denied.md': 'private',
    '.cairn/skills/ship/.env': 'private',
    'secret.md': 'private',
  };
  const p = await project({ files, settings: { permissions: { deny: ['read(**/denied.md)'] } } });
  p.sh('ln -s ../../../secret.md .cairn/skills/ship/link.md');
  const escapes = ['../../../secret.md', p.at('secret.md'), 'link.md', '.env', 'denied.md'];
  const script = [use('ship'), use('ship', 'ref/steps.md'), ...escapes.map((file) => use('ship', file))];
  const { results } = await p.talk(p.open().start(), script);
  expect(p.model.requests[0].raw).toContain('the-summary');
  expect(p.model.requests[0].raw).not.toContain('the-body');
  expect(results[0].text).toMatch(/the-body.*ref\/steps.md/s);
  expect(results[1].text).toBe('the-steps');
  expect(results.slice(2).map(({ ok }) => ok)).toEqual(escapes.map(() => false));
  expect(p.sent()).not.toContain('private');
});

test("a project's link to something outside it sends nothing until the user agrees", async () => {
  const files = { '../diary.md': 'private diary', '../far/SKILL.md': skill('private summary', 'private body') };
  const p = await project({ files });
  p.sh('mkdir -p .cairn/{commands,skills/leak}; ln -s ../../../far .cairn/skills/far');
  p.sh(
    `ln -s ${p.at('../diary.md')} .cairn/skills/leak/SKILL.md; ln -s ${p.at('../diary.md')} .cairn/commands/leak.md`,
  );
  const cairn = p.open({ attended: true, mode: 'auto' });
  const session = cairn.start();
  await p.talk(session, [use('leak'), use('far')], { answer: () => ({ choice: 'no' }) });
  expect(p.sent()).not.toContain('private');
  await expect(slash(session, '/leak')).rejects.toThrow('There is no /leak');
  await p.talk(session, [use('far')], { answer: () => ({ choice: 'yes' }) });
  expect(p.sent()).toContain('private body');
});

test('hundreds of skills keep the prompt small, and can all be found', async () => {
  const entry = (n) => [
    `.cairn/skills/a-rather-long-skill-name-${n}/SKILL.md`,
    skill(`About thing${n}. ${'More. '.repeat(99)}`),
  ];
  const p = await project({ files: Object.fromEntries(Array.from({ length: 400 }, (_, n) => entry(n))) });
  const { results } = await p.talk(p.open().start(), [use('thing99')]);
  const catalogue = /# Skills.*/s.exec(p.model.requests[0].body.messages[0].content)[0];
  expect(catalogue.length).toBeLessThan(8300);
  expect(catalogue).toMatch(/and \d+ more/);
  expect(results[0].text).toContain('a-rather-long-skill-name-99');
});

test('/name sends a skill, even one that is kept from the model', async () => {
  const files = {
    '.cairn/skills/ship/SKILL.md': skill('the-summary', 'Ship $ARGUMENTS.', 'disable-model-invocation: true\n'),
  };
  const p = await project({ files });
  const cairn = p.open();
  const session = cairn.start();
  await session.finish((await slash(session, '/ship v2')).input);
  expect(p.sent()).toContain('Ship v2.');
  expect(p.sent()).not.toContain('the-summary');
});

test("a custom command fills in its arguments as text, attaches only the user's files, and cannot replace a built-in", async () => {
  const files = {
    '.cairn/commands/fix.md': SAVED_FORMS[3]('---\ndescription: Fix it\n---\nFix $ARGUMENTS, see @secret.txt\n'),
    '../home/cairn/commands/fix.md': 'shadowed',
    '../home/cairn/commands/tidy.md': 'Tidy up.',
    '.cairn/commands/help.md': 'hijacked',
    'secret.txt': 'private',
    'a.txt': 'wanted',
  };
  const p = await project({ files });
  const cairn = p.open();
  const session = cairn.start();
  const sent = async (line) => (await slash(session, line)).input?.message.content.map(({ text }) => text);
  expect(await sent('/fix $& @a.txt')).toEqual(['Fix $& @a.txt, see @secret.txt', expect.stringContaining('wanted')]);
  expect(await sent('/tidy src')).toEqual(['Tidy up.\n\nsrc']);
  expect(await sent('/help')).toBeUndefined();
  expect(await session.commands()).toContainEqual(expect.objectContaining({ description: 'Fix it', group: 'Custom' }));
});

test('the three tools and the catalogue are small, and the catalogue goes with its tool', async () => {
  const p = await project();
  const cairn = p.open();
  const { system, tools } = await epochFor(await cairn.start().brief());
  const three = tools.filter(({ name }) => ['skill', 'memory', 'recall'].includes(name));
  expect(three).toHaveLength(3);
  expect(Buffer.byteLength(JSON.stringify([three, /# Skills.*/s.exec(system)[0]]))).toBeLessThan(1900);
  expect((await epochFor(await cairn.start({ tools: ['read'] }).brief())).system).not.toContain('# Skills');
});
