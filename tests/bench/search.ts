import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { searchIndexOf, searchSessions } from '../../src/features/search/search.ts';
import { SearchIndex } from '../../src/features/search/search-index.ts';
import { VectorIndex } from '../../src/features/search/vector-index.ts';
import { userMessage } from '../../src/protocol/messages.ts';
import { Database } from '../../src/store/database.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { Sessions } from '../../src/store/sessions.ts';
import { insertSession } from '../../src/store/stored-session.ts';

const SESSIONS = 2000;
const MESSAGES_EACH = 50;
const DIMENSIONS = 1536;
const RUNS = 5;
const PROJECT = '/shop';
const COMMON = 'the to a is and in of it that test file for this with not error function on fix run'.split(' ');
const QUERIES = ['the', 't', 'test', 'error fu', 'fix the test', 'src/cart/total.ts', 'parseInvoiceLine', '登录页面'];

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const letter = () => 'etaoinsrhldcumfpgwyb'[Math.floor(random() ** 1.5 * 20)];
const madeUp = () => Array.from({ length: 3 + Math.floor(random() * 7) }, letter).join('');

/** Prose whose words follow Zipf's law, with paths, identifiers and some Chinese among them. */
function writer() {
  const words = [...COMMON, ...Array.from({ length: 30_000 }, madeUp)];
  words.splice(200, 0, 'src/cart/total.ts', 'parseInvoiceLine', '登录页面拒绝了所有人');
  const word = () => words[Math.floor(words.length ** random()) - 1];
  return (count) => Array.from({ length: count }, word).join(' ');
}

/** Each turn is a prompt, four calls with their results, and an answer. */
function messageAt(seq, prose) {
  const place = seq % 10;
  if (place === 0) return userMessage(prose(30));
  if (place % 2)
    return { role: 'assistant', stop: 'end', content: [{ type: 'text', text: prose(place === 9 ? 150 : 20) }] };
  const name = place % 4 ? 'read' : 'bash';
  return { role: 'tool', callId: `c${seq}`, name, ok: true, subject: `src/${prose(1)}.ts`, text: prose(120) };
}

function fill(db, sessions) {
  const prose = writer();
  const insert = 'INSERT INTO entries (session_id, seq, role, created_at, data) VALUES (?, ?, ?, 0, ?)';
  db.transaction(() => {
    for (let count = 0; count < SESSIONS; count++) {
      const info = { ...sessions.draft(PROJECT, PROJECT).info, title: prose(8), messageCount: MESSAGES_EACH };
      insertSession(db, info);
      for (let seq = 0; seq < MESSAGES_EACH; seq++) {
        const message = messageAt(seq, prose);
        db.run(insert, info.id, seq, message.role, JSON.stringify(message));
      }
    }
  });
  new SearchIndex(db).catchUp();
}

const vector = () => Array.from({ length: DIMENSIONS }, () => random() - 0.5);

function embedAll(db) {
  const vectors = new VectorIndex(db, 'bench');
  const pool = Array.from({ length: 500 }, vector);
  for (let next = vectors.waiting(PROJECT, 500); next.length; next = vectors.waiting(PROJECT, 500))
    vectors.save(next, pool);
  return pool[0];
}

/** The median time of the slowest query. */
async function slowest(search) {
  const medians = [];
  for (const query of QUERIES) {
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const began = performance.now();
      if ((await search(query)).length === 0) throw new Error(`"${query}" found nothing.`);
      times.push(performance.now() - began);
    }
    medians.push(times.sort((a, b) => a - b)[RUNS >> 1]);
  }
  return Math.round(Math.max(...medians));
}

/** Searches 100,000 messages of one project for a page of the picker. The embedding call is left out. */
export async function measure(): Promise<Array<{ name: string; value: number; unit: string; limit?: number }>> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-'));
  const db = new Database(path.join(folder, 'cairn.db'), MIGRATIONS);
  try {
    const sessions = new Sessions(db);
    fill(db, sessions);
    const asked = embedAll(db);
    const providers = { secrets: () => [], embed: async () => [asked] };
    const project = { db, providers, settings: { embeddings: 'bench' }, id: PROJECT };
    const filter = { project: PROJECT, limit: 200 };
    const keyword = await slowest((query) => searchIndexOf(project).search(query, filter));
    const hybrid = await slowest(async (query) => {
      const { found, caveat } = await searchSessions(project, query, filter, new AbortController().signal);
      if (caveat) throw new Error(caveat);
      return found;
    });
    return [
      { name: 'Keyword search, 100,000 messages', value: keyword, unit: 'ms', limit: 50 },
      { name: 'Hybrid search, 100,000 messages', value: hybrid, unit: 'ms', limit: 150 },
    ];
  } finally {
    db.close();
    fs.rmSync(folder, { recursive: true, force: true });
  }
}
