import { createHash } from 'node:crypto';
import { isObject, parseJson } from '../../protocol/json.ts';
import type {
  AssistantMessage,
  ImagePart,
  Message,
  Note,
  Origin,
  ReasoningPart,
  TextPart,
  ToolCall,
  ToolMessage,
  UserMessage,
} from '../../protocol/messages.ts';

export type Content = UserMessage['content'];

interface ValidCall extends ToolCall {
  /** `arguments`, parsed. */
  input: Record<string, unknown>;
}

export type ReplyPart = TextPart | ReasoningPart | ValidCall;

export interface Result {
  callId: string;
  ok: boolean;
  text: string;
  images: ImagePart[];
}

/** A reply comes with one result for each of its calls, in their order. Nothing in a turn is empty. */
export type Turn = { role: 'user'; content: Content } | { role: 'assistant'; content: ReplyPart[]; results: Result[] };

export interface HistoryRules {
  /** Whose reasoning and opaque fields may go back. Nobody's when absent. */
  target?: Omit<Origin, 'answeredBy'>;
  /** Whether a call's id can stay; `own` when the target made the call. */
  takesId(id: string, own: boolean): boolean;
  /** In base64 characters. */
  maxImageSize?: number;
  /** Whether the provider has refused this part before. */
  refuses?(part: ReasoningPart | ImagePart): boolean;
}

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const NO_RESULT = 'No result was recorded: the call was interrupted, and may or may not have taken effect.';
const NO_OUTPUT = '(no output)';
const NO_IMAGE = '[An image was left out, because this model cannot take it.]';

function reminder(text: string): Turn {
  return { role: 'user', content: [{ type: 'text', text: `<system-reminder>\n${text}\n</system-reminder>` }] };
}

/** Stands where a provider needs a word from the user and the history has none. */
export const GO_ON: Turn = reminder('Continue.');

/** A copy of JSON data in which no string holds half a surrogate pair. */
export function wellFormed<Data>(data: Data): Data {
  const json = JSON.stringify(data);
  // JSON.stringify escapes a surrogate only when it is alone. Escapes are matched whole to skip `\\ud800`.
  if (!json.includes('\\ud')) return data;
  return JSON.parse(json.replace(/\\(?:(ud[89a-f]..)|.)/g, (whole, lone) => (lone ? '\ufffd' : whole)));
}

/** A long history is sent at every step, and its arguments are parsed only once. */
const checkedArguments = new WeakMap<ToolCall, Pick<ValidCall, 'arguments' | 'input'>>();

function argumentsOf(call: ToolCall): Pick<ValidCall, 'arguments' | 'input'> {
  const known = checkedArguments.get(call);
  if (known) return known;
  const parsed = parseJson(call.arguments);
  const input = isObject(parsed) ? wellFormed(parsed) : {};
  const checked = { input, arguments: input === parsed ? call.arguments.toWellFormed() : JSON.stringify(input) };
  checkedArguments.set(call, checked);
  return checked;
}

/** A new id depends only on the ids before it, so it is the same in every later request. */
function claimId(id: string, acceptable: boolean, taken: Set<string>): string {
  let candidate = id;
  for (let fits = acceptable; !fits || taken.has(candidate); fits = true)
    candidate = createHash('sha256').update(`${taken.size} ${candidate}`).digest('hex').slice(0, 9);
  taken.add(candidate);
  return candidate;
}

function canSend(image: ImagePart, { refuses, maxImageSize = Number.POSITIVE_INFINITY }: HistoryRules): boolean {
  const { mediaType, data } = image;
  return IMAGE_TYPES.includes(mediaType) && data.length > 0 && data.length <= maxImageSize && !refuses?.(image);
}

