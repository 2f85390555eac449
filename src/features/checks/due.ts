import * as z from 'zod';
import type { StoredSession } from '../../store/stored-session.ts';

const KEY = 'checks:due';

/** Each is how many messages the session had before the oldest change of its kind. */
const marksSchema = z
  .object({
    /** No check has seen it. */
    unseen: z.number(),
    /** The checks have not passed since. */
    unpassed: z.number(),
    /** Its tests have yet to be run, or to pass. */
    unproved: z.number(),
  })
  .partial();

export type DueMarks = z.infer<typeof marksSchema>;

/** What is still to be checked. It is stored with the session, so that it outlasts an interrupt or a crash. */
export function readDue(session: StoredSession): DueMarks {
  return session.get(KEY, marksSchema) ?? {};
}

export function writeDue(session: StoredSession, marks: DueMarks): void {
  session.set(KEY, Object.values(marks).some((mark) => mark !== undefined) ? marks : undefined);
}
