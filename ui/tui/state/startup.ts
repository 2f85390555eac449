import { setTimeout as delay } from 'node:timers/promises';
import { type CommandOutcome, messageOf, type Session } from '../../../src/index.ts';
import type { Actions } from './actions.ts';
import type { Controller } from './controller.ts';

/** What the command line asked for. */
export interface Start {
  session: Session;
  /** Sent at once. It may be a slash command. */
  prompt?: string;
  /** Waits in the composer. */
  draft?: string;
}

const TYPE_AHEAD_MS = 50;

/** An import comes first, since trust must cover what it adds. Resolves to what there is to say about it. */
async function askFirst(controller: Controller): Promise<CommandOutcome> {
  const { screen, session, cairn } = controller;
  // Keys typed while Cairn was starting are read first, so that they cannot answer this.
  await delay(TYPE_AHEAD_MS);
  if (controller.closed) return {};
  screen.setState({ unprompted: true });
  const failed = (error: unknown): CommandOutcome => ({ notice: messageOf(error), failed: true });
  const imported = cairn.project.hasImportNews()
    ? await session.command('/import --new', { interactive: true }).catch(failed)
    : {};
  if (cairn.project.untrusted.length > 0 && !controller.closed) await session.command('/trust', { interactive: true });
  screen.setState({ unprompted: false });
  controller.adoptKeys();
  return imported;
}

/**
 * What happens before the user's first key: imports, trust, warnings, set-up, and what the command line asked for.
 * `start` is a function while trust is undecided, since it may name the project's own model, profile or lesson.
 */
export async function startUp(
  controller: Controller,
  actions: Actions,
  start: Start | (() => Promise<Start>),
): Promise<void> {
  const { cairn, screen } = controller;
  const imported = typeof start === 'function' ? await askFirst(controller) : {};
  if (controller.closed) return;
  const { session, prompt, draft } = typeof start === 'function' ? await start() : start;
  if (session !== controller.session) await controller.switchTo(session);
  if (imported.notice) controller.notice(imported.notice, imported.failed ? 'warning' : 'info');
  const ignored = cairn.project.untrusted.length
    ? [`Ignoring ${cairn.project.untrusted.join(', ')}. Cairn will ask again next time.`]
    : [];
  for (const warning of [...ignored, ...cairn.project.warnings, ...screen.getState().keymap.problems])
    controller.notice(warning, 'warning');
  if (draft) controller.draft.getState().put(draft);
  if (prompt) actions.submit({ text: prompt, images: [] });
  else controller.ensureModel();
}
