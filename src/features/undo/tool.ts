import * as z from 'zod';
import { entryPath, isWithin } from '../../platform/fs/paths.ts';
import { type FileDiff, patchLines } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from '../../protocol/tool.ts';
import { someOf } from '../../protocol/wording.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { TurnMark } from './environment.ts';
import type { Step } from './store/log.ts';
import { isRoutine } from './store/version.ts';
import type { Reversal, Timeline } from './timeline.ts';
import { nameOf } from './wording.ts';

const MOST_LISTED = 50;

const input = z.object({
  action: z.enum(['list', 'latest', 'restore', 'rollback']),
  id: z.number().optional(),
  path: z.string().optional(),
});

type Wanted = (path: string) => boolean;

function filterFor(path: string | undefined, { workspace }: ToolContext): Wanted {
  if (!path) return () => true;
  const places = [entryPath(workspace.resolve, path), workspace.resolve(path)];
  return (file) => places.some((place) => isWithin(place, file));
}

function lineFor(step: Step, timeline: Timeline, root: string): string {
  const names = step.changes.filter((change) => !isRoutine(change)).map(({ path }) => nameOf(root, path));
  return `#${step.number} ${step.label}: ${someOf(names)}${timeline.isReversed(step) ? ' (reversed)' : ''}`;
}

function patchOf(file: FileDiff): string[] {
  const { path, status, note } = file;
  return [`${path}: ${status}${note ? ` (${note})` : ''}`, ...patchLines(file)];
}

function reversalFor({ action, id, path }: z.infer<typeof input>, timeline: Timeline, wanted: Wanted): Reversal {
  if (action === 'rollback' && id === undefined) {
    const reversal = timeline.rollback(wanted);
    if (reversal) return reversal;
    throw new CairnError(`There is no change${path ? ` to ${path}` : ''} left to roll back.`);
  }
  const step = timeline.steps.find(({ number }) => number === id);
  if (!step)
    throw new CairnError(`${id === undefined ? 'restore needs an id' : `There is no checkpoint ${id}`}. Use list.`);
  const reversal = timeline.restore(step, wanted);
  if (reversal.changes.length === 0) throw new CairnError(`Checkpoint ${id} did not change ${path ?? 'anything'}.`);
  return reversal;
}

async function reverse(
  reversal: Reversal,
  opened: Checkpoints,
  context: ToolContext,
  mark?: TurnMark,
): Promise<ToolResult> {
  const proposal = await opened.propose(reversal, false, context.signal);
  const { plan, files, warnings, leftovers } = proposal;
  const display = { kind: 'diff', files } as const;
  await context.permit({ writes: plan.changes.map(({ path }) => path), stored: plan.changes.length === 0 }, display);
  if (proposal.otherBranch) {
    const question = { title: 'Restore these files?', reason: warnings.join(' '), preview: display };
    const { choice } = await context.ask({ kind: 'confirm', ...question });
    if (choice !== 'yes') throw new CairnError(`Nothing was restored. ${warnings.join(' ')}`);
  }
  await opened.carryOut(proposal, context.signal, mark);
  const whole = plan.leftDatabases.length === 0;
  if (!whole && files.length === 0) throw new CairnError(['No file was changed.', ...leftovers].join(' '));
  const changed =
    files.length > 0
      ? `Changed ${someOf(
          files.map(({ path }) => path),
          { most: MOST_LISTED },
        )}.`
      : 'No file had to change.';
  return {
    text: [`${whole ? 'Done' : 'Partly done'}: ${reversal.label}.`, changed, ...warnings, ...leftovers].join(' '),
    display,
  };
}

/** `turn` gives the running turn, to which a restore belongs. */
export function checkpointsTool(open: () => Promise<Checkpoints>, turn: () => TurnMark | undefined): Tool {
  return defineTool({
    name: 'checkpoints',
    shows: 'files',
    description:
      'Each file change has a checkpoint. restore puts files back as before checkpoint `id`; rollback reverses the latest change, and repeats further back. `path` filters.',
    input,
    repair: ({ id, ...rest }) => ({
      ...rest,
      id: typeof id === 'string' ? Number(id.replace('#', '')) || undefined : id,
    }),
    subject: ({ action, id, path }) => [action, id && `#${id}`, path].filter(Boolean).join(' '),
    touches: () => ({}),
    exclusive: ({ action }) => action === 'restore' || action === 'rollback',
    async run(args, context) {
      const opened = await open();
      const timeline = await opened.timeline();
      const wanted = filterFor(args.path, context);
      if (args.action === 'restore' || args.action === 'rollback')
        return reverse(reversalFor(args, timeline, wanted), opened, context, turn());

      const steps = timeline.steps.filter((step) => step.changes.some(({ path }) => wanted(path))).reverse();
      const lines = steps.slice(0, MOST_LISTED).map((step) => lineFor(step, timeline, context.workspace.root));
      if (steps.length === 0) return { text: `No checkpoints${args.path ? ` for ${args.path}` : ' yet'}.` };
      if (args.action === 'latest') {
        const files = await opened.diff(steps.slice(0, 1), wanted);
        return { text: [lines[0], ...files.flatMap(patchOf)].join('\n') };
      }
      const older = steps.length - lines.length;
      return { text: [...lines, ...(older > 0 ? [`${older} older ones; filter by path.`] : [])].join('\n') };
    },
  });
}
