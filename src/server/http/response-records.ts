import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import type { Cairn, Session } from '../../runtime/api/index.ts';
import { headingSchema } from './response-object.ts';

const recordSchema = z.object({
  heading: headingSchema,
  sessionId: z.string(),
  /** The system and developer messages so far, which later responses inherit. */
  system: z.array(z.string()),
  /** Absent until the turn has ended. */
  result: z
    .object({
      status: z.enum(['completed', 'incomplete', 'cancelled', 'failed']),
      error: z.string().optional(),
      usage: z.object({ input: z.number(), output: z.number(), cached: z.number() }),
      /** The text as it was streamed. */
      pieces: z.array(z.string()).readonly(),
      /** Where the session stood. */
      end: z.number(),
    })
    .optional(),
});

/** What a session keeps about each response that it holds. */
export type ResponseRecord = z.infer<typeof recordSchema>;

const RESPONSE_ID = /^resp_([0-9a-f]{12})[0-9a-f]{20}$/;

/** It starts with the session's id, so it needs no index and goes when the session is deleted. */
export function newResponseId(session: Session): string {
  return `resp_${session.id}${randomBytes(10).toString('hex')}`;
}

export function saveRecord(session: Session, record: ResponseRecord): void {
  session.stored.set(record.heading.id, record);
}

/** Only this project's responses are found. The session is read without being taken from its owner. */
export function findRecord({ sessions, project }: Cairn, id: string): ResponseRecord | undefined {
  try {
    const info = sessions.find(RESPONSE_ID.exec(id)?.[1] ?? '');
    return info.project === project.id ? sessions.value(info.id, id, recordSchema) : undefined;
  } catch (error) {
    if (error instanceof CairnError) return undefined;
    throw error;
  }
}
