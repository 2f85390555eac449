import * as z from 'zod';
import type { SeenFiles } from '../../protocol/tool.ts';
import type { StoredSession } from '../../store/stored-session.ts';

const text = z.string();

/** Kept in the session, so that it outlasts a resume. */
export function seenFilesOf(session: StoredSession): SeenFiles {
  const get = (path: string): string | undefined => session.get(`seen:${path}`, text);
  const set = (path: string, fingerprint?: string): void => {
    if (get(path) !== fingerprint) session.setSoon(`seen:${path}`, fingerprint);
  };
  return { get, set, delete: (path) => set(path) };
}
