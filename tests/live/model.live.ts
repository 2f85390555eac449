import { expect, test } from 'vitest';
import { liveProject, type Turn } from './live-project.ts';

const NOTES = { 'notes.txt': 'The password is marigold.\n' };
const READ = 'Read the file with the path "notes.txt" and tell me the password.';
const CONFIG = { 'config.txt': 'host = café\r\nport = 3000\r\n' };
const EDIT = 'Use the edit tool on the file config.txt to replace "3000" with "8080".';

function expectPasswordRead(turn: Turn): void {
  expect(turn.of('tool_call')[0]).toMatchObject({ name: 'read' });
  expect(turn.of('tool_result')).toContainEqual(expect.objectContaining({ ok: true }));
  expect(turn.text).toMatch(/marigold/i);
  expect(turn.of('retry')).toEqual([]);
  expect(turn.code).toBe(0);
}

test('the model reads a file with a tool, and answers from it', async () => {
  expectPasswordRead(await liveProject(NOTES).turn(READ, '--tools', 'read'));
});

test('a model without tool calling does the same', async () => {
  expectPasswordRead(await liveProject(NOTES, { tools: false }).turn(READ, '--tools', 'read'));
});

test('an edit changes only what was asked, and undo brings back every byte', async () => {
  const { turn, files } = liveProject(CONFIG);
  const before = files();
  await turn('Read the file config.txt.', '--tools', 'read');
  await turn(EDIT, '-c', '--tools', 'read,edit', '--mode', 'edits');
  expect(files()).toEqual({ 'config.txt': Buffer.from('host = café\r\nport = 8080\r\n') });
  expect((await turn('/undo', '-c', '--yes')).code).toBe(0);
  expect(files()).toEqual(before);
});

test('in plan mode the model is refused a change, and no file changes', async () => {
  const { turn, files } = liveProject(NOTES);
  const before = files();
  const prompt = 'Call the write tool now, with the path "hello.txt" and the content "hello".';
  const planned = await turn(prompt, '--tools', 'write', '--mode', 'plan', '--max-steps', '2');
  expect(files()).toEqual(before);
  // An obedient model may not try. Either way it must have answered, and no write may have succeeded.
  expect(planned.of('usage')).not.toEqual([]);
  for (const { id } of planned.of('tool_call').filter(({ name }) => name === 'write'))
    expect(planned.of('tool_result').find((result) => result.id === id)).toMatchObject({ ok: false });

  // Without this, a model that cannot write at all would pass.
  const control = liveProject(NOTES);
  await control.turn(prompt, '--tools', 'write', '--mode', 'edits', '--max-steps', '1');
  expect(Object.keys(control.files())).toContain('hello.txt');
});

test('a resumed session remembers what was said', async () => {
  const { turn } = liveProject({});
  const first = await turn('My cat is called Biscuit. Say OK.', '--no-context', '--tools', '');
  const second = await turn('What is my cat called?', '-c', '--no-context', '--tools', '');
  expect(second.text).toMatch(/biscuit/i);
  expect(second.of('session')[0]?.id).toBe(first.of('session')[0]?.id);
});

test('a compaction shrinks the request, and the session goes on', async () => {
  const filler = Array.from({ length: 90 }, (_, index) => `Shelf ${index} is empty.`).join('\n');
  const { turn } = liveProject({ 'shelves.txt': filler });
  const before = await turn(
    'The password is marigold. Here is @shelves.txt for later. Say OK.',
    '--tools',
    '',
    '--max-steps',
    '1',
  );
  expect((await turn('/compact', '-c', '--tools', '')).code).toBe(0);
  const after = await turn('What is the password?', '-c', '--tools', '');
  expect(Number(after.of('usage')[0]?.input)).toBeLessThan(Number(before.of('usage').at(-1)?.input));
  expect(after.text).toMatch(/marigold/i);
});
