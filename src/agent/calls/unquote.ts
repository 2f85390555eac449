import { isObject, parseJson } from '../../protocol/json.ts';
import { propertiesOf } from './tool-schema.ts';

function alternativesOf(schema: unknown): unknown[] {
  const choices = isObject(schema) && (schema.anyOf ?? schema.oneOf);
  return Array.isArray(choices) ? choices.flatMap(alternativesOf) : [schema];
}

function typeOf(value: unknown): string[] {
  if (Array.isArray(value)) return ['array'];
  if (Number.isInteger(value)) return Number.isSafeInteger(value) ? ['integer', 'number'] : [];
  return [value === null ? 'null' : typeof value];
}

/** Turns `"[1]"`, `"3"` and `"true"` into what the schema asks for, wherever it could not mean a string. */
export function unquote(value: unknown, schema: unknown): unknown {
  const choices = alternativesOf(schema).map((choice) => (isObject(choice) ? choice : {}));
  const types = choices.flatMap(({ type = 'string' }) => type);
  if (typeof value === 'string') {
    const parsed = types.includes('string')
      ? undefined
      : parseJson(value.replace(/^(True|False)$/, (word) => word.toLowerCase()));
    return typeOf(parsed).some((type) => types.includes(type)) ? unquote(parsed, schema) : value;
  }
  const [only, ...others] = choices.filter(({ type }) => [type].flat().includes(typeOf(value)[0]));
  if (!only || others.length) return value;
  if (Array.isArray(value)) return value.map((item) => unquote(item, only.items));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unquote(item, propertiesOf(only)[key])]));
}
