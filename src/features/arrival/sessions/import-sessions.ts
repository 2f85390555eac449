import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { isWithin } from '../../../platform/fs/paths.ts';
import { findRepository } from '../../../platform/git/repository.ts';
import { messageOf } from '../../../protocol/errors.ts';
import type { ProjectContext } from '../../context.ts';
import { sessionFolders } from '../places.ts';
import { claudeSessions } from './claude.ts';
import { codexSessions } from './codex.ts';
import { type Copy, copyOf, saveTranscript } from './save-transcript.ts';
import type { SessionFormat } from './transcript.ts';

export interface ImportedSession {
  agent: SessionFormat['agent'];
  file: string;
  status: 'added' | 'updated' | 'already there' | 'empty' | 'skipped';
  /** Of Cairn's copy. */
  id?: string;
  title?: string;
  reason?: string;
}

/** `id` is that of Cairn's copy: the same each time, so that there can be only one. */
type Source = { format: SessionFormat; file: string } & ({ id: string; cwd: string } | { damage: string });

/** Whether a session in that folder would have been filed under this project, had it been Cairn's. */
function isOfProject(cwd: string, roots: string[]): boolean {
  if (roots.includes(cwd)) return true;
  return roots.some((root) => isWithin(root, cwd) && findRepository(cwd)?.root === root);
}

async function* findSources(
  { id, root, env }: ProjectContext,
  atStart: boolean,
  signal?: AbortSignal,
): AsyncGenerator<Source> {
  const roots = [...new Set([root, id])];
  for (const format of [claudeSessions, codexSessions])
    for (const file of format.files(sessionFolders(env)[format.agent], roots, atStart)) {
      signal?.throwIfAborted();
      try {
        const header = fs.statSync(file).isFile() && (await format.header(file));
        if (!header || !isOfProject(header.cwd, roots)) continue;
        const digest = createHash('sha256').update(`${format.agent} ${header.id}`).digest('hex');
        yield { format, file, id: digest.slice(0, 12), cwd: header.cwd };
      } catch (error) {
        yield { format, file, damage: messageOf(error) };
      }
    }
}

/** How many of each agent's sessions in this project have no copy. */
export async function countWaitingSessions(
  project: ProjectContext,
  atStart: boolean,
): Promise<Record<SessionFormat['agent'], number>> {
  const counts = { claude: 0, codex: 0 };
  for await (const source of findSources(project, atStart))
    if ('id' in source && !copyOf(project, source.id) && !project.keyValues.get(emptyKey(source.id)))
      counts[source.format.agent] += 1;
  return counts;
}

/** Marks one that has no reply, so that it is not offered for ever. */
const emptyKey = (id: string): string => `arrival:empty:${id}`;

function whyKept(project: ProjectContext, { info, continued }: Copy): string | undefined {
  if (continued) return 'It has gone on both there and in Cairn, whose copy is kept.';
  return project.sessions.inUse(info.id) ? 'Its copy is open in Cairn. Close that, and import again.' : undefined;
}

async function importOne(
  project: ProjectContext,
  source: Source,
  signal?: AbortSignal,
): Promise<Omit<ImportedSession, 'agent' | 'file'>> {
  if ('damage' in source) return { status: 'skipped', reason: source.damage };
  const { format, file, id, cwd } = source;
  const { size, mtimeMs } = fs.statSync(file);
  const earlier = copyOf(project, id);
  if (earlier?.size === size) return { status: 'already there', id, title: earlier.info.title };
  const reason = earlier && whyKept(project, earlier);
  if (reason) return { status: 'skipped', id, title: earlier.info.title, reason };
  const saved = await saveTranscript(project, { id, cwd, size, time: Math.round(mtimeMs) }, format.read(file, signal));
  if (saved) return { status: earlier ? 'updated' : 'added', id, title: saved.title };
  project.keyValues.set(emptyKey(id), '1');
  return { status: 'empty' };
}

/** Copies this project's sessions from Claude Code and Codex. One that has grown there is copied again. */
export async function importSessions(project: ProjectContext, signal?: AbortSignal): Promise<ImportedSession[]> {
  if (project.storeError) throw project.storeError;
  const results: ImportedSession[] = [];
  for await (const source of findSources(project, false, signal)) {
    const result = await importOne(project, source, signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      return { status: 'skipped' as const, reason: messageOf(error) };
    });
    results.push({ agent: source.format.agent, file: source.file, ...result });
  }
  return results;
}
