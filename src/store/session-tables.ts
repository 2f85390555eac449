import type { Display } from '../protocol/display.ts';
import { callsOf, isMessage, type Message, textOf } from '../protocol/messages.ts';
import { type SessionInfo, titleFrom } from './session-info.ts';
import type { StoredEntry } from './stored-session.ts';

/** A time as the user's clock shows it, to the minute. */
export function localTime(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export function sessionTable(sessions: SessionInfo[]): Display {
  const rows = sessions.map(({ id, updatedAt, messageCount, outcome, title, snippet }) => [
    id,
    localTime(updatedAt),
    String(messageCount),
    outcome === 'unlabeled' ? '' : outcome,
    snippet ? `${title} · ${snippet}` : title,
  ]);
  return { kind: 'table', header: ['id', 'updated', 'msgs', 'outcome', 'title'], rows };
}

function gist(message: Message): string {
  if (message.role === 'tool')
    return titleFrom(`${message.name} ${message.subject ?? ''}: ${message.text.slice(0, 200)}`);
  const calls = message.role === 'assistant' ? callsOf(message).map((call) => call.name) : [];
  return titleFrom(`${textOf(message)} ${calls.length ? `→ ${calls.join(', ')}` : ''}`);
}

/** The messages, numbered from 0, without the harness's own entries. */
export function historyTable(entries: StoredEntry[]): Display {
  const messages = entries.map(({ entry }) => entry).filter(isMessage);
  return { kind: 'table', rows: messages.map((message, index) => [String(index), message.role, gist(message)]) };
}
