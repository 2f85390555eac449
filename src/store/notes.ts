import type { StoredSession } from './stored-session.ts';

/** The text of each note of one kind, from `seq` on. */
export function notesSince(session: StoredSession, seq: number, kind: string): string[] {
  return session.since(seq).flatMap(({ entry }) => (entry.role === 'note' && entry.kind === kind ? [entry.text] : []));
}
