import * as z from 'zod';
import type { LiveCairn } from './cairn.ts';
import type { LiveSession } from './session.ts';

const draftSchema = z.object({ title: z.string(), at: z.number() });

const keyOf = ({ project }: LiveCairn): string => `left-draft:${project.id}`;

/** A headless `/new` or `/clear` ends before its draft has a message, so the draft waits here for `--continue`. */
export function leaveDraft(cairn: LiveCairn, { stored }: LiveSession): void {
  cairn.project.keyValues.set(keyOf(cairn), JSON.stringify({ title: stored.info.title, at: Date.now() }));
}

/** The draft that was left, unless a session of the project has been used since. */
export function takeUpDraft(cairn: LiveCairn): LiveSession | undefined {
  const left = draftSchema.safeParse(JSON.parse(cairn.project.keyValues.get(keyOf(cairn)) ?? 'null')).data;
  if (
    !left ||
    cairn.sessions.list({ project: cairn.project.id, limit: 1 }).some(({ updatedAt }) => updatedAt > left.at)
  )
    return undefined;
  const session = cairn.start();
  session.stored.update({ title: left.title });
  return session;
}
