import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Turn } from '../../protocol/turn.ts';
import { notesSince } from '../../store/notes.ts';
import type { FeatureContext } from '../context.ts';
import { memoryCommands } from './commands.ts';
import { memoryOf } from './open.ts';
import { changesNote, indexText } from './prompt-index.ts';
import { memoryTool } from './tool.ts';

export { type SavedMemory, savedMemory } from './api.ts';
export type { MemoryImport } from './files.ts';
export type { Fact, MemoryScope } from './store.ts';

const NAME = 'memory';

export function openMemory({ project, session, options }: FeatureContext): Extension {
  const commands = bindCommands(memoryCommands, { project });
  if (options.context === false) return { commands };
  const memory = memoryOf(project);
  const tool = memoryTool(memory);
  let stamp: string | undefined;

  /** The index never starts an epoch, which would empty the provider's cache. Changes follow it as notes. */
  function tellChanges(turn: Turn): void {
    const before = stamp;
    stamp = memory.stamp();
    const epoch = stamp === before ? undefined : session.last('epoch');
    if (!epoch?.entry.tools.some(({ name }) => name === tool.name)) return;
    const current = project.db.asStored(indexText(memory));
    const note = changesNote(current, epoch.entry.system, notesSince(session, epoch.seq, NAME));
    if (note) turn.note(NAME, note);
  }

  const shared: Extension = {
    tools: [tool],
    sections: () => [{ name: NAME, needs: tool.name, key: NAME, render: () => indexText(memory) }],
  };
  return {
    ...shared,
    commands,
    beforeTurn: tellChanges,
    afterBatch: async (turn) => tellChanges(turn),
    forSubAgent: () => shared,
  };
}
