import { expect, test } from 'vitest';
import { searchSessions } from '../../../src/features/search/search.ts';
import { userMessage } from '../../../src/protocol/messages.ts';
import { quickQuestionsOf } from '../../../src/store/quick-questions.ts';
import { startEmbedder } from '../../support/embedder.ts';
import { call } from '../../support/model-server.ts';
import { KEY, project } from '../../support/project.ts';
import { openScreen } from '../../support/screen.ts';
import { slash } from '../../support/slash.ts';

async function setUp() {
  const [p, embedder] = [await project(), await startEmbedder()];
  const cairn = p.open();
  function save(text, projectId = cairn.project.id) {
    const stored = cairn.sessions.draft(projectId, p.dir);
    stored.append(userMessage(text));
    stored.close();
    return stored.id;
  }
  const login = save('the login page rejects everyone');
  save('the invoice total is wrong');
  const elsewhere = save('login trouble elsewhere', 'other');
  async function search(text) {
    const { found, caveat } = await searchSessions(
      cairn.project,
      text,
      { project: cairn.project.id },
      new AbortController().signal,
    );
    return { ids: found.map(({ info }) => info.id), caveat };
  }
  return { p, cairn, embedder, save, search, login, elsewhere };
}

test("a paraphrase is found, what matches both ways comes first, and only this project's text is sent", async () => {
  const { cairn, embedder, save, search, login } = await setUp();
  const both = save(`authentication broke with ${KEY}`);
  expect((await search('authentication')).ids).toEqual([both]);
  embedder.use(cairn);
  expect(await search('authentication')).toEqual({ ids: [both, login] });
  expect((await search('gardening')).ids).toEqual([]);
  expect(JSON.stringify([embedder.texts(), cairn.project.db.all('SELECT text FROM passages')])).not.toContain(KEY);
  expect(embedder.texts().join()).not.toContain('elsewhere');
});

test('text is embedded once, and again when the model or its size changes', async () => {
  const { cairn, embedder, search, login } = await setUp();
  const counts = [];
  for (const [model, padding] of [
    ['one', 1],
    ['one', 1],
    ['two', 1],
    ['two', 70],
  ]) {
    embedder.use(cairn, model);
    embedder.padding = padding;
    expect(await search('authentication')).toEqual({ ids: [login] });
    counts.push(embedder.texts().filter((text) => text.includes('login page')).length);
  }
  expect(counts).toEqual([1, 1, 2, 3]);
  cairn.sessions.delete(login);
  expect(cairn.project.db.all('SELECT id FROM vectors')).toHaveLength(1);
});

test.each([
  [[500, 'down'], /answered 500/],
  [[200, '{"data":[]}'], /one vector for each text/],
])('when the endpoint answers %j, keywords still work and it catches up later', async (fault, reason) => {
  const { cairn, embedder, search, login } = await setUp();
  embedder.use(cairn);
  embedder.fault = () => fault;
  expect(await search('login')).toEqual({ ids: [login], caveat: expect.stringMatching(reason) });
  embedder.fault = undefined;
  expect(await search('authentication')).toEqual({ ids: [login] });
});

test('a text that is too long for the model does not hold up the rest', async () => {
  const { cairn, embedder, save, search } = await setUp();
  const long = save(`sluggish ${'word '.repeat(200)}`);
  embedder.use(cairn);
  embedder.fault = ({ input }) => input.some((text) => text.length > 300) && [400, 'input is too long'];
  expect(await search('slow')).toEqual({ ids: [long] });
});

test('an endpoint that never answers holds up neither a turn nor the exit', async () => {
  const { p, cairn, embedder } = await setUp();
  embedder.use(cairn);
  embedder.fault = () => 'hang';
  const session = cairn.start();
  await p.talk(session, [], { prompt: 'the dashboard is sluggish' });
  // The request that hangs may be for an earlier session, sent before this prompt was saved.
  await expect.poll(() => embedder.texts()).not.toEqual([]);
  const turn = await p.talk(session, []);
  expect([turn.done.reason, turn.notices]).toEqual(['finished', []]);
  await session.close();
  expect((await p.turn([])).code).toBe(0);
});

test('recall answers a question from earlier sessions of this project, and --no-history withholds it', async () => {
  const { p, cairn, login } = await setUp();
  const { results } = await p.talk(cairn.start(), [call('recall', { query: 'why login fails' })], {
    prompt: 'login now',
  });
  expect(results[0].text).toContain(login);
  expect(results[0].text).not.toMatch(/elsewhere|login now|invoice/);
  await p.talk(cairn.start({ history: false }), []);
  expect(p.model.requests.at(-1).tools).not.toContain('recall');
});

test("recall also finds this project's quick questions, which stay out of its other searches", async () => {
  const { p, cairn, save, search } = await setUp();
  const asked = save('how do I unpack a tarball', quickQuestionsOf(cairn.project.id));
  save('a tarball elsewhere', quickQuestionsOf('other'));
  const { results } = await p.talk(cairn.start(), [call('recall', { query: 'tarball' })]);
  expect(results[0].text).toContain(asked);
  expect(results[0].text).not.toContain('elsewhere');
  expect((await search('unpack')).ids).toEqual([]);
});

test('/search offers the matches to load, from every project when asked', async () => {
  const { cairn, login, elsewhere } = await setUp();
  const commands = async (line) => (await slash(cairn.start(), line)).choices.items.map(({ command }) => command);
  expect(await commands('/search login')).toEqual([`/load ${login}`]);
  expect(await commands('/search --all login')).toContain(`/load ${elsewhere}`);
});

test('the picker adds matches by meaning', async () => {
  const { p, cairn, embedder } = await setUp();
  embedder.use(cairn);
  const s = await openScreen(p, ['--resume']);
  await s.see('invoice total');
  s.send('authentication');
  await s.lose('invoice total');
  await s.see('login page');
});
