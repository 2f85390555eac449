import { stripVTControlCharacters } from 'node:util';

export const OUTCOMES = ['unlabeled', 'green', 'red', 'abandoned', 'error'] as const;
export type Outcome = (typeof OUTCOMES)[number];
export type OutcomeSource = 'manual' | 'lesson_evaluate' | 'bash_infer' | 'race';

/** How each source is shown. */
export const SOURCE_WORDS: Record<OutcomeSource, string> = {
  manual: 'manual',
  lesson_evaluate: 'graded',
  bash_infer: 'inferred',
  race: 'raced',
};

/** An outcome in the user's words; empty when there is none. One that was inferred is only the last run of the tests. */
export function describeOutcome({ outcome, outcomeSource }: Pick<SessionInfo, 'outcome' | 'outcomeSource'>): string {
  if (outcome === 'unlabeled') return '';
  if (outcomeSource === 'bash_infer' && outcome === 'green') return 'tests passing';
  if (outcomeSource === 'bash_infer' && outcome === 'red') return 'tests failing';
  if (outcomeSource === 'race' && outcome === 'green') return 'passed in a race';
  if (outcomeSource === 'race' && outcome === 'red') return 'failed in a race';
  return outcomeSource ? `${outcome} (${SOURCE_WORDS[outcomeSource]})` : outcome;
}

/** The key of a session's value. Sessions with the same value were given the same work, as a race's attempts are. */
export const ATTEMPT_GROUP = 'attempt-group';

export interface SessionInfo {
  id: string;
  project: string;
  cwd: string;
  title: string;
  /** Milliseconds since 1970. */
  createdAt: number;
  updatedAt: number;
  /** User, assistant and tool messages. */
  messageCount: number;
  parentId: string | null;
  forkedAtIndex: number | null;
  lessonId: string | null;
  outcome: Outcome;
  outcomeSource: OutcomeSource | null;
  outcomeNote: string | null;
  /** In search results: the text that matched. */
  snippet?: string;
}

/** Selects a `SessionInfo` from `sessions`. */
export const INFO_COLUMNS = `sessions.id, project, cwd, title, sessions.created_at AS createdAt, updated_at AS updatedAt,
  message_count AS messageCount, parent_id AS parentId, forked_at_index AS forkedAtIndex, lesson_id AS lessonId,
  outcome, outcome_source AS outcomeSource, outcome_note AS outcomeNote`;

const TITLE_LENGTH = 80;

/** One plain line of bounded length. */
export function titleFrom(text: string): string {
  const line = stripVTControlCharacters(text.slice(0, 2000)).replace(/[\s\p{Cc}]+/gu, ' ');
  const characters = [...line.trim().toWellFormed()];
  return characters.length > TITLE_LENGTH ? `${characters.slice(0, TITLE_LENGTH - 1).join('')}…` : characters.join('');
}
