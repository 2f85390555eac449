import * as z from 'zod';
import type { App } from './cairn.ts';
import type { Conversation } from './session.ts';

const draftSchema = z.object({ title: z.string(), at: z.number() });

const keyOf = ({ project }: App): string => `left-draft:${project.id}`;

/** A headless `/new` or `/clear` ends before its draft has a message, so the draft waits here for `--continue`. */
export function leaveDraft(app: App, { session }: Conversation): void {
  app.keyValues.set(keyOf(app), JSON.stringify({ title: session.info.title, at: Date.now() }));
}

/** The draft that was left, unless a session of the project has been used since. */
export function takeUpDraft(app: App): Conversation | undefined {
  const left = draftSchema.safeParse(JSON.parse(app.keyValues.get(keyOf(app)) ?? 'null')).data;
  if (!left || app.sessions.list({ project: app.project.id, limit: 1 }).some(({ updatedAt }) => updatedAt > left.at))
    return undefined;
  const conversation = app.start();
  conversation.session.update({ title: left.title });
  return conversation;
}
