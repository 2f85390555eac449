import type { CommandContext, CommandResult } from '../../../protocol/command.ts';
import type { Display, FileDiff } from '../../../protocol/display.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { plural, someOf } from '../../../protocol/wording.ts';
import type { Workspace } from '../../../protocol/workspace.ts';
import { confirm } from '../../command-input.ts';
import type { Checkpoints } from '../checkpoints.ts';
import type { Proposal } from '../restore/reverser.ts';
import notRestoredNote from '../sqlite/not-restored.md';
import type { Reversal } from '../timeline.ts';
import reversedNote from './reversed.md';

const MOST_TOLD = 40;

export interface Offer {
  /** "Undo the last turn?" */
  title: string;
  force: boolean;
  /** The command line that overrides a conflict. */
  forcing: string;
  /** Said before anything else. */
  caution?: string;
}

export interface UndoParts {
  checkpoints(): Promise<Checkpoints>;
  /** All that the session has changed, net. */
  sessionDiff(): Promise<FileDiff[]>;
  workspace: Workspace;
  note(kind: string, text: string): void;
}

export type UndoContext = CommandContext & { undo: UndoParts };

/**
 * Works a reversal out, shows it and asks. Where nobody can be asked, what it would do comes back as the
 * command's result.
 */
export async function offer(reversal: Reversal, terms: Offer, context: UndoContext): Promise<Proposal | CommandResult> {
  const checkpoints = await context.undo.checkpoints();
  const proposal = await checkpoints.propose(reversal, terms.force, context.signal).catch(async (error: unknown) => {
    if (!(error instanceof (await import('../restore/reverser.ts')).ConflictError)) throw error;
    throw new CairnError(`${error.message} ${terms.forcing} overwrites those changes, and can itself be taken back.`);
  });
  if (proposal.plan.changes.length === 0) return proposal;
  const preview: Display = { kind: 'diff', files: proposal.files };
  const reason = [terms.caution ?? '', ...proposal.warnings, ...proposal.leftovers].join(' ').trim();
  try {
    await confirm(context, { title: terms.title, reason: reason || undefined, preview });
    return proposal;
  } catch (error) {
    if (!(error instanceof CairnError)) throw error;
    if (context.interactive) return { notice: error.message };
    return { display: preview, notice: `${reason} ${error.message}`.trim(), failed: true };
  }
}

/** Carries a proposal out in a session, and tells its model. Resolves to what the user should be told. */
export async function carryOut(proposal: Proposal, undo: UndoParts, signal: AbortSignal): Promise<string> {
  await (await undo.checkpoints()).carryOut(proposal, signal);
  const { files, leftovers, reversal } = proposal;
  const names = files.map(({ path, from }) => (from ? `${from} → ${path}` : path));
  const leftDatabase = proposal.plan.leftDatabases.length > 0;
  if (leftDatabase && (files.length === 0 || !reversal.own))
    undo.note('undo', `${notRestoredNote.trim()}\nAction: ${reversal.label}\n${leftovers.join(' ')}`);
  if (files.length === 0)
    return [leftDatabase ? 'No file was changed.' : 'No file had to change.', ...leftovers].join(' ');
  const told = someOf(
    files.map(({ path, status }) => `${path} (${status})`),
    { most: MOST_TOLD },
  );
  // A fork's model knows nothing of its parent's later turns.
  if (reversal.own)
    undo.note('undo', `${reversedNote.trim()}\nAction: ${reversal.label}\nFiles: ${told}\n${leftovers.join(' ')}`);
  return [`${plural(files.length, 'file')}: ${someOf(names)}.`, ...leftovers].join(' ');
}
