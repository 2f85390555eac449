import type { ProjectContext } from '../context.ts';
import { Memory } from './store.ts';

export function memoryOf(project: ProjectContext): Memory {
  return new Memory(project.db, project.id);
}
