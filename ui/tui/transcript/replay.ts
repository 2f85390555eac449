import {
  type AssistantMessage,
  attachmentNames,
  type Entry,
  type Note,
  type ShellRun,
  textOf,
} from '../../../src/index.ts';
import { BlockList, sharesLine } from './block-list.ts';
import type { Block, ToolLookup } from './blocks.ts';

/** A call's subject is stored with its result. For one that never got any, its first argument stands in. */
function firstArgument(json: string): string {
  return /:\s*\[?\s*"((?:[^"\\]|\\.){0,200})/.exec(json)?.[1] ?? '';
}

function replayReply(message: AssistantMessage, list: BlockList): void {
  for (const part of message.content) {
    if (part.type !== 'call') list.apply({ type: part.type, delta: part.text });
  }
  list.close();
  for (const part of message.content) {
    if (part.type !== 'call') continue;
    const subject = firstArgument(part.arguments);
    list.apply({ type: 'tool_call', id: part.id, name: part.name, args: undefined, subject });
  }
  if (message.stop === 'interrupted') list.interrupt();
}

/**
 * Only for sessions that the first release stored, whose notes have no `shell` and so must be read from the words
 * meant for the model. A command's further lines read as output.
 */
function shellRunInOldNote(note: string): ShellRun | undefined {
  const [, code, command, output = ''] = /^.*?(?:\(exit (\d+)\))?\.\n\$ (.*)\n?([\s\S]*)/.exec(note) ?? [];
  if (command === undefined) return undefined;
  return { command, output, exitCode: code === undefined ? undefined : Number(code), ms: 0 };
}

function replayCommand({ shell, text }: Note, list: BlockList): void {
  const result = shell ?? shellRunInOldNote(text);
  if (result) list.add({ kind: 'shell', command: result.command, result, output: '', linesLost: 0, version: 0 });
}

function replayEntry(entry: Entry, list: BlockList): void {
  if (entry.role === 'user') {
    list.apply({ type: 'user', text: textOf(entry), attachments: attachmentNames(entry), pastes: entry.pastes });
  } else if (entry.role === 'tool') {
    const { callId, name, ok, text, subject, display, refused, held, changed, ms } = entry;
    if (entry.steps) list.restoreSteps(callId, entry.steps);
    list.apply({ type: 'tool_result', id: callId, name, ok, text, subject, display, refused, held, changed, ms });
  } else if (entry.role === 'assistant') replayReply(entry, list);
  else if (entry.role === 'event') list.apply(entry.event);
  else if (entry.role === 'note' && entry.kind === 'interrupted') list.interrupt();
  else if (entry.role === 'note' && entry.kind === 'command') replayCommand(entry, list);
}

/** The blocks that stored entries made when they were live. */
export function replay(entries: Entry[], toolInfo: ToolLookup): Block[] {
  const list = new BlockList(toolInfo);
  for (const entry of entries) replayEntry(entry, list);
  list.close();
  return list.blocks;
}

/** Whether the entries from this one on can be replayed without those before it. */
export function standsAlone(entry: Entry): boolean {
  if (entry.role !== 'assistant') return entry.role === 'user';
  return entry.content.some((part) =>
    part.type === 'call' ? part === entry.content[0] && !sharesLine(part.name) : part.text,
  );
}
