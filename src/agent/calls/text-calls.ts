/** Tool calls that a local server's parser missed, and passed on as text. */
import { isObject, parseJson } from '../../protocol/json.ts';
import type { ToolCall } from '../../protocol/messages.ts';
import { mendJson } from './mend-json.ts';

/** A format: it reads the whole of a text as calls, or gives undefined. */
type Format = (text: string) => ToolCall[] | undefined;

/** Past this, a reply is taken as it is. */
const MAX_LENGTH = 500_000;
const OPENING =
  /<tool_call>|<function=|<(?:\w+:)?(?:function_calls|tool_call)>|<(?:\w+:)?invoke name=|<｜tool▁calls?▁begin｜>|\[TOOL_CALLS]/;
/** Tags that only wrap one call or several. */
const WRAPPER = /(?:\s*(?:<\/?(?:\w+:)?(?:tool_call|function_calls)>|<｜tool▁calls▁(?:begin|end)｜>))*\s*/y;
const CLOSING = /<\/(?:\w+:)?(?:tool_call|function|invoke|function_calls)>|<｜tool▁calls?▁end｜>/g;
const CODE = /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))|`[^`\n]+`|^(?: {4}|\t|>).*/gm;

function callOf(name: string, args: unknown): ToolCall | undefined {
  const value = typeof args === 'string' ? parseJson(mendJson(args)) : args;
  return isObject(value) ? { type: 'call', id: '', name: name.trim(), arguments: JSON.stringify(value) } : undefined;
}

function allOrNothing(calls: Array<ToolCall | undefined>): ToolCall[] | undefined {
  return calls.length && calls.every((call) => call !== undefined) ? calls : undefined;
}

function fromJson(text: string): ToolCall[] | undefined {
  const calls = [parseJson(mendJson(text))].flat().map((item) => {
    if (!isObject(item) || typeof item.name !== 'string') return undefined;
    return callOf(item.name, item.arguments ?? item.parameters);
  });
  return allOrNothing(calls);
}

/** The matches of a sticky pattern, if they and their wrappers make up the whole text. */
function matchesOfWhole(text: string, pattern: RegExp): string[][] | undefined {
  const matches: string[][] = [];
  for (let at = 0; ; ) {
    WRAPPER.lastIndex = at;
    pattern.lastIndex = at + (WRAPPER.exec(text)?.[0].length ?? 0);
    if (pattern.lastIndex === text.length) return matches;
    const match = pattern.exec(text);
    if (!match) return undefined;
    matches.push(match.slice(1));
    at = pattern.lastIndex;
  }
}

function sequenceOf(pattern: RegExp, read: (name: string, body: string) => ToolCall[] | ToolCall | undefined): Format {
  return (text) =>
    allOrNothing(matchesOfWhole(text, pattern)?.flatMap(([name = '', body = '']) => read(name, body)) ?? []);
}

/** Arguments as tags. Their values stay text, and the tool's schema later says which are numbers or lists. */
function tagged(pattern: RegExp, unwrap: boolean = false): (name: string, body: string) => ToolCall | undefined {
  return (name, body) => {
    const pairs = matchesOfWhole(body, pattern)?.map(([key, value = '']) => [
      key,
      unwrap ? value.replace(/^\n|\n$/g, '') : value,
    ]);
    return pairs && callOf(name, Object.fromEntries(pairs));
  };
}

const FORMATS: Format[] = [
  // Hermes and Qwen 2.5. The closing tag is often eaten as a stop word.
  sequenceOf(/(\{[\s\S]*?\})\s*(?:<\/tool_call>(?=\s*(?:<tool_call>|$))|$)/y, fromJson),
  // Qwen3-Coder, and Llama's JSON in the same tag.
  sequenceOf(
    /<function=([\w.:-]+)>([\s\S]*?)<\/function>/y,
    (name, body) => tagged(/<parameter=([\w-]+)>([\s\S]*?)<\/parameter>/y, true)(name, body) ?? callOf(name, body),
  ),
  // GLM.
  sequenceOf(
    /([\w.:-]+)\s*((?:<arg_key>[\s\S]*?)?)<\/tool_call>/y,
    tagged(/<arg_key>([\w-]+)<\/arg_key>\s*<arg_value>([\s\S]*?)<\/arg_value>/y),
  ),
  // Anthropic's XML, and MiniMax.
  sequenceOf(
    /<(?:\w+:)?invoke name="([\w.:-]+)">([\s\S]*?)<\/(?:\w+:)?invoke>/y,
    tagged(/<(?:\w+:)?parameter name="([\w-]+)"[^>]*>([\s\S]*?)<\/(?:\w+:)?parameter>/y),
  ),
  // DeepSeek.
  sequenceOf(
    /<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?([\w.:-]+)(?:<｜tool▁sep｜>)?([\s\S]*?)<｜tool▁call▁end｜>/y,
    callOf,
  ),
  // Mistral, with a list or with a name before the arguments.
  sequenceOf(/\[TOOL_CALLS]\s*([\w.:-]*)(?:\[ARGS])?([\s\S]*?)(?=\[TOOL_CALLS]|$)/y, (name, body) =>
    name ? callOf(name, body) : fromJson(body),
  ),
];

function readCalls(text: string): ToolCall[] | undefined {
  return FORMATS.map((format) => format(text)).find(Boolean);
}

/**
 * The calls that end a reply, outside any code, and the prose before them. `garbled` when it ends in one that cannot
 * be run, `doubtful` when a call may be meant or may be an example, and undefined for a plain answer.
 */
export function findTextCalls(
  reply: string,
  isTool: (name: string) => boolean,
): { prose: string; calls: ToolCall[] } | 'garbled' | 'doubtful' | undefined {
  if (reply.length > MAX_LENGTH) return undefined;
  const text = reply.trimEnd();
  const runnable = (calls: ToolCall[] | undefined): calls is ToolCall[] =>
    Boolean(calls?.every(({ name }) => isTool(name)));

  // Llama's bare object. In a code block it may be just what the user asked to see.
  const bare = fromJson(text.replace(/^\s*<\|python_tag\|>/, ''));
  if (runnable(bare)) return text.trimStart().startsWith('`') ? 'doubtful' : { prose: '', calls: bare };

  const start = text.replace(CODE, (code) => ' '.repeat(code.length)).search(OPENING);
  if (start < 0) return undefined;
  const [prose, rest] = [text.slice(0, start), text.slice(start)];
  const standsAlone = /(^|\n|[.!])$/.test(prose.slice(-80).replace(/ +$/, ''));
  const calls = readCalls(rest);
  if (runnable(calls)) return standsAlone ? { prose: prose.trim(), calls } : 'doubtful';
  if (!standsAlone) return undefined;
  const closing = [...rest.matchAll(CLOSING)].at(-1);
  const end = closing ? closing.index + closing[0].length : rest.length;
  if (end < rest.length) return runnable(readCalls(rest.slice(0, end))) ? 'doubtful' : undefined;
  // A sentence that merely starts with one of the tags names no arguments.
  return closing || /[{=]/.test(rest) ? 'garbled' : undefined;
}
