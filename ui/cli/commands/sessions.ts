import type { Command } from 'commander';
import {
  type Cairn,
  type Display,
  isMessage,
  type Message,
  type SessionInfo,
  textOf,
  toTrace,
} from '../../../src/index.ts';
import { plural } from '../../text/format.ts';
import type { Flags } from '../flags.ts';
import { withStore } from '../open.ts';
import { print, printDisplay, printJson, warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

type ListFlags = Flags & { all?: boolean };

/** A time as the user's clock shows it, to the minute. */
function localTime(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

function sessionTable(sessions: SessionInfo[]): Display {
  const rows = sessions.map(({ id, updatedAt, messageCount, outcome, title }) => [
    id,
    localTime(updatedAt),
    String(messageCount),
    outcome === 'unlabeled' ? '' : outcome,
    title,
  ]);
  return { kind: 'table', header: ['id', 'updated', 'msgs', 'outcome', 'title'], rows };
}

function toJson(info: SessionInfo): object {
  return {
    ...info,
    createdAt: new Date(info.createdAt).toISOString(),
    updatedAt: new Date(info.updatedAt).toISOString(),
  };
}

async function printSessions(sessions: SessionInfo[], flags: Flags, empty: string): Promise<void> {
  if (flags.json) printJson(sessions.map(toJson));
  else if (sessions.length) await printDisplay(sessionTable(sessions));
  else warn(empty);
}

function scope(cairn: Cairn, { all }: ListFlags): { project?: string } {
  return { project: all ? undefined : cairn.project.id };
}

function asText(message: Message): string {
  if (message.role !== 'tool') return textOf(message) && `${message.role === 'user' ? '› ' : ''}${textOf(message)}`;
  return `${message.ok ? '●' : '✗'} ${message.name} ${message.subject ?? ''}\n${message.text.trimEnd().replace(/^/gm, '    ')}`;
}

async function show(cairn: Cairn, id: string, flags: Flags): Promise<void> {
  const info = cairn.sessions.find(id);
  const messages = cairn.sessions
    .entries(info.id)
    .map(({ entry }) => entry)
    .filter(isMessage);
  if (flags.json) return printJson({ ...toJson(info), messages: await toTrace(messages) });
  print(
    `${info.title}\n${info.id} · ${localTime(info.updatedAt)} · ${info.cwd}\n\n${messages.map(asText).filter(Boolean).join('\n\n')}`,
  );
}

async function search(cairn: Cairn, text: string, flags: ListFlags): Promise<void> {
  const { sessions, caveat } = await cairn.search(text, { all: flags.all });
  if (caveat) warn(caveat);
  if (flags.json) return printJson(sessions.map(toJson));
  if (sessions.length === 0) return warn(`No session matches.${flags.all ? '' : ' --all looks in every project.'}`);
  const rows = sessions.map(({ id, updatedAt, title, snippet }) => [
    id,
    localTime(updatedAt),
    snippet ? `${title}\n  ${snippet}` : title,
  ]);
  await printDisplay({ kind: 'table', rows });
}

async function importSessions(cairn: Cairn, flags: Flags): Promise<void> {
  const all = await cairn.importSessions(stopOnSignal());
  for (const { status, file, reason } of all) if (status === 'skipped') warn(`Skipped ${file}. ${reason}`);
  if (flags.json) return printJson(all);
  const copied = all.filter(({ status }) => status === 'added' || status === 'updated');
  const rows = copied.map(({ id = '', agent, status, title = '' }) => [id, agent, status, title]);
  if (rows.length) await printDisplay({ kind: 'table', rows });
  const present = all.filter(({ status }) => status === 'already there').length;
  if (all.length === 0) warn('Neither Claude Code nor Codex has a session of this project.');
  else warn(`Imported ${plural(copied.length, 'session')}${present ? `; ${present} already here` : ''}.`);
}

export function define(command: Command): void {
  const flags = (sub: Command): ListFlags => sub.optsWithGlobals<ListFlags>();
  command.option('--all', "every project's sessions");
  command
    .command('list', { isDefault: true })
    .description('the sessions of this project, newest first')
    .action((_, sub: Command) =>
      withStore(flags(sub), (cairn) =>
        printSessions(cairn.sessions.list(scope(cairn, flags(sub))), flags(sub), 'No sessions yet.'),
      ),
    );
  command
    .command('search <text...>')
    .description('the sessions that mention something, best first')
    .action((words: string[], _, sub: Command) =>
      withStore(flags(sub), (cairn) => search(cairn, words.join(' '), flags(sub))),
    );
  command
    .command('show <id>')
    .description('print a conversation')
    .action((id: string, _, sub: Command) => withStore(flags(sub), (cairn) => show(cairn, id, flags(sub))));
  command
    .command('rename <id> <title...>')
    .description('give a session another title')
    .action((id: string, words: string[], _, sub: Command) =>
      withStore(flags(sub), ({ sessions }) =>
        print(`Renamed to "${sessions.rename(sessions.find(id).id, words.join(' '))}".`),
      ),
    );
  command
    .command('import')
    .description("copy this project's sessions from Claude Code and Codex")
    .action((_, sub: Command) => withStore(flags(sub), (cairn) => importSessions(cairn, flags(sub))));
  command
    .command('adopt <folder>')
    .description('take over the sessions and memory of the folder that this project was moved from')
    .action((folder: string, _, sub: Command) =>
      withStore(flags(sub), ({ project }) =>
        print(`Moved ${plural(project.adopt(folder), 'session')} here, with the memory and saved rules.`),
      ),
    );
  command
    .command('delete <id...>')
    .description('delete sessions for good')
    .action((ids: string[], _, sub: Command) =>
      withStore(flags(sub), (cairn) => {
        for (const { id, title } of ids.map((prefix) => cairn.sessions.find(prefix))) {
          cairn.deleteSession(id);
          print(`Deleted "${title}".`);
        }
      }),
    );
}