function userTurn(item: UserMessage | Note, rules: HistoryRules): Turn[] {
  if (item.role === 'note') return item.text.trim() ? [reminder(item.text.toWellFormed())] : [];
  const content = item.content.flatMap((part): Content => {
    if (part.type === 'image') return [canSend(part, rules) ? part : { type: 'text', text: NO_IMAGE }];
    return part.text.trim() ? [{ type: 'text', text: part.text.toWellFormed() }] : [];
  });
  return content.length ? [{ role: 'user', content }] : [];
}

function resultOf(callId: string, message: ToolMessage | undefined, rules: HistoryRules): Result {
  if (!message) return { callId, ok: false, text: NO_RESULT, images: [] };
  const { ok, text, images: all = [] } = message;
  const images = all.filter((image) => canSend(image, rules));
  const said = text.trim() ? text.toWellFormed() : NO_OUTPUT;
  return { callId, ok, text: images.length < all.length ? `${said}\n${NO_IMAGE}` : said, images };
}

function saysSomething(part: AssistantMessage['content'][number]): boolean {
  return part.type === 'call' || (part.type === 'text' && part.text.trim() !== '');
}

function replyTurn(message: AssistantMessage, answers: ToolMessage[], rules: HistoryRules, ids: Set<string>): Turn {
  const { origin } = message;
  const { target } = rules;
  const own = Boolean(
    target && origin?.provider === target.provider && origin.wire === target.wire && origin.model === target.model,
  );
  const content: ReplyPart[] = [];
  const results: Result[] = [];
  // Reasoning that led to nothing is refused, so the reply ends with its last text or call.
  for (const part of message.content.slice(0, message.content.findLastIndex(saysSomething) + 1)) {
    const opaque = own && part.opaque ? wellFormed(part.opaque) : undefined;
    if (part.type !== 'call') {
      const keep = part.type === 'text' ? saysSomething(part) : opaque && !rules.refuses?.(part);
      if (keep) content.push({ type: part.type, text: part.text.toWellFormed(), opaque });
      continue;
    }
    const id = claimId(part.id, rules.takesId(part.id, own), ids);
    const name = part.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unknown';
    const answered = answers.findIndex(({ callId }) => callId === part.id);
    content.push({ type: 'call', id, name, ...argumentsOf(part), opaque });
    results.push(resultOf(id, answered < 0 ? undefined : answers.splice(answered, 1)[0], rules));
  }
  return { role: 'assistant', content, results };
}

/** The same turns, with each call after a reply's first in a reply of its own. */
export function oneCallEach(turns: Turn[]): Turn[] {
  return turns.flatMap((turn): Turn[] => {
    if (turn.role === 'user' || turn.results.length < 2) return [turn];
    const said = turn.content.filter((part) => part.type !== 'call');
    return turn.content
      .filter((part) => part.type === 'call')
      .map((call, index) => ({
        role: 'assistant',
        content: index === 0 ? [...said, call] : [call],
        results: turn.results.slice(index, index + 1),
      }));
  });
}

function awaitsUser(last: Turn | undefined): boolean {
  return !last || (last.role === 'assistant' && last.results.length === 0);
}

/**
 * Makes any history one that providers accept. A result counts wherever it stands before the next reply.
 * When the history grows by a reply and what follows it, the turns only grow at the end.
 */
export function validTurns(history: ReadonlyArray<Message | Note>, rules: HistoryRules): Turn[] {
  const turns: Turn[] = [];
  const ids = new Set<string>();
  let reply: AssistantMessage | undefined;
  let answers: ToolMessage[] = [];
  let said: Turn[] = [];
  const flush = (): void => {
    if (reply) turns.push(replyTurn(reply, answers, rules, ids));
    turns.push(...said);
    if (awaitsUser(turns.at(-1))) turns.push(GO_ON);
    answers = [];
    said = [];
  };
  for (const item of history) {
    if (item.role === 'tool') answers.push(item);
    else if (item.role !== 'assistant') said.push(...userTurn(item, rules));
    else if (item.content.some(saysSomething)) {
      flush();
      reply = item;
    }
  }
  flush();
  return turns;
}
