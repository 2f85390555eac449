import { confirm } from '../../features/command-input.ts';
import type { SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import { textOf } from '../../protocol/messages.ts';
import { titleFrom } from '../../store/session-info.ts';
import { historyTable, sessionTable } from '../../store/session-tables.ts';
import type { RunOptions } from '../options.ts';
import type { Conversation } from '../session.ts';

/** A fresh conversation carries on in the mode and with the model of the one that it replaces. */
export function carriedOver({ mode, choice }: Conversation): RunOptions {
  const model = choice.modelIfAny;
  return { mode, agent: choice.profile.name, effort: choice.effort, model: model && `${model.provider}/${model.id}` };
}

export const sessionCommands: SlashCommand[] = [
  {
    name: 'sessions',
    aliases: ['resume'],
    group: 'Sessions',
    description: 'Find and resume a session',
    idleOnly: true,
    run(_, { app, interactive }) {
      if (interactive) return { view: 'sessions' };
      const sessions = app.sessions.list({ project: app.project.id });
      return sessions.length ? { display: sessionTable(sessions) } : { notice: 'This project has no sessions yet.' };
    },
  },
  {
    name: 'load',
    group: 'Sessions',
    args: '<id>',
    description: 'Resume a session by its id',
    idleOnly: true,
    async run(prefix, context) {
      const { app, conversation } = context;
      const { id, title } = app.sessions.find(prefix);
      if (id === conversation.session.id) return { notice: `Already in "${title}".` };
      if (!app.sessions.inUse(id)) return { conversation: app.resume(id), notice: `Resumed "${title}" (${id}).` };
      await confirm(context, { title: 'Work on a fork of it?', reason: `"${title}" is open in another Cairn.` });
      return { conversation: app.fork(id), notice: `Forked "${title}".` };
    },
  },
  {
    name: 'new',
    group: 'Sessions',
    args: '[title]',
    description: 'Start another session',
    idleOnly: true,
    run(title, context) {
      const conversation = context.app.start(carriedOver(context.conversation));
      if (title) conversation.session.update({ title: titleFrom(title) });
      return { conversation, notice: title ? `Started "${titleFrom(title)}".` : 'Started a new session.' };
    },
  },
  {
    name: 'rename',
    group: 'Sessions',
    args: '<title>',
    description: 'Rename this session',
    run(text, { conversation, interactive }) {
      if (!interactive && !conversation.session.saved)
        throw new CairnError('There is no session to rename. Add -c or -r <id>.');
      const title = titleFrom(text);
      conversation.session.update({ title });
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
      const { app, conversation } = context;
      const { id, title, messageCount } = app.sessions.find(prefix);
      await confirm(context, {
        title: `Delete "${title}"?`,
        reason: `Its ${messageCount} messages cannot be brought back.`,
      });
      const replacement = id === conversation.session.id ? app.start(carriedOver(conversation)) : undefined;
      if (replacement) await conversation.close();
      app.deleteSession(id);
      return { conversation: replacement, notice: `Deleted "${title}".` };
    },
  },
  {
    name: 'clear',
    group: 'Sessions',
    description: 'Empty the conversation; the old one leaves the picker',
    idleOnly: true,
    run(_, { app, conversation }) {
      const { id, saved } = conversation.session;
      if (saved) app.sessions.hide(id);
      const notice = saved ? `Cleared. /load ${id} brings the old conversation back.` : 'Cleared.';
      return { conversation: app.start(carriedOver(conversation)), notice };
    },
  },
  {
    name: 'history',
    group: 'Sessions',
    description: 'List the messages of this session, numbered',
    run(_, { conversation: { session } }) {
      return session.info.messageCount ? { display: historyTable(session.since(0)) } : { notice: 'No messages yet.' };
    },
  },
  {
    name: 'retry',
    group: 'Sessions',
    description: 'Try the last prompt again',
    idleOnly: true,
    run(_, { conversation: { session } }) {
      const prompt = session.last('user');
      if (!prompt) throw new CairnError('There is nothing to retry. Send a message first.');
      const reply = session.last('assistant');
      // A turn that failed left its prompt or results unanswered, so it only needs to go on.
      const answered = reply && reply.seq > Math.max(prompt.seq, session.last('tool')?.seq ?? 0) && textOf(reply.entry);
      const interrupted =
        (session.last('note')?.seq ?? -1) > prompt.seq && session.last('note')?.entry.kind === 'interrupted';
      return { input: answered || interrupted ? { type: 'prompt', message: prompt.entry } : { type: 'continue' } };
    },
  },
];
