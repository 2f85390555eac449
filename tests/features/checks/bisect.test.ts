import { expect, test } from 'vitest';
import { rig } from '../undo/rig.ts';

const steps = (...commands: string[]) => commands.map((command) => ({ calls: [['bash', { command }]] }));

test('/bisect names the step that broke a command, offers to take it back, and changes nothing', async () => {
  const r = await rig({ files: { a: 'good\n' } });
  await r.say(steps('touch 1', 'touch 2', 'echo bad > a', 'touch 4', 'touch 5'));
  const before = r.tree();
  const { notice, display, draft } = await r.slash('/bisect touch litter; grep -q good a');
  expect([notice, display.files, draft]).toMatchObject([
    expect.stringMatching(/^#3 broke it/),
    [{ path: 'a' }],
    '/checkpoints 3 revert',
  ]);
  expect(r.tree()).toEqual(before);
  expect((await r.slash('/bisect true')).notice).toContain('no step broke it');
  expect(await r.slash('/bisect false')).toMatchObject({
    failed: true,
    notice: expect.stringContaining('No step can be named'),
  });
  r.session.send({ type: 'set_mode', mode: 'plan' });
  await expect(r.slash('/bisect true')).rejects.toThrow('plan mode');
});

test("/bisect finds a break in what the session itself made, and blames no step for the user's edit", async () => {
  const r = await rig({ files: { mine: 'good\n' } });
  await r.say(steps('touch 1', 'echo good > a', 'echo more >> mine', 'echo bad > a'));
  r.write('mine', 'bad\n');
  await r.say(steps('echo more >> mine'));
  expect((await r.slash('/bisect grep -q good a')).notice).toMatch(/^#4 broke it/);
  expect((await r.slash('/bisect grep -q good mine')).notice).toContain("none of this session's steps");
});
