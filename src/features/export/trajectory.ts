import { MASK } from '../../config/secrets.ts';
import { parseJson } from '../../protocol/json.ts';
import {
  type Entry,
  type Epoch,
  isMessage,
  type Message,
  type Origin,
  type ToolSchema,
} from '../../protocol/messages.ts';
import type { SessionInfo } from '../../store/session-info.ts';

/** A session as it may leave the machine: its messages and epochs, with secrets masked. */
export interface Trajectory {
  info: SessionInfo;
  entries: Array<Message | Epoch>;
  messages: Message[];
  /** Every entry. What only front ends show of them is not masked yet. */
  history: Entry[];
  mask: Mask;
  /** The model that gave the last reply. Null for the demo and for an imported trace, where none did. */
  teacher: string | null;
  /** The id that its provider reported, such as a dated version or a router's choice. */
  answeredBy: string | null;
}

/** ATIF and TRL take an image as a separate file or column, which a stream of lines cannot carry. */
export const IMAGE = '[image left out]';

type Mask = (text: string) => string;

/** Masks each string of JSON data by itself, so that no mask can break the syntax. A telling field name counts too. */
function maskedJson(data: unknown, mask: Mask): string {
  return JSON.stringify(data, (name, value: unknown) => {
    if (typeof value !== 'string') return value;
    const masked = mask(value);
    const field = `"${name}": "${value}"`;
    return masked === value && !/\s/.test(value) && mask(field) !== field ? MASK : masked;
  });
}

/** Arguments with nothing to mask stay as the model wrote them. */
function maskArguments(text: string, mask: Mask): string {
  const parsed = parseJson(text) ?? {};
  const masked = maskedJson(parsed, mask);
  return masked === JSON.stringify(parsed) && mask(text) === text ? text : masked;
}

function maskEntry(entry: Message | Epoch, mask: Mask): Message | Epoch {
  switch (entry.role) {
    case 'epoch':
      return { ...entry, system: mask(entry.system), tools: JSON.parse(maskedJson(entry.tools, mask)) };
    case 'tool':
      return { ...entry, text: mask(entry.text) };
    case 'user':
      return {
        ...entry,
        content: entry.content.map((part) => ('text' in part ? { ...part, text: mask(part.text) } : part)),
      };
    case 'assistant':
      return {
        ...entry,
        content: entry.content.map((part) =>
          part.type === 'call'
            ? { ...part, arguments: maskArguments(part.arguments, mask) }
            : { ...part, text: mask(part.text) },
        ),
      };
  }
}

export function modelName({ provider, model }: Origin): string {
  return `${provider}/${model}`;
}

export function trajectoryOf(info: SessionInfo, stored: Entry[], mask: Mask): Trajectory {
  const isExported = (entry: Entry): entry is Message | Epoch => isMessage(entry) || entry.role === 'epoch';
  const history = stored.map((entry) => (isExported(entry) ? maskEntry(entry, mask) : entry));
  const entries = history.filter(isExported);
  const messages = entries.filter(isMessage);
  const origin = messages.flatMap((message) => (message.role === 'assistant' && message.origin) || []).at(-1);
  return {
    info,
    entries,
    messages,
    history,
    mask,
    teacher: origin ? modelName(origin) : null,
    answeredBy: origin?.answeredBy ?? null,
  };
}

/** Every tool that was offered at some point, as it was last described, in OpenAI's form. */
export function toolsOf(...trajectories: Trajectory[]): Array<{ type: 'function'; function: ToolSchema }> {
  const offered = trajectories
    .flatMap(({ entries }) => entries)
    .flatMap((entry) => (entry.role === 'epoch' ? entry.tools : []));
  return [...new Map(offered.map((tool) => [tool.name, tool])).values()].map((tool) => ({
    type: 'function',
    function: tool,
  }));
}
