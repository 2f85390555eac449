import * as z from 'zod';
import { ownToolName } from '../../../agent/calls/aliases.ts';
import { cap } from '../../../agent/calls/cap.ts';
import { isObject, maybe, parseJson } from '../../../protocol/json.ts';
import type { ImagePart, Message, ToolCall, ToolMessage } from '../../../protocol/messages.ts';
import { shorten } from '../../../protocol/wording.ts';

const SUBJECT_KEYS = ['command', 'cmd', 'file_path', 'path', 'pattern', 'url', 'query', 'description'];
const MAX_SUBJECT_LENGTH = 500;

export const timestamp = maybe(z.string().transform(Date.parse).pipe(z.number()));

/** One step of another agent's session. A `summary` stands for all that came before it. */
export type TranscriptItem = { at?: number } & ({ message: Message } | { summary: string } | { title: string });

/** How one agent stores its sessions. */
export interface SessionFormat {
  agent: 'claude' | 'codex';
  /** Those that may be of a project in these folders. `atStart` leaves out those that are too slow to look into. */
  files(store: string, roots: string[], atStart: boolean): string[];
  /** Reads only as far as it must. Undefined for a file that is no session of the user's own. */
  header(file: string): Promise<{ id: string; cwd: string } | undefined>;
  read(file: string, signal?: AbortSignal): AsyncIterable<TranscriptItem>;
}

/** Gives each result the name and subject of its call. */
export class OpenCalls {
  private readonly calls = new Map<string, Pick<ToolMessage, 'name' | 'subject'>>();

  open(id: string, name: string, args: string): ToolCall {
    const input = parseJson(args);
    const subject = isObject(input) ? SUBJECT_KEYS.map((key) => input[key]).find(Boolean) : undefined;
    this.calls.set(id, {
      name: ownToolName(name),
      subject: shorten([subject ?? ''].flat().join(' '), MAX_SUBJECT_LENGTH),
    });
    return { type: 'call', id, name, arguments: args };
  }

  /** Undefined when no such call is waiting. */
  answer(callId: string, ok: boolean, text: string, images: ImagePart[] = []): ToolMessage | undefined {
    const call = this.calls.get(callId);
    this.calls.delete(callId);
    return call && { role: 'tool', callId, ...call, ok, text: cap(text), ...(images.length > 0 && { images }) };
  }
}
