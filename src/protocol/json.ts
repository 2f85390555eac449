import * as z from 'zod';
import type { Json } from './messages.ts';

/** Far more than any real JSON has, and far less than would overflow the stack of code that walks it. */
export const MAX_NESTING = 200;

export function nestsTooDeep(value: unknown, room: number = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => nestsTooDeep(inner, room - 1));
}

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Undefined when the text is not JSON, or is nested too deep to work with. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    return nestsTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** A field that providers leave out, set to null or fill with something else: all three count as absent. */
export function maybe<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return z.optional(schema).catch(undefined);
}

/** What came from `JSON.parse` needs no check, and `z.json()`, being recursive, slows every schema that holds it. */
export const anyJson = z.custom<Json>();
export const maybeText = maybe(z.string());
export const maybeNumber = maybe(z.number());
