import * as z from 'zod';
import type { LiveProject } from '../project/project.ts';

const draftSchema = z.object({ title: z.string(), at: z.number() });

const keyOf = ({ id }: LiveProject): string => `left-draft:${id}`;

/** A headless `/new` or `/clear` ends before its draft has a message, so the draft waits here for `--continue`. */
export function leaveDraft(project: LiveProject, title: string): void {
  project.keyValues.set(keyOf(project), JSON.stringify({ title, at: Date.now() }));
}

/** The title of the draft that was left, unless a session of the project has been used since. */
export function leftTitle(project: LiveProject): string | undefined {
  const left = draftSchema.safeParse(JSON.parse(project.keyValues.get(keyOf(project)) ?? 'null')).data;
  if (!left) return undefined;
  const [latest] = project.sessions.list({ project: project.id, limit: 1 });
  return latest && latest.updatedAt > left.at ? undefined : left.title;
}
