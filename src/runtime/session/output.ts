import type { SessionOptions } from '../../protocol/options.ts';
import { SavedOutput } from '../../store/output/saved-output.ts';
import type { StoredSession } from '../../store/stored-session.ts';
import type { LiveProject } from '../project/project.ts';

function ancestorsOf({ db }: LiveProject, parentId: string | null): string[] {
  const ids: string[] = [];
  for (let id = parentId; id && !ids.includes(id); ) {
    ids.push(id);
    id = db.get<{ id: string | null }>('SELECT parent_id AS id FROM sessions WHERE id = ?', id)?.id ?? null;
  }
  return ids;
}

/** Where a session's long output goes. */
export function openSavedOutput(project: LiveProject, { info }: StoredSession, options: SessionOptions): SavedOutput {
  return new SavedOutput({
    root: project.paths.output,
    lineage: [info.id, ...ancestorsOf(project, info.parentId)],
    lasting: options.save !== false && !project.storeError,
    secrets: () => project.providers.secrets(),
  });
}
