import { expect, test } from 'vitest';
import { bash } from '../../support/model-server.ts';
import { rig } from './rig.ts';

async function twoTurns() {
  const r = await rig({ files: { a: 'zero\n' } });
  await r.say([bash('echo one > a'), 'First done.'], { prompt: 'first' });
  await r.say([bash('echo two > a; echo new > b'), 'Second done.'], { prompt: 'second' });
  return r;
}

const byKey = (variant) => ({ answer: () => ({ choice: 'yes', variant }) });

test.each([
  ['/rewind 4 files', {}],
  ['/rewind 4', byKey('f')],
])('%s takes back the files alone, tells the model, and can be undone', async (line, options) => {
  const r = await twoTurns();
  const { session, draft } = await r.slash(line, options);
  expect([session, draft, r.read('a'), r.has('b')]).toEqual([undefined, undefined, 'one\n', false]);
  await r.say(['Noted.']);
  expect(r.sent()).toMatch(/Second done\..*rewind the files.*b \(deleted\)/);
  await r.slash('/undo');
  expect([r.read('a'), r.read('b')]).toEqual(['two\n', 'new\n']);
  await r.slash('/undo');
  expect([r.read('a'), r.has('b')]).toEqual(['one\n', false]);
});

test.each([
  ['/rewind 4 conversation', {}],
  ['/rewind 4', byKey('c')],
])('%s takes back the conversation alone', async (line, options) => {
  const r = await twoTurns();
  const { draft, notice } = await r.slash(line, options);
  expect([draft, r.read('a'), r.has('b')]).toEqual(['second', 'two\n', true]);
  expect(notice).toContain('The files stay as they are.');
  await r.say(['Noted.']);
  expect(r.sent()).not.toContain('Second done.');
});

test('a conflict names the way to rewind without the files, and a wrong word the right ones', async () => {
  const r = await twoTurns();
  r.write('a', 'mine\n');
  await expect(r.slash('/rewind 4')).rejects.toThrow(/\/rewind 4 --force.*\/rewind 4 conversation/);
  await expect(r.slash('/rewind 4 file')).rejects.toThrow('both, files, conversation');
  expect([r.read('a'), r.cairn.sessions.list({}).length]).toEqual(['mine\n', 1]);
});

test.each(['/load', 'a restart'])(
  'back in the rewound session by %s, the user and the model are told once',
  async (way) => {
    const r = await twoTurns();
    const { id } = r.session.stored;
    await r.slash('/rewind 4 both');
    const loaded = way === '/load' ? (await r.slash(`/load ${id}`)).notice : '';
    if (!loaded) r.session = r.cairn.resume(id);
    const notices = [loaded, ...(await r.say(['Noted.'])).notices, ...(await r.say(['Again.'])).notices];
    expect(notices.filter(Boolean)).toEqual([expect.stringContaining('a (changed), b (gone)')]);
    expect(r.sent().match(/b \(gone\)/g)).toHaveLength(1);
  },
);

test('nothing is said when the fork has brought the files back', async () => {
  const r = await twoTurns();
  const { id } = r.session.stored;
  for (const line of ['/rewind 4 both', '/redo']) await r.slash(line);
  const { notice = '' } = await r.slash(`/load ${id}`);
  expect([notice, ...(await r.say(['Noted.'])).notices, r.sent()].join()).not.toMatch(/fork/);
});
