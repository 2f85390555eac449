import type { Entry } from '../../protocol/messages.ts';
import type { FeatureContext } from '../context.ts';
import type { Worktree } from '../worktrees/index.ts';

/**
 * Adds what an attempt said and did to the conversation that it was forked from, with the copy's paths turned into the
 * workspace's. Its epoch stays as it was, so that the next turn starts another.
 */
export function adoptMessages(
  { project, session }: FeatureContext,
  sessionId: string,
  from: number,
  { top, record }: Worktree,
): void {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  for (const { seq, entry } of project.sessions.entries(sessionId)) {
    if (seq < from || entry.role === 'compaction' || (entry.role === 'note' && entry.kind === 'moved')) continue;
    const moved: Entry = JSON.parse(JSON.stringify(entry).replaceAll(inJson(top), () => inJson(record.origin)));
    session.append(entry.role === 'epoch' ? entry : moved);
  }
}
