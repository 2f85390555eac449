import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { scriptedModel } from '../../src/runtime/demo/model.ts';
import { createDemoProject } from '../../src/runtime/demo/project.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';
import { tempDir } from '../support/temp.ts';

test('the demo takes a real test from red to green, calls no model and leaves nothing behind', async () => {
  const p = await project();
  const TMPDIR = tempDir();
  const { code, out, err } = await p.run(['demo', '--yes'], { env: { TMPDIR } });
  expect([code, out]).toEqual([0, expect.stringMatching(/the test passes.*Both files are back/s)]);
  expect(err).toMatch(/scripted model.*npm test\s+✗ exit 1.*edit cart\.js.*npm test/s);
  expect(err).toMatch(/proved: 1 test fails without.*Attempt 2 wins: it fails the fewest tests/s);
  expect([p.model.requests, fs.readdirSync(p.dir), fs.readdirSync(p.env.CAIRN_HOME)]).toEqual([
    [],
    [],
    ['config.json'],
  ]);
  expect(fs.readdirSync(TMPDIR).filter((name) => name.startsWith('cairn'))).toEqual([]);
});

test('it reacts to what is refused, and claims nothing that it did not see', async () => {
  const p = await project();
  const demo = createDemoProject();
  const session = p.open({ attended: true }, { cwd: demo.project, standIn: scriptedModel(0) }).start();
  const refused = await p.talk(session, [], { answer: () => ({ choice: 'no' }) });
  const edited = await p.talk(session, [], { answer: ({ tool }) => ({ choice: tool === 'edit' ? 'yes' : 'no' }) });
  demo.remove();
  expect(refused.text).toMatch(/did not get to run the test.*did not go through/);
  expect(edited.text).toContain('I do not claim that it works');
});

test.each(['the user', 'the model'])('a careless command does damage, and %s undoes it', async (who) => {
  const p = await project();
  const demo = createDemoProject();
  onTestFinished(demo.remove);
  const read = (name) => fs.readFileSync(`${demo.project}/${name}`, 'utf8');
  const before = [read('README.md'), read('docs/pricing.md')];
  const cairn = p.open({ attended: true, save: false }, { cwd: demo.project, standIn: scriptedModel(0) });
  const session = cairn.start();
  const answer = ({ subject }) => ({ choice: subject === 'npm test' ? 'no' : 'yes' });
  await p.talk(session, [], { answer });
  const damage = await p.talk(session, [], { answer });
  expect([damage.text, read('README.md'), fs.existsSync(`${demo.project}/docs`)]).toEqual([
    expect.stringContaining('Type `/undo`'),
    '# Shop\n',
    false,
  ]);
  if (who === 'the user') await slash(session, '/undo');
  const after = await p.talk(session, [], { answer });
  expect(after.calls.map(({ name }) => name)).toEqual(who === 'the user' ? ['read'] : ['checkpoints', 'read']);
  expect([after.text, read('README.md'), read('docs/pricing.md'), read('cart.js')]).toEqual([
    expect.stringContaining('Both files are back'),
    ...before,
    expect.stringContaining('item.qty'),
  ]);
});
