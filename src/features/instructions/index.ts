import { Bounds } from '../../config/catalogue/bounds.ts';
import { homeOf } from '../../config/paths.ts';
import { maskDeep } from '../../config/secrets.ts';
import type { ActiveCall, Extension, PromptSection, Turn } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import { notesSince } from '../../store/notes.ts';
import type { Scope } from '../context.ts';
import { DeeperInstructions } from './deeper-instructions.ts';
import { InstructionReader, instructionsText } from './instructions.ts';

const NOTE = 'instructions';

/** The files and folders that a call works in. */
async function placesOf({ touches }: ActiveCall, { workspace, host }: Scope): Promise<string[]> {
  const { reads = [], lists = [], writes = [], command = '' } = touches;
  const paths = [...reads, ...lists, ...writes].map((path) => workspace.resolve(path));
  if (!/\b(cd|pushd)\b/.test(command)) return paths;
  const { readCommandLine } = await import('../../permissions/shell/command-line.ts');
  // The empty command at the end shows where a last `cd` leads.
  const { commands } = readCommandLine(`${command}\n:`, workspace.root, homeOf(host.env));
  return [...paths, ...commands.map(({ folder }) => workspace.resolve(folder))];
}

/** `given` returns the notes that this agent still sees. Without it, they count as seen until a compaction. */
function instructionsFor(scope: Scope, warn: (problem: string) => void, given?: () => string[]): Extension {
  let current: { turn: Turn; deeper: DeeperInstructions } | undefined;
  let told: string[] = [];

  function tell(text: string | undefined): void {
    if (!text) return;
    current?.turn.note(NOTE, text);
    if (!given) told.push(text);
  }

  return {
    sections(): PromptSection[] {
      const bounds = new Bounds(scope);
      const reader = new InstructionReader(bounds);
      const own = reader.inFolder(scope.host.paths.config, 'user');
      const text = instructionsText([...own, ...bounds.folders.flatMap((at) => reader.inFolder(at, 'project'))]);
      for (const problem of reader.problems) warn(problem);
      return [{ name: 'instructions', key: text, render: () => text }];
    },
    beforeTurn(turn): void {
      current = { turn, deeper: new DeeperInstructions(new Bounds(scope), given ?? (() => told), warn) };
    },
    async aroundCall(call, run): Promise<ToolResult> {
      const result = await run();
      // The call has had its effect, so a path that no longer resolves must not cost it its result.
      const places = await placesOf(call, scope).catch(() => []);
      tell(current?.deeper.enter(places));
      return result;
    },
    afterTurn(): void {
      current = undefined;
    },
    onEvent(event): void {
      if (event.type !== 'compacted' || event.parentCallId) return;
      told = [];
      tell(current?.deeper.repeat());
    },
  };
}

export interface InstructionsFeature extends Extension {
  /** Hides keys as a request does, for showing one. */
  mask<Data>(data: Data): Data;
}

export function openInstructions(scope: Scope): InstructionsFeature {
  const mask = <Data>(data: Data): Data => maskDeep(data, scope.host.providers.secrets());
  if (scope.options.context === false) return { mask };
  const { session } = scope;
  const warned = new Set<string>();

  function warn(text: string): void {
    if (!warned.has(text)) scope.emit({ type: 'notice', level: 'warning', text });
    warned.add(text);
  }

  const given = (): string[] => notesSince(session, session.last('compaction')?.entry.keepFrom ?? 0, NOTE);
  return { ...instructionsFor(scope, warn, given), forSubAgent: () => instructionsFor(scope, warn), mask };
}
