import { expect, test } from 'vitest';
import { attachmentNames } from '../../src/protocol/messages.ts';
import { project } from '../support/project.ts';
import { slash } from '../support/slash.ts';

const FILES = {
  'src/a.js': 'one\ntwo\nthree\nfour\n',
  'old notes.txt': 'one\ntwo\n',
  '说明.md': 'one\n',
  'b:2': 'odd\n',
};

async function composed(text) {
  const session = (await project({ files: FILES })).open().start();
  const problems = [];
  session.subscribe((event) => event.type === 'notice' && problems.push(event.text));
  const message = await session.compose(text);
  const words = message.content.slice(1).flatMap((part) => part.text.match(/\b(one|two|three|four|odd)\b/g));
  return { names: attachmentNames(message), words: words.join(' '), problems };
}

test.each([
  ['see @src/a.js:2', 'two'],
  ['see @src/a.js:2-3, please', 'two three'],
  ['(@src/a.js#L3-L9)', 'three four'],
  ['@src/a.js#L2-3 and @src/a.js:1:7', 'two three one'],
  ['@"old notes.txt":2', 'two'],
  ['sum up @old\\ notes.txt.', 'one two'],
  ['请解释@src/a.js:4的作用', 'four'],
  ['比较@说明.md和@src/a.js:2。', 'one two'],
  ['「@说明.md」を見て', 'one'],
  ['@b:2', 'odd'],
  ['mail me@src/a.js about @types/node and @app.route', ''],
])('%s attaches "%s"', async (text, words) => {
  expect(await composed(text)).toMatchObject({ words, problems: [] });
});

test.each([
  ['@src/a.js:9', 'no line 9'],
  ['see @src/gone.js:2.', 'src/gone.js was not attached'],
  ['看@src/没有.js。', 'src/没有.js was not attached'],
])('%s attaches nothing, and says why', async (text, why) => {
  expect(await composed(text)).toMatchObject({ names: [], problems: [expect.stringContaining(why)] });
});

test('/copy gives one code block as it was written', async () => {
  const p = await project();
  const session = p.open().start();
  await p.talk(session, ['Run:\n\n```make\nall:\n\tcc a.c\n```\n\n1. Then\n   ```sh\n   make\n   ```']);
  expect([(await slash(session, '/copy 1')).copy, (await slash(session, '/copy 2')).copy]).toEqual([
    'all:\n\tcc a.c',
    'make',
  ]);
  await expect(slash(session, '/copy 3')).rejects.toThrow('has 2 code blocks');
});
