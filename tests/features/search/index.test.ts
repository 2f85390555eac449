import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { SearchIndex } from '../../../src/features/search/search-index.ts';
import { userMessage } from '../../../src/protocol/messages.ts';
import { Database, IN_MEMORY } from '../../../src/store/database.ts';
import { MIGRATIONS } from '../../../src/store/migrations.ts';
import { Sessions } from '../../../src/store/sessions.ts';
import { tempDir } from '../../support/temp.ts';

const reply = (text) => ({ role: 'assistant', stop: 'end', content: [{ type: 'text', text }] });
const result = (name, subject, text) => ({ role: 'tool', callId: 'c', name, ok: true, subject, text });

function open(file = IN_MEMORY, migrations = MIGRATIONS) {
  const db = new Database(file, migrations);
  onTestFinished(() => db.close());
  const sessions = new Sessions(db);
  const index = new SearchIndex(db);
  function save(entries, project = 'shop') {
    const session = sessions.draft(project, '/');
    for (const entry of entries) session.append(typeof entry === 'string' ? userMessage(entry) : entry);
    session.close();
    return session.id;
  }
  const ids = (text, filter = { project: 'shop' }) => index.search(text, filter).map(({ id }) => id);
  return { db, sessions, index, save, ids };
}

test.each([
  ['foo-bar.ts', 'It is in src/foo-bar.ts:9.'],
  ['src/cart/tot', 'See src/cart/total.ts'],
  ['front matter', 'Call parseFrontMatter().'],
  ['FrontMatter', 'Call parseFrontMatter().'],
  ['parsefrontm', 'Call parseFrontMatter().'],
  ['MAX_RETRIES', 'Raise max_retries.'],
  ['登录', '修复了登录页面的问题'],
  ['サーバー', '開発サーバーが落ちる'],
  ['로그인', '로그인이 안 됩니다'],
  ['cafe', 'Le CAFÉ est fermé'],
  ['हिन्दी', 'यह हिन्दी है'],
  ['NEAR( OR "x', 'near or x'],
])('%s finds "%s", and shows it', (query, text) => {
  const { index, save } = open();
  const id = save(['hello', reply(text)]);
  save(['hello', reply('foo ts bar, 录登, matter')]);
  expect(index.search(query, {}).map(({ id, snippet }) => [id, snippet])).toEqual([[id, text]]);
});

test('sessions with every word come alone, and failing those the ones with most', () => {
  const { save, ids } = open();
  const id = save(['the parser', reply('Yes.'), 'line nine']);
  const other = save(['the parser']);
  save(['parser nine walrus'], 'elsewhere');
  expect([ids('parser ni'), ids('"nine line"'), ids('"line nine"')]).toEqual([[id], [], [id]]);
  expect([ids('parser nine walrus'), ids('parser nine', { project: 'shop', offset: 1 })]).toEqual([[id, other], []]);
});

test.each([
  ['deploy staging', 'deploying to staging'],
  ['deploy staging', 'the staged deployment'],
  ['migrations user', 'migrate the users'],
  ['running query', 'run two queries'],
  ['the migratio', 'the migration'],
])('%s finds "%s", and shows where', (query, text) => {
  const { index, save } = open();
  const id = save(['hello', reply(`${'filler '.repeat(40)}${text}`)]);
  save(['hello', reply(query.split(' ')[0])]);
  expect(index.search(query, {})).toMatchObject([{ id, snippet: expect.stringContaining(text) }]);
});

test('the form that was typed comes first, and quotes ask for it alone', () => {
  const { save, ids } = open();
  const [typed, other] = [save(['a', reply('caching')]), save(['b', reply('cached')])];
  expect([ids('caching'), ids('"caching"')]).toEqual([[typed, other], [typed]]);
});

test('a title beats a phrase, which beats scattered words, and the snippet shows the match', () => {
  const { index, save, ids } = open();
  const titled = save(['cache miss']);
  const phrase = save(['a', reply(`${'cache, and so on. '.repeat(2)}${'filler '.repeat(99)}a cache miss here`)]);
  const scattered = save(['b', reply('miss the cache')]);
  expect(ids('cache miss')).toEqual([titled, phrase, scattered]);
  expect(index.search('cache miss', { offset: 1, limit: 1 })[0].snippet).toMatch(/^….*a cache miss here$/);
});

