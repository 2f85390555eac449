import { confirm } from '../../features/command-input.ts';
import { CairnError } from '../../protocol/errors.ts';
import { textOf } from '../../protocol/messages.ts';
import { titleFrom } from '../../store/session-info.ts';
import { historyTable, sessionTable } from '../../store/session-tables.ts';
import { type CoreCommand, carriedOver, samePlace } from './command.ts';
import { placeLine, takeWorktreeFlag } from './worktree.ts';

export const sessionCommands: CoreCommand[] = [
  {
    name: 'sessions',
    aliases: ['resume'],
    group: 'Sessions',
    description: 'Find and resume a session',
    idleOnly: true,
    leaves: true,
    run(_, { session: { project }, interactive }) {
      if (interactive) return { view: 'sessions' };
      const sessions = project.sessions.list({ project: project.id });
      return sessions.length ? { display: sessionTable(sessions) } : { notice: 'This project has no sessions yet.' };
    },
  },
  {
    name: 'load',
    group: 'Sessions',
    args: '<id>',
    description: 'Resume a session by its id',
    idleOnly: true,
    leaves: true,
    async run(prefix, context) {
      const { cairn, session } = context;
      const { id, title } = session.project.sessions.find(prefix);
      if (id === session.stored.id) return { notice: `Already in "${title}".` };
      await cairn.liveSession(id)?.closing;
      const live = context.interactive && cairn.liveSession(id);
      if (live) return { session: live, notice: await live.features.undo.tellOfRewinds() };
      if (!session.project.sessions.inUse(id)) {
        const resumed = cairn.resume(id, samePlace(session));
        const mode = cairn.lastMode(id);
        if (mode || !resumed.planning) resumed.send({ type: 'set_mode', mode: mode ?? session.mode });
        const notices = [!mode && `Resumed "${title}" (${id}).`, await resumed.features.undo.tellOfRewinds()];
        return { session: resumed, notice: notices.filter(Boolean).join(' ') || undefined };
      }
      await confirm(context, { title: 'Work on a fork of it?', reason: `"${title}" is open in another Cairn.` });
      return { session: cairn.fork(id, undefined, samePlace(session)), notice: `Forked "${title}".` };
    },
  },
  {
    name: 'new',
    group: 'Sessions',
    args: '[title] [--worktree]',
    description: 'Start another session; --worktree gives it a copy of its own',
    idleOnly: true,
    leaves: true,
    run(args, context) {
      const { rest: title, worktree } = takeWorktreeFlag(args);
      const session = context.cairn.start({ ...carriedOver(context.session), worktree });
      if (title) session.stored.update({ title: titleFrom(title) });
      const started = title ? `Started "${titleFrom(title)}".` : 'Started a new session.';
      return { session, notice: `${started} ${placeLine(session)}`.trim() };
    },
  },
  {
    name: 'rename',
    group: 'Sessions',
    args: '<title>',
    description: 'Rename this session',
    run(text, { session, interactive }) {
      if (!interactive && !session.stored.saved)
        throw new CairnError('There is no session to rename. Add -c or -r <id>.');
      const title = titleFrom(text);
      session.stored.update({ title });
      return { notice: `Renamed to "${title}".` };
    },
  },
  {
    name: 'delete',
    group: 'Sessions',
    args: '<id>',
    description: 'Delete a session for good',
    idleOnly: true,
    async run(prefix, context) {
      const { cairn, session } = context;
      const { id, title, messageCount } = session.project.sessions.find(prefix);
      await confirm(context, {
        title: `Delete "${title}"?`,
        reason: `Its ${messageCount} messages cannot be brought back.`,
      });
      const notice = `Deleted "${title}".`;
      if (id !== session.id) {
        cairn.deleteSession(id);
        return { notice };
      }
      const afterwards = (): Promise<undefined> => session.close().then(() => void cairn.deleteSession(id));
      return { session: cairn.start(carriedOver(session)), notice, afterwards };
    },
  },
  {
    name: 'clear',
    group: 'Sessions',
    description: 'Empty the conversation; the old one leaves the picker',
    idleOnly: true,
    run(_, { cairn, session }) {
      const { id, saved } = session.stored;
      if (saved) session.project.sessions.hide(id);
      const notice = saved ? `Cleared. /load ${id} brings the old conversation back.` : 'Cleared.';
      const worktree = session.features.worktree.own?.worktree;
      const stay = worktree?.record.temporary ? undefined : worktree?.name;
      return { session: cairn.start({ ...carriedOver(session), worktree: stay }), notice };
    },
  },
  {
    name: 'history',
    group: 'Sessions',
    description: 'List the messages of this session, numbered',
    run(_, { session: { stored } }) {
      return stored.info.messageCount ? { display: historyTable(stored.since(0)) } : { notice: 'No messages yet.' };
    },
  },
  {
    name: 'retry',
    group: 'Sessions',
    description: 'Try the last prompt again',
    idleOnly: true,
    run(_, { session: { stored } }) {
      const prompt = stored.last('user');
      if (!prompt) throw new CairnError('There is nothing to retry. Send a message first.');
      const reply = stored.last('assistant');
      // A turn that failed left its prompt or results unanswered, so it only needs to go on.
      const answered = reply && reply.seq > Math.max(prompt.seq, stored.last('tool')?.seq ?? 0) && textOf(reply.entry);
      const interrupted =
        (stored.last('note')?.seq ?? -1) > prompt.seq && stored.last('note')?.entry.kind === 'interrupted';
      return { input: answered || interrupted ? { type: 'prompt', message: prompt.entry } : { type: 'continue' } };
    },
  },
];
