import type { CommandContext, CommandResult } from '../../protocol/command.ts';
import type { FileDiff } from '../../protocol/display.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { RaceEvent } from '../../protocol/verdicts/race.ts';
import type { Copies } from '../copies/index.ts';
import { type WorktreeFeature, worktreeOfSession } from '../worktrees/index.ts';
import type { RaceParts } from './command.ts';
import { lastRace } from './last-race.ts';

export { raceSettings } from './settings.ts';

export interface RaceFeature extends Extension {
  last(): RaceEvent | undefined;
  /** Applies the attempt with this number or id, or the winner, and goes on from its messages. */
  apply(which: string, command: CommandContext): Promise<CommandResult>;
  diff(sessionId: string): Promise<FileDiff[]>;
}

const load = (): Promise<typeof import('./command.ts')> => import('./command.ts');

export function openRace(context: RaceParts['context'], worktrees: WorktreeFeature, copies: Copies): RaceFeature {
  const parts: RaceParts = { context, worktrees, copies };
  return {
    commands: [
      {
        name: 'race',
        group: 'Working',
        args: '[n] [prompt]',
        description: 'Make several attempts at once, and rank them by their tests',
        idleOnly: true,
        run: async (args, command) => (await load()).runRace(parts, args, command),
      },
    ],
    onEvent(event) {
      if (event.type === 'mode') parts.current?.setMode(event.mode);
    },
    last: () => lastRace(context.session)?.event,
    apply: async (which, command) => (await load()).applyAttempt(parts, which, command),
    async diff(sessionId) {
      const running = parts.current?.attempts.find(({ session }) => session.id === sessionId);
      const worktree = running?.worktree ?? worktreeOfSession(context.project, sessionId);
      return worktree ? (await (await import('./diff.ts')).readAttempt(context, worktree)).diff : [];
    },
  };
}