test('no query is taken for syntax', () => {
  const { save, ids } = open();
  const id = save(['hello']);
  const piece = fc.oneof(
    fc.constantFrom('"', '*', '(', ' ', 'AND', '^', ':', '\0', '\ud800', 'ー', '½'),
    fc.string({ unit: 'binary' }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => ids(pieces.join('')).every((found) => found === id)),
    { seed: 1, numRuns: 200 },
  );
  expect(ids('"* ')).toEqual([]);
});

test('commands and paths are found; notes, prompts, reasoning and the files that were read are not', () => {
  const { save, ids } = open();
  const id = save([
    'hello',
    { role: 'epoch', system: 'unseen', tools: [], key: '' },
    { role: 'note', kind: 'mode', text: 'unseen' },
    { role: 'assistant', stop: 'end', content: [{ type: 'reasoning', text: 'unseen' }] },
    result('read', 'src/cart.ts', 'unseen'),
    result('recall', 'unseen', 'unseen'),
    result('bash', 'npm start', '\x1b[31mEADDRINUSE\x1b[0m'),
  ]);
  expect([ids('cart.ts npm EADDRINUSE'), ids('unseen')]).toEqual([[id], []]);
});

test('the index follows new messages, forks, renames, clearing and deletion, and keeps to the project', () => {
  const { db, sessions, save, ids } = open();
  const id = save(['tulips', reply('roses')]);
  const elsewhere = save(['roses'], 'other');
  expect([ids('roses'), ids('roses', {}).length]).toEqual([[id], 2]);
  const session = sessions.open(id);
  for (let n = 0; n < 450; n++) session.append(reply(`word${n}`));
  session.close();
  const fork = sessions.fork(id, 1).id;
  sessions.rename(fork, 'lilies');
  expect([ids('word449'), ids('tulips lilies'), ids('roses')]).toEqual([[id], [fork], [id]]);
  sessions.rename(fork, 'daisies');
  expect([ids('lilies'), ids('daisies')]).toEqual([[], [fork]]);
  sessions.hide(fork);
  expect(ids('tulips')).toEqual([id]);
  for (const gone of [id, fork, elsewhere]) sessions.delete(gone);
  expect([db.all('SELECT * FROM passages'), db.all("SELECT rowid FROM words('tulips')")]).toEqual([[], []]);
});

test('a version 1 database opens whole, and its sessions are found', () => {
  const file = path.join(tempDir(), 'cairn.db');
  const old = open(file, MIGRATIONS.slice(0, 1));
  const id = old.save(['plan the garden', reply('Tulips.')]);
  const before = [old.sessions.list({}), old.sessions.entries(id)];
  old.db.close();
  const { sessions, ids } = open(file);
  expect([sessions.list({}), sessions.entries(id)]).toEqual(before);
  expect(ids('tulips')).toEqual([id]);
});

test('a version 2 index keeps its passages and vectors, and gains their stems', () => {
  const file = path.join(tempDir(), 'cairn.db');
  const old = open(file, MIGRATIONS.slice(0, 2));
  const [kept, deleted] = [old.save(['planting tulips']), old.save(['planted roses'])];
  old.db.sqlite.exec(`
    INSERT INTO passages SELECT number << 20, title FROM indexed JOIN sessions ON id = session_id;
    INSERT INTO words (rowid, text) SELECT id, text FROM passages;
    INSERT INTO vectors SELECT id, x'01' FROM passages;
    UPDATE indexed SET stale = 0, next_seq = 1`);
  old.db.close();
  const { db, sessions, ids } = open(file);
  sessions.delete(deleted);
  expect(ids('plants')).toEqual([kept]);
  expect(db.all('SELECT text FROM passages JOIN vectors USING (id)')).toEqual([{ text: 'planting tulips' }]);
  sessions.delete(kept);
  expect(db.all("SELECT rowid FROM stems WHERE stems MATCH 'plants' UNION SELECT id FROM unstemmed")).toEqual([]);
});

test('a database that cannot be written is still searched', () => {
  const { db, save, ids } = open();
  const first = save(['tulips']);
  ids('tulips');
  save(['more tulips']);
  db.sqlite.pragma('query_only = 1');
  expect(ids('tulips')).toEqual([first]);
  db.sqlite.pragma('query_only = 0');
  expect(ids('tulips')).toHaveLength(2);
});
