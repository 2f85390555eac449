import type { Display } from './display.ts';
import type {
  AgentEvent,
  CommandChanges,
  RecordedEvent,
  ShellRun,
  TextRange,
  ToolResultEvent,
  Usage,
} from './events.ts';

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };

export const WIRES = ['chat', 'responses', 'anthropic'] as const;
export type Wire = (typeof WIRES)[number];

/**
 * `opaque` holds provider fields that must go back unchanged (signatures, encrypted reasoning,
 * item ids). Only the provider named in the message's `origin` ever sees them again.
 */
export interface TextPart {
  type: 'text';
  text: string;
  opaque?: Json;
}

export interface ReasoningPart {
  type: 'reasoning';
  text: string;
  opaque?: Json;
}

export interface ImagePart {
  type: 'image';
  mediaType: string;
  /** Base64. */
  data: string;
}

export interface ToolCall {
  type: 'call';
  id: string;
  name: string;
  /** As the model wrote them, bar mended escapes, so possibly cut off or not JSON at all. */
  arguments: string;
  opaque?: Json;
}

export interface Origin {
  provider: string;
  /** The id that was asked for. */
  model: string;
  wire: Wire;
  /** The id that the provider reported, when it gave one. */
  answeredBy?: string;
}

export interface UserMessage {
  role: 'user';
  /** The first text part is what the user typed; attachments follow it. */
  content: Array<TextPart | ImagePart>;
  /** For front ends, and never sent: the parts of that text which were long pastes. */
  pastes?: TextRange[];
}

export type StopReason = 'end' | 'length' | 'refusal' | 'interrupted';

export interface AssistantMessage {
  role: 'assistant';
  content: Array<TextPart | ReasoningPart | ToolCall>;
  /** Absent for a message imported from a trace. */
  origin?: Origin;
  stop: StopReason;
  /** The provider said that the reply ends in a call, and sent none. */
  lostCall?: true;
  usage?: Usage;
}

/** A sub-agent's latest calls, with long results cut, and how many it made in all. */
export interface SubAgentSteps {
  results: ToolResultEvent[];
  count: number;
}

export interface ToolMessage {
  role: 'tool';
  callId: string;
  name: string;
  ok: boolean;
  text: string;
  images?: ImagePart[];
  /** The rest is for front ends, and never sent. */
  subject?: string;
  display?: Display;
  refused?: boolean;
  held?: boolean;
  pinned?: boolean;
  changed?: CommandChanges;
  steps?: SubAgentSteps;
  ms?: number;
}

export type Message = UserMessage | AssistantMessage | ToolMessage;

/** Something the harness tells the model, such as a change of mode. It is sent in the user's role. */
export interface Note {
  role: 'note';
  kind: string;
  text: string;
  /** For front ends, and never sent: the `!command` that the text tells of. */
  shell?: ShellRun;
}

export interface ToolSchema {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** The system prompt and tools, replayed exactly until the next epoch so that provider caches hit. */
export interface Epoch {
  role: 'epoch';
  system: string;
  tools: ToolSchema[];
  /** A digest of the parts whose change calls for a new epoch. */
  key: string;
}

/** How the entries before it are sent from here on. It deletes nothing, and the latest one says it all. */
export interface Compaction {
  role: 'compaction';
  /** Entries before this `seq` are sent as the summary. */
  keepFrom: number;
  /** Tool output before this `seq` is cut down to a stub. */
  shrunkBefore: number;
  /** A cap on the tool output between there and this entry. */
  resultBytes?: number;
  summary?: string;
  /** The rest are carried word for word. */
  requests?: string[];
  plan?: string;
  tasks?: string;
  /** Results such as loaded skills and sub-agents' reports, oldest first. */
  pinned?: string[];
  /** What extensions said of how things stood. */
  standing?: string[];
}

/** An event kept so that a resumed transcript shows it again. Never sent. */
export interface Recording {
  role: 'event';
  event: RecordedEvent;
}

/** One item of a session's append-only history. */
export type Entry = Message | Note | Epoch | Compaction | Recording;

export function isMessage(entry: Entry): entry is Message {
  return entry.role === 'user' || entry.role === 'assistant' || entry.role === 'tool';
}

export function userMessage(text: string, attachments: UserMessage['content'] = []): UserMessage {
  return { role: 'user', content: [{ type: 'text', text }, ...attachments] };
}

/** What a message says, without reasoning, calls or attachments. */
export function textOf(message: Message): string {
  if (message.role === 'tool') return message.text;
  const texts = message.content.flatMap((part) => (part.type === 'text' ? [part.text] : []));
  return message.role === 'user' ? (texts[0] ?? '') : texts.join('\n\n');
}

export function usageEvent({ usage, origin, stop }: AssistantMessage): AgentEvent {
  const model = origin && `${origin.provider}/${origin.model}`;
  return { type: 'usage', input: 0, output: 0, cached: 0, ...usage, model, ...(stop === 'length' && { cut: true }) };
}

export function callsOf(message: AssistantMessage): ToolCall[] {
  return message.content.filter((part) => part.type === 'call');
}

/** A reply that ran out of tokens with no call to make, so that the next one goes on from it. */
export function isCutAnswer(message: AssistantMessage): boolean {
  return message.stop === 'length' && callsOf(message).length === 0;
}

/** What each attachment of a prompt is called: its path, or its kind. */
export function attachmentNames({ content }: UserMessage): string[] {
  return content
    .slice(1)
    .map((part) => (part.type === 'image' ? 'image' : (/^<\w+ path="([^"]*)"/.exec(part.text)?.[1] ?? 'text')));
}
