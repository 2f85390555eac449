import path from 'node:path';
import type { ProjectContext } from '../context.ts';
import { Export } from './records.ts';
import type { ExportRequest } from './request.ts';
import { checkDestination, saveLines } from './save-lines.ts';

/** Saved sessions as training data or as a document, with secrets masked. Take either its `lines` or `save` it, once. */
export interface SessionExport {
  /** JSON Lines, each with its line feed, or the pieces of a document, made a session at a time. */
  lines(): Iterable<string>;
  /** A failure or an interruption leaves the old file whole. A relative path starts at `cwd`, else at the project's. */
  save(file: string, options?: { cwd?: string; signal?: AbortSignal }): Promise<void>;
  /** What has been exported and left out so far, in a sentence or two. */
  tally(destination?: string): string;
}

export async function exportOf(project: ProjectContext, request: ExportRequest): Promise<SessionExport> {
  const job = await Export.open(project, request);
  return {
    lines: () => job.lines(),
    tally: (destination) => job.tally(destination),
    async save(given, { cwd = project.cwd, signal = new AbortController().signal } = {}) {
      const file = path.resolve(cwd, given);
      checkDestination(given, file, project.paths);
      await saveLines(file, job.lines(), signal);
    },
  };
}
