import { maskKeys } from '../../config/secrets.ts';
import type { Host } from '../../runtime/project.ts';
import { Memory } from './store.ts';

export function memoryOf(host: Host): Memory {
  return new Memory(host.db, host.project.id, (text) => maskKeys(text, host.providers.secrets()));
}
