import * as z from 'zod';
import type { SlashCommand } from '../../protocol/command.ts';
import type { Extension, Verdict } from '../../protocol/extension.ts';
import type { Turn } from '../../protocol/turn.ts';
import { shorten } from '../../protocol/wording.ts';
import type { FeatureContext } from '../context.ts';
import goal from './goal.md';
import unmet from './unmet.md';

/** A fork takes the values whose keys start so. */
const KEY = 'choice:until';
const MAX_IDLE_ROUNDS = 3;
const BADGE_LENGTH = 24;
const BUILD_NOTHING = ['typecheck', 'lint'];

export interface UntilFeature extends Extension {
  /** Goes after the checks, whose build can change what the command tests. */
  afterChecks: Extension;
}

/** `--until` and `/until`: a turn is finished only when the user's command exits 0. */
export function openUntil({ options, session, workspace, statusChanged }: FeatureContext): UntilFeature {
  let command = options.until ?? session.get(KEY, z.string());
  let told: string | undefined;
  let idleRounds = 0;
  let changed = false;
  /** Since the command last ran. */
  let built = false;

  const until: SlashCommand = {
    name: 'until',
    group: 'Working',
    args: '<command>|off',
    description: 'Keep the model working until a command exits 0',
    run(args) {
      if (args) {
        command = args === 'off' ? undefined : args;
        session.set(KEY, command);
        statusChanged();
      }
      return {
        notice: command
          ? `Each turn now goes on until \`${command}\` exits 0. "/until off" ends that.`
          : 'No command has to pass. "/until <command>" sets one.',
      };
    },
  };

  async function judge(wanted: string, turn: Turn, again: boolean = false): Promise<Verdict> {
    const say = (text: string, level?: 'warning'): void =>
      turn.record({ type: 'notice', level, text: `\`${wanted}\` ${text}` });
    // What the command itself writes is no progress, so this is read before it runs.
    if (!again) idleRounds = changed ? 0 : idleRounds + 1;
    const { ok, text, refused } = await (await import('./run-goal.ts')).runGoal(wanted, workspace, turn);
    changed = false;
    built = false;
    turn.signal.throwIfAborted();
    if (ok) {
      if (!again) say('passes.');
      return 'finish';
    }
    if (refused || idleRounds >= MAX_IDLE_ROUNDS) {
      say(
        refused ? `was not run. ${text}` : `still fails, after ${MAX_IDLE_ROUNDS} rounds that changed no file.`,
        'warning',
      );
      return 'failed';
    }
    say(`fails${again ? ' now that the checks have run' : ''}. Sending the model back to work.`, 'warning');
    turn.note(
      'until',
      unmet.replace('$OUTPUT', () => `$ ${wanted}\n${text}`),
    );
    return 'continue';
  }

  return {
    commands: [until],
    beforeTurn() {
      idleRounds = 0;
      changed = false;
    },
    beforeRequest(turn) {
      if (command && command !== told)
        turn.note(
          'until',
          goal.replace('$COMMAND', () => command ?? ''),
        );
      told = command;
    },
    beforeFinish: async (turn) => (command ? judge(command, turn) : 'finish'),
    afterChecks: {
      beforeFinish: async (turn) => (command && (built || changed) ? judge(command, turn, true) : 'finish'),
    },
    onEvent(event) {
      if (event.type === 'checks')
        built ||= event.results.some(({ name, ms }) => ms !== undefined && !BUILD_NOTHING.includes(name));
      if (event.type === 'files_changed' && event.paths.length) changed = true;
      if (event.type === 'compacted') told = undefined;
    },
    badges: () => (command ? [`until ${shorten(command.replace(/\s+/g, ' '), BADGE_LENGTH)}`] : []),
  };
}
