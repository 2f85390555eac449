import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { embedWaiting, searchSessions } from '../../src/features/search/search.ts';
import { type Message, userMessage } from '../../src/protocol/messages.ts';
import { LiveCairn } from '../../src/runtime/cairn.ts';
import data from './meaning-data.md';
import type { Row } from './rig/report.ts';

interface Query {
  text: string;
  /** The session that it should find. */
  answer?: string;
}

/** The queries of one half of the data, by the mark that starts their lines. */
type Queries = Record<'?' | '-' | '~', Query[]>;

const NEVER = new AbortController().signal;

function messageOf(mark: string, text: string): Message {
  if (mark === '>') return userMessage(text);
  if (mark === '<') return { role: 'assistant', stop: 'end', content: [{ type: 'text', text }] };
  const [subject, output] = text.split(' => ');
  return { role: 'tool', callId: 'call', name: 'bash', ok: true, subject, text: output };
}

/** Saves the sessions of both halves in one project, and returns each half's queries. */
function load(cairn: LiveCairn): Map<string, Queries> {
  const halves = new Map<string, Queries>();
  for (const half of data.split(/^# /m).slice(1)) {
    const [name, ...blocks] = half.trim().split('\n\n');
    const queries: Queries = { '?': [], '-': [], '~': [] };
    for (const block of blocks) {
      const session = cairn.sessions.draft(cairn.project.id, cairn.project.id);
      for (const line of block.split('\n')) {
        const [mark, text] = [line[0], line.slice(2)];
        if (mark in queries) queries[mark].push({ text, answer: mark === '?' ? session.id : undefined });
        else session.append(messageOf(mark, text));
      }
      session.close();
    }
    halves.set(name, queries);
  }
  return halves;
}

async function idsFound(cairn: LiveCairn, queries: Query[], loose: boolean): Promise<string[][]> {
  const lists: string[][] = [];
  for (const { text } of queries) {
    const { found, caveat } = await searchSessions(cairn.project, text, { project: cairn.project.id, loose }, NEVER);
    if (caveat) throw new Error(caveat);
    lists.push(found.map(({ info }) => info.id));
  }
  return lists;
}

async function score(cairn: LiveCairn, label: string, queries: Queries, loose: boolean): Promise<Row[]> {
  const count = (name: string, lists: string[][], test: (ids: string[], at: number) => boolean): Row => ({
    name: `${label}: ${name}`,
    value: lists.filter(test).length,
    unit: `of ${lists.length}`,
  });
  const paraphrases = await idsFound(cairn, queries['?'], loose);
  const recall = (top: number): Row =>
    count(`recall@${top}`, paraphrases, (ids, at) => ids.slice(0, top).includes(queries['?'][at].answer));
  const any = (ids: string[]): boolean => ids.length > 0;
  return [
    recall(1),
    recall(5),
    { name: `${label}: results a paraphrase`, value: paraphrases.flat().length / paraphrases.length, unit: 'sessions' },
    count('false hits, other programming', await idsFound(cairn, queries['-'], loose), any),
    count('false hits, other subjects', await idsFound(cairn, queries['~'], loose), any),
  ];
}

async function scoreAll(cairn: LiveCairn, method: string, halves: Map<string, Queries>): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [half, queries] of halves) {
    rows.push(...(await score(cairn, `${half}, /search, ${method}`, queries, false)));
    rows.push(...(await score(cairn, `${half}, recall tool, ${method}`, queries, true)));
  }
  return rows;
}

/** How well paraphrases are found, by keyword and then with a live embedding model too. */
export async function measure(): Promise<Row[]> {
  const { CAIRN_LIVE_EMBED_URL: baseUrl, CAIRN_LIVE_EMBED_MODEL: model } = process.env;
  if (!baseUrl || !model)
    throw new Error(
      'Set CAIRN_LIVE_EMBED_URL and CAIRN_LIVE_EMBED_MODEL to an embedding server (docs/performance.md).',
    );
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-bench-'));
  const cairn = new LiveCairn({ cwd: home, env: { HOME: home, CAIRN_HOME: path.join(home, 'cairn') } });
  try {
    const halves = load(cairn);
    const keywords = await scoreAll(cairn, 'keywords', halves);
    cairn.saveSetting(['providers', 'live'], { baseUrl });
    cairn.saveSetting(['embeddings'], `live/${model}`);
    await embedWaiting(cairn.project, NEVER);
    return [...keywords, ...(await scoreAll(cairn, 'with embeddings', halves))];
  } finally {
    await cairn.close();
    fs.rmSync(home, { recursive: true, force: true });
  }
}
