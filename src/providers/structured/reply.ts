import * as z from 'zod';
import { parseJson } from '../../protocol/json.ts';
import type { ToolCall } from '../../protocol/messages.ts';

const FENCE = /^\s*```(?:json)?\s*(?=\{)|\s*```\s*$/g;
const TAG = '<tool_call>';
const TAGGED = /<tool_call>(.*?)(?:<\/tool_call>|$)/gs;
/** The reply's own text, as far as it has arrived in whole escapes. */
const TEXT_SO_FAR = /^\{\s*"text"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[\da-f]{4})*)/i;

const callSchema = z.object({ name: z.string(), arguments: z.unknown() });
const replySchema = z
  .object({ text: z.string().nullish(), calls: z.array(callSchema).nullish() })
  .refine(({ text, calls }) => text !== undefined || calls !== undefined);

export interface Parsed {
  text: string;
  calls: ToolCall[];
}

function callOf({ name, arguments: args }: z.infer<typeof callSchema>): ToolCall {
  return { type: 'call', id: '', name, arguments: typeof args === 'string' ? args : JSON.stringify(args ?? {}) };
}

/** A call that does not parse goes on with no arguments to guess from, so that the model is told. */
function brokenCall(source: string): ToolCall[] {
  const name = /"name"\s*:\s*"([^"]+)"/.exec(source)?.[1];
  return name ? [{ type: 'call', id: '', name, arguments: '' }] : [];
}

/** What can be shown of an unfinished reply. It only grows, and the finished reply's text starts with it. */
export function visibleText(raw: string): string {
  const start = raw.trimStart();
  if (/^(`{0,3}|```j?s?o?n?\s*)$/.test(start)) return '';
  const json = start.replace(FENCE, '');
  if (json.startsWith('{'))
    return z
      .string()
      .catch('')
      .parse(parseJson(`"${TEXT_SO_FAR.exec(json)?.[1] ?? ''}"`));
  const [prose = ''] = start.split(TAG, 1);
  const bracket = prose.lastIndexOf('<');
  return (bracket >= 0 && TAG.startsWith(prose.slice(bracket)) ? prose.slice(0, bracket) : prose).trimEnd();
}

/** Reads the form that was asked for, and the two that small models fall back on: a bare call, and `<tool_call>` tags. */
export function parseReply(raw: string): Parsed {
  const json = raw.trim().replace(FENCE, '');
  if (json.startsWith('{')) {
    const value = parseJson(json);
    const [reply, bare] = [replySchema.safeParse(value).data, callSchema.safeParse(value).data];
    if (reply) return { text: reply.text ?? '', calls: (reply.calls ?? []).map(callOf) };
    if (bare?.arguments !== undefined) return { text: '', calls: [callOf(bare)] };
    if (value === undefined && /"(calls|arguments)"/.test(json))
      return { text: visibleText(raw), calls: brokenCall(json) };
    return { text: visibleText(raw) || raw.trim(), calls: [] };
  }
  const calls = [...raw.matchAll(TAGGED)].flatMap(([, body = '']) => {
    const call = callSchema.safeParse(parseJson(body)).data;
    return call ? [callOf(call)] : brokenCall(body);
  });
  return { text: (calls.length ? raw.replace(TAGGED, '') : raw).trim(), calls };
}
