import { takeLastFlags } from '../../features/command-flags.ts';
import { loadWorktreeOperations, requireWorktree } from '../../features/worktrees/index.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { SessionOptions } from '../../protocol/options.ts';
import type { LiveSession } from '../session/session.ts';
import { type CoreCommand, carriedOver } from './command.ts';

/** Splits `--worktree` or `--worktree=<name>` off a command's arguments. */
export function takeWorktreeFlag(args: string): { rest: string; worktree?: SessionOptions['worktree'] } {
  const [flag, name] = /(?:^|\s)(?:--worktree|-w)(?:=(\S+))?(?=\s|$)/.exec(args) ?? [];
  return flag ? { rest: args.replace(flag, '').trim(), worktree: name ?? true } : { rest: args };
}

/** Says where a session that has just been started works, if that is not the workspace. */
export function placeLine({ features }: LiveSession): string {
  const name = features.worktree.own?.worktree.name;
  return name ? `It works in worktree ${name}; /apply brings its changes to the workspace.` : '';
}

export const worktreeCommands: CoreCommand[] = [
  {
    name: 'apply',
    group: 'Sessions',
    args: '[attempt]',
    description: 'Bring this worktree’s changes, or a race attempt’s, into the workspace',
    idleOnly: true,
    async run(args, context) {
      const { worktree: feature, race } = context.session.features;
      if (args || (!feature.own && race.last())) return race.apply(args, context);
      const worktree = await requireWorktree(feature, context.signal);
      return feature.applyAsked(
        worktree,
        worktree.record.temporary ? 'this attempt' : `worktree ${worktree.name}`,
        context,
      );
    },
  },
  {
    name: 'discard',
    group: 'Sessions',
    args: '[--force]',
    description: 'Remove this session’s worktree',
    idleOnly: true,
    async run(args, { cairn, session, signal }) {
      const { rest, flags } = takeLastFlags(args, ['--force']);
      if (rest) throw new CairnError('/discard takes only --force. "cairn worktrees remove <name>" removes another.');
      const force = flags.has('--force');
      const worktree = await requireWorktree(session.features.worktree, signal);
      const { checkRemovable, removeWorktree, removedLine } = await loadWorktreeOperations();
      await checkRemovable(worktree, session.project, force, session.id);
      return {
        session: cairn.start(carriedOver(session)),
        async afterwards() {
          await session.close();
          const kept = await removeWorktree(worktree, session.project, force);
          return `${removedLine(worktree.name, kept)} This is a new session, in the workspace.`;
        },
      };
    },
  },
];
