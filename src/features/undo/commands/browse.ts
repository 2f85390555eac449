import { entryPath, isWithin } from '../../../platform/fs/paths.ts';
import type { Choice, CommandResult } from '../../../protocol/command.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { plural } from '../../../protocol/wording.ts';
import { localTime } from '../../../store/session-tables.ts';
import { takeLastFlags } from '../../command-flags.ts';
import type { Checkpoints } from '../checkpoints.ts';
import type { Step } from '../store/log.ts';
import { type Change, isRoutine, movesIn } from '../store/version.ts';
import type { Timeline } from '../timeline.ts';
import { nameOf, unquoted } from '../wording.ts';
import { carryOut, offer, type UndoContext } from './reversing.ts';

const USAGE = 'Use /checkpoints, /checkpoints <n>, /checkpoints <n> restore [file], or /checkpoints <n> revert.';

interface Browsing extends UndoContext {
  checkpoints: Checkpoints;
  timeline: Timeline;
}

function filesOf({ changes }: Step): Change[] {
  const files = changes.filter((change) => !isRoutine(change));
  const plain = files.filter(({ before, after }) => (before && after) || (before ?? after)?.kind !== 'folder');
  return plain.length > 0 ? plain : files;
}

/** A move counts once, as it does in a diff. */
function sizeOf(step: Step): string {
  return plural(filesOf(step).length - movesIn(step.changes).size, 'file');
}

function previewOf(step: Step, browsing: Browsing, only?: string): Choice['preview'] {
  return async () => ({
    kind: 'diff',
    files: await browsing.checkpoints.diff([step], (path) => !only || path === only),
  });
}

/** The time if it was today, or else the month and day. */
function when(time: number): string {
  const [day, clock = ''] = localTime(time).split(' ');
  return day && !localTime(Date.now()).startsWith(day) ? day.slice(5) : clock;
}

function listSteps(browsing: Browsing): CommandResult {
  const { timeline } = browsing;
  const steps = timeline.steps.filter((step) => step.changes.length > 0).reverse();
  if (steps.length === 0) return { notice: 'No checkpoints yet: this session has changed no file.' };

  const items = steps.map((step) => ({
    label: `#${step.number} ${step.label}`,
    hint: `${when(step.time)} ${timeline.isReversed(step) ? 'undone' : sizeOf(step)}`,
    preview: previewOf(step, browsing),
    command: `/checkpoints ${step.number}`,
  }));
  return { choices: { title: 'Checkpoints', items } };
}

async function showStep(step: Step, browsing: Browsing): Promise<CommandResult> {
  const { number } = step;
  const command = `/checkpoints ${number} restore`;
  if (!browsing.interactive) {
    const display = { kind: 'diff' as const, files: await browsing.checkpoints.diff([step]) };
    return { display, notice: `${command} [file] puts these files back as they were before it.` };
  }
  const files = filesOf(step).map(({ path }): Choice => {
    const name = nameOf(browsing.undo.workspace.root, path);
    return {
      label: `Only ${name}`,
      preview: previewOf(step, browsing, path),
      command: `${command} ${JSON.stringify(name)}`,
    };
  });
  const whole = {
    label: 'The whole step',
    hint: sizeOf(step),
    preview: previewOf(step, browsing),
    command,
  };
  return { choices: { title: `Restore to before #${number}`, items: [whole, ...(files.length > 1 ? files : [])] } };
}

async function restore(step: Step, file: string, force: boolean, browsing: Browsing): Promise<CommandResult> {
  const { undo, timeline, signal, turnRunning } = browsing;
  if (turnRunning) throw new CairnError('Restoring must wait for the turn to end. Stop it first.');
  const place = file && entryPath(undo.workspace.resolve, unquoted(file));
  const reversal = timeline.restore(step, (path) => !place || isWithin(place, path));
  if (reversal.changes.length === 0)
    throw new CairnError(
      `#${step.number} did not change ${file || 'anything'}. /checkpoints ${step.number} shows its files.`,
    );
  const forcing = `${`/checkpoints ${step.number} restore ${file}`.trim()} --force`;
  const proposal = await offer(reversal, { title: `Restore to before #${step.number}?`, force, forcing }, browsing);
  if (!('plan' in proposal)) return proposal;
  const outcome = await carryOut(proposal, undo, signal);
  return { notice: proposal.files.length > 0 ? `Restored ${outcome} /undo takes this back.` : outcome };
}

async function revert(step: Step, force: boolean, browsing: Browsing): Promise<CommandResult> {
  const { undo, timeline, signal, turnRunning } = browsing;
  if (turnRunning) throw new CairnError('Reverting must wait for the turn to end. Stop it first.');
  const reversal = timeline.revert(step);
  if (reversal.changes.every(isRoutine))
    throw new CairnError(`#${step.number} has already been taken back. /checkpoints lists the steps.`);
  const terms = {
    title: `Take back #${step.number} alone?`,
    force,
    forcing: `/checkpoints ${step.number} revert --force`,
  };
  const proposal = await offer(reversal, terms, browsing);
  if (!('plan' in proposal)) return proposal;
  const outcome = await carryOut(proposal, undo, signal);
  return { notice: proposal.files.length > 0 ? `Reverted ${outcome} /undo takes this back.` : outcome };
}

export async function browseCheckpoints(args: string, context: UndoContext): Promise<CommandResult> {
  const { rest, flags } = takeLastFlags(args, ['--force']);
  const checkpoints = await context.undo.checkpoints();
  const browsing = { ...context, checkpoints, timeline: await checkpoints.timeline() };
  if (!rest) return listSteps(browsing);
  const [, number, restoring, file = '', reverting] =
    /^#?(\d+)(?:(\s+restore(?:\s+(.+))?)|(\s+revert))?$/s.exec(rest) ?? [];
  if (!number) throw new CairnError(USAGE);
  const step = browsing.timeline.steps.find((each) => each.number === Number(number));
  if (!step) throw new CairnError(`There is no checkpoint ${number}. /checkpoints lists them.`);
  if (reverting) return revert(step, flags.has('--force'), browsing);
  return restoring ? restore(step, file, flags.has('--force'), browsing) : showStep(step, browsing);
}
