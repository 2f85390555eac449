import { Bounds } from '../../config/catalogue/bounds.ts';
import { homeOf } from '../../config/paths.ts';
import type { Extension, PromptSection } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall, Turn } from '../../protocol/turn.ts';
import { notesSince } from '../../store/notes.ts';
import type { FeatureContext } from '../context.ts';
import { initCommand } from './command.ts';
import { DeeperInstructions } from './deeper-instructions.ts';
import { InstructionReader, instructionsText } from './instructions.ts';

export { RULE_SOURCES, RULES_IN_PLACE } from './rule-files.ts';

export const loadRulesImport = (): Promise<typeof import('./import-rules.ts')> => import('./import-rules.ts');

const NOTE = 'instructions';

/** The files and folders that a call works in. */
async function placesOf({ touches }: ActiveCall, { workspace, project }: FeatureContext): Promise<string[]> {
  const { reads = [], lists = [], writes = [], command = '' } = touches;
  const paths = [...reads, ...lists, ...writes].map((path) => workspace.resolve(path));
  if (!/\b(cd|pushd)\b/.test(command)) return paths;
  const { readCommandLine } = await import('../../permissions/shell/command-line.ts');
  // The empty command at the end shows where a last `cd` leads.
  const { commands } = readCommandLine(`${command}\n:`, workspace.root, homeOf(project.env));
  return [...paths, ...commands.map(({ folder }) => workspace.resolve(folder))];
}

/** `given` returns the notes that this agent still sees. Without it, they count as seen until a compaction. */
function instructionsFor(context: FeatureContext, warn: (problem: string) => void, given?: () => string[]): Extension {
  let current: { turn: Turn; deeper: DeeperInstructions } | undefined;
  let told: string[] = [];

  function tell(text: string | undefined): void {
    if (!text) return;
    current?.turn.note(NOTE, text);
    if (!given) told.push(text);
  }

  return {
    sections(): PromptSection[] {
      const bounds = new Bounds(context);
      const reader = new InstructionReader(bounds);
      const own = reader.inFolder(context.project.paths.config, 'user');
      const text = instructionsText([
        ...own,
        ...[...bounds.outer, ...bounds.folders].flatMap((at) => reader.inFolder(at, 'project')),
      ]);
      for (const problem of reader.problems) warn(problem);
      return [{ name: 'instructions', render: () => text }];
    },
    beforeTurn(turn): void {
      current = { turn, deeper: new DeeperInstructions(new Bounds(context), given ?? (() => told), warn) };
    },
    async aroundCall(call, run): Promise<ToolResult> {
      const result = await run();
      // The call has had its effect, so a path that no longer resolves must not cost it its result.
      const places = await placesOf(call, context).catch(() => []);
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

export function openInstructions(context: FeatureContext): Extension {
  const commands = [initCommand];
  if (context.options.context === false) return { commands };
  const { session } = context;
  const warned = new Set<string>();

  function warn(text: string): void {
    if (!warned.has(text)) context.emit({ type: 'notice', level: 'warning', text });
    warned.add(text);
  }

  const given = (): string[] => notesSince(session, session.last('compaction')?.entry.keepFrom ?? 0, NOTE);
  return { ...instructionsFor(context, warn, given), forSubAgent: () => instructionsFor(context, warn), commands };
}
