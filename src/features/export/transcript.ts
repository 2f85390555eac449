import { diffBlocks } from '../../platform/document/diff-blocks.ts';
import type { Block } from '../../platform/document/document.ts';
import type { RecordedEvent } from '../../protocol/events.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import {
  type AssistantMessage,
  attachmentNames,
  type Entry,
  type ToolCall,
  type ToolMessage,
  textOf,
} from '../../protocol/messages.ts';
import { checkItem, type ReceiptItem, receiptItems, statusWords } from '../../protocol/verdicts/receipt.ts';
import { shorten } from '../../protocol/wording.ts';
import { SOURCE_WORDS } from '../../store/session-info.ts';
import type { Trajectory } from './trajectory.ts';

const SUMMARY_LENGTH = 120;

const aside = (text: string): Block => ({ kind: 'text', tone: 'muted', text });
const output = (text: string | undefined): Block[] => (text?.trim() ? [{ kind: 'code', text }] : []);

function argumentsBlock(call: ToolCall): Block {
  const parsed = parseJson(call.arguments);
  if (!isObject(parsed)) return { kind: 'code', text: call.arguments };
  if (typeof parsed.command === 'string') return { kind: 'code', language: 'sh', text: parsed.command };
  return { kind: 'code', language: 'json', text: JSON.stringify(parsed, null, 2) };
}

function callBlock(call: ToolCall, result: ToolMessage | undefined, mask: Trajectory['mask']): Block {
  const fate = !result ? ' (no result)' : result.refused ? ' (refused)' : result.ok ? '' : ' (failed)';
  // A secret that was cut in two would no longer have its shape.
  const summary = shorten(mask(`${call.name} ${result?.subject ?? ''}`).trim(), SUMMARY_LENGTH) + fate;
  const display = result?.display;
  const blocks = display?.kind === 'diff' ? diffBlocks(display.files) : [argumentsBlock(call), ...output(result?.text)];
  return { kind: 'details', summary, tone: fate ? 'bad' : undefined, blocks };
}

function replyBlocks(reply: AssistantMessage, results: ToolMessage[], mask: Trajectory['mask']): Block[] {
  const blocks = reply.content.flatMap((part): Block | [] => {
    if (part.type === 'call')
      return callBlock(
        part,
        results.find(({ callId }) => callId === part.id),
        mask,
      );
    if (!part.text.trim()) return [];
    const words: Block = { kind: 'markdown', text: part.text };
    return part.type === 'text' ? words : { kind: 'details', summary: 'Thinking', blocks: [words] };
  });
  return reply.stop === 'interrupted' ? [...blocks, aside('Interrupted.')] : blocks;
}

function verdictBlock({ text, tone: given, reason, output: printed }: ReceiptItem): Block {
  const tone = given === 'success' ? 'good' : given === 'error' ? 'bad' : 'warning';
  const summary = reason ? `${text} (${reason})` : text;
  return printed ? { kind: 'details', summary, tone, blocks: output(printed) } : { kind: 'text', tone, text: summary };
}

function eventBlocks(event: RecordedEvent): Block[] {
  if (event.type === 'checks')
    return event.results.map((result) =>
      verdictBlock({
        ...checkItem(result),
        text: `Check ${result.name}: ${statusWords(result)}`,
        output: result.output,
      }),
    );
  if (event.type === 'proof' || event.type === 'receipt') return receiptItems(event).map(verdictBlock);
  if (event.type === 'notice') return [aside(event.text)];
  if (event.type !== 'changes' || event.files.length === 0) return [];
  return [
    aside(`Changed ${event.files.map(({ path, added, removed }) => `${path} +${added} −${removed}`).join(', ')}`),
  ];
}

/** Some providers give every reply the same call ids, so a result counts only for the reply before it. */
function resultsAfter(history: Entry[], index: number): ToolMessage[] {
  let end = index + 1;
  while (end < history.length && history[end]?.role !== 'assistant') end++;
  return history.slice(index, end).filter((entry) => entry.role === 'tool');
}

/** A session for people to read: what was said, with each call folded under its name. */
export function* transcriptBlocks({ info, history, teacher, mask }: Trajectory): Generator<Block> {
  const { id, title, createdAt, lessonId, outcome, outcomeSource, outcomeNote } = info;
  const facts = [
    `Session ${id}`,
    `${new Date(createdAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`,
    teacher,
    lessonId && `lesson ${lessonId}`,
    outcomeSource && `${outcome} (${SOURCE_WORDS[outcomeSource]})`,
  ];
  yield { kind: 'heading', level: 1, text: title };
  yield aside(facts.filter(Boolean).join(' · '));
  if (outcomeNote) yield aside(outcomeNote);
  let speaker: Entry['role'] | undefined;
  for (const [index, entry] of history.entries()) {
    if ((entry.role === 'user' || entry.role === 'assistant') && entry.role !== speaker) {
      speaker = entry.role;
      yield { kind: 'heading', level: 2, text: speaker === 'user' ? 'User' : 'Cairn' };
    }
    if (entry.role === 'user') {
      yield { kind: 'quote', text: textOf(entry) };
      if (entry.content.length > 1) yield aside(`Attached: ${attachmentNames(entry).join(', ')}`);
    } else if (entry.role === 'assistant') yield* replyBlocks(entry, resultsAfter(history, index), mask);
    else if (entry.role === 'event') yield* eventBlocks(entry.event);
    else if (entry.role === 'note' && entry.shell)
      yield { kind: 'details', summary: `The user ran ${entry.shell.command}`, blocks: output(entry.shell.output) };
  }
}
