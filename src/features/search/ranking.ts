import { PLACES } from './passages.ts';

/** A session by its number in the index, and its passage that matches best. */
export interface Hit {
  number: number;
  passage: number;
}

export interface Match extends Hit {
  /** Whether the session holds all of the query's terms. */
  everyTerm: boolean;
}

interface Scored extends Hit {
  score: number;
}

/** The usual constant of reciprocal rank fusion. */
const FUSION = 60;
const TITLE_WEIGHT = 1.5;

export const numberOf = (passage: number): number => Math.floor(passage / PLACES);

/** One list of matching passages, and how far it has been read. */
interface Cursor {
  passages: number[];
  at: number;
  weight: number;
  /** Its passages in the session that is being read. */
  count: number;
}

function cursorOn(passages: number[], sessionCount: number): Cursor {
  let [sessions, end] = [0, 0];
  for (const passage of passages) {
    if (passage < end) continue;
    sessions++;
    end = (numberOf(passage) + 1) * PLACES;
  }
  return { passages, at: 0, weight: Math.log(1 + sessionCount / sessions), count: 0 };
}

function nextPassage(cursors: Cursor[]): number {
  let next = Number.POSITIVE_INFINITY;
  for (const { passages, at } of cursors) if (at < passages.length) next = Math.min(next, passages[at] ?? next);
  return next;
}

/** Reads one session's passages from every list. */
function scoreSession(number: number, cursors: Cursor[]): Scored {
  const title = number * PLACES;
  const hit = { number, passage: title, score: 0 };
  let best = 0;
  for (const cursor of cursors) cursor.count = 0;
  for (let passage = nextPassage(cursors); passage < title + PLACES; passage = nextPassage(cursors)) {
    let together = 0;
    for (const cursor of cursors) {
      if (cursor.passages[cursor.at] !== passage) continue;
      together += cursor.weight;
      cursor.at++;
      cursor.count++;
    }
    if (passage === title) hit.score += together * TITLE_WEIGHT;
    else if (together > best) [best, hit.passage] = [together, passage];
  }
  hit.score += cursors.reduce((sum, { weight, count }) => sum + (count && (weight * count) / (count + 1)), best);
  return hit;
}

export interface Matches {
  /** The ids of the passages that hold each term, in order. */
  terms: number[][];
  /** Lists that only add to a score: the terms in a row, and each in the very form that was typed. */
  extras: number[][];
  sessionCount: number;
}

/**
 * Ranks whole sessions, which FTS5's own ranking cannot: words may be in different passages. Rare words
 * weigh most, repetition soon stops counting, and words in one passage, in a row or in the title count extra.
 */
export function rank({ terms, extras, sessionCount }: Matches): Match[] {
  const required = terms.map((passages) => cursorOn(passages, sessionCount));
  const cursors = [...required, ...extras.map((passages) => cursorOn(passages, sessionCount))];
  const hits: Array<Scored & Match> = [];
  for (let next = nextPassage(cursors); Number.isFinite(next); next = nextPassage(cursors)) {
    const { number, passage, score } = scoreSession(numberOf(next), cursors);
    hits.push({ number, passage, score, everyTerm: required.every(({ count }) => count > 0) });
  }
  return hits.sort((a, b) => b.score - a.score || b.number - a.number);
}

/** Merges rankings by place alone, as their scores cannot be compared. The first wins ties, and names the passage. */
export function fuse(rankings: Hit[][]): Hit[] {
  const fused = new Map<number, Scored>();
  for (const ranking of rankings)
    for (const [place, { number, passage }] of ranking.entries()) {
      const hit = fused.get(number) ?? { number, passage, score: 0 };
      hit.score += 1 / (FUSION + place);
      fused.set(number, hit);
    }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
