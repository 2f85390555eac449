import { maskKeys } from '../../config/secrets.ts';
import type { ProjectContext } from '../context.ts';
import { Memory } from './store.ts';

export function memoryOf(project: ProjectContext): Memory {
  return new Memory(project.db, project.id, (text) => maskKeys(text, project.providers.secrets()));
}
