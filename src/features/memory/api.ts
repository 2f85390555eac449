import path from 'node:path';
import type { ProjectContext } from '../context.ts';
import { exportMemory, importMemory, indexFileText, type MemoryImport } from './files.ts';
import { memoryOf } from './open.ts';
import type { Fact, MemoryScope } from './store.ts';

/** What is remembered from one session to the next, for one project or for all. */
export interface SavedMemory {
  facts(): Fact[];
  topics(): Array<{ topic: string; notes: string }>;
  /** The facts, as `MEMORY.md` holds them. */
  text(): string;
  /** Writes `MEMORY.md` and a file for each topic, and returns their paths. Throws rather than lose what a file holds. */
  export(folder: string, options?: { overwrite?: boolean }): string[];
  /** Adds what such a folder, or one file of facts, holds. */
  import(source: string): MemoryImport;
}

export function savedMemory(project: ProjectContext, scope: MemoryScope): SavedMemory {
  const memory = memoryOf(project);
  return {
    facts: () => memory.facts(scope),
    topics: () => memory.topics(scope).map((topic) => ({ topic, notes: memory.notes(scope, topic) ?? '' })),
    text: () => indexFileText(memory, scope),
    export: (folder, { overwrite = false } = {}) =>
      exportMemory(memory, scope, path.resolve(project.cwd, folder), overwrite),
    import: (source) => importMemory(memory, scope, path.resolve(project.cwd, source)),
  };
}
