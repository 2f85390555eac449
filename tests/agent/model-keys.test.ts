import { expect, test } from 'vitest';
import { MASK, streamMasker } from '../../src/config/secrets.ts';
import { bash } from '../support/model-server.ts';
import { KEY, project } from '../support/project.ts';

test('a key that the model writes is neither shown nor saved, and its command still runs as written', async () => {
  const p = await project();
  const session = p.open({ mode: 'auto' }).start();
  const script = [{ text: `It is ${KEY}.`, reasoning: `So ${KEY}`, ...bash(`echo ${KEY} > out`) }, 'A test-key-01'];
  const turn = await p.talk(session, script);
  const thought = turn.of('reasoning').reduce((text, { delta }) => text + delta, '');
  expect(JSON.stringify([turn, thought, session.stored.since(0)])).not.toContain(KEY);
  expect(turn.text).toMatch(/^It is .*\[masked key\]\.A test-key-01$/);
  expect(p.read('out')).toBe(`${KEY}\n`);
});

test('with a lead, the first characters of a key may show, and never the rest', () => {
  const mask = streamMasker(['sk-0123456789'], 3);
  expect([...'yes sk-0123456789 sk-01 s'].map((piece) => mask(piece)).join('')).toBe(`yes sk-${MASK} sk-01 s`);
});
