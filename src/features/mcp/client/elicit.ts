import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { ToolContext } from '../../../protocol/tool.ts';

const SKIP = 'Leave it empty';
const ATTEMPTS = 3;

const choices = z.array(z.object({ const: z.string() })).transform((items) => items.map((item) => item.const));

const fieldSchema = z.object({
  type: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  default: z.unknown().optional(),
  enum: z.array(z.string()).optional(),
  oneOf: choices.optional(),
  items: z.object({ enum: z.array(z.string()).optional(), anyOf: choices.optional() }).optional(),
});

type Field = z.infer<typeof fieldSchema>;
type Value = NonNullable<ElicitResult['content']>[string];

function choicesOf(field: Field): string[] | undefined {
  if (field.type === 'boolean') return ['yes', 'no'];
  return field.enum ?? field.oneOf ?? field.items?.enum ?? field.items?.anyOf;
}

function asText(value: unknown): string {
  if (typeof value !== 'boolean') return String(value);
  return value ? 'yes' : 'no';
}

/** Undefined when the text does not fit the field. */
function parseValue(text: string, field: Field): Value | undefined {
  const words = field.type === 'array' ? text.split(/\s*,\s*/) : [text];
  if (words.some((word) => choicesOf(field)?.includes(word) === false)) return undefined;
  if (field.type === 'array') return words;
  if (field.type === 'boolean') return text === 'yes';
  if (field.type === 'string') return text;
  return (field.type === 'integer' ? z.int() : z.number()).safeParse(Number(text)).data;
}

/** Puts a server's form to the user, a field at a time. Declining any question declines the form. */
export async function elicit(
  server: string,
  { message, requestedSchema: { properties, required = [] } }: ElicitRequestFormParams,
  ask: ToolContext['ask'],
): Promise<ElicitResult> {
  const consent = await ask({ kind: 'confirm', title: `Answer the MCP server ${server}?`, reason: message });
  if (consent.choice !== 'yes') return { action: 'decline' };
  const content: Record<string, Value> = {};
  for (const [name, written] of Object.entries(properties)) {
    const field = fieldSchema.parse(written);
    const suggested = field.default === undefined ? [] : [asText(field.default)];
    const skip = required.includes(name) || suggested.length ? [] : [SKIP];
    const options = [...new Set([...suggested, ...(choicesOf(field) ?? []), ...skip])];
    const label = `${server} asks for ${[field.title ?? name, field.description].filter(Boolean).join(': ')}`;
    for (let attempt = 0; content[name] === undefined; attempt++) {
      if (attempt === ATTEMPTS) return { action: 'cancel' };
      const question = attempt ? `That does not fit (${field.type}). ${label}` : label;
      const answer = await ask({ kind: 'question', question, options });
      if (answer.choice !== 'reply') return { action: 'decline' };
      if (skip.includes(answer.text)) break;
      const value = parseValue(answer.text.trim(), field);
      if (value !== undefined) content[name] = value;
    }
  }
  return { action: 'accept', content };
}
