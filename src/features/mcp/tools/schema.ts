import { CairnError } from '../../../protocol/errors.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { decoded } from '../secrets.ts';
import { distinctNames } from './names.ts';

const MAX_NODES = 2000;
const MAX_DEPTH = 60;

/** References are followed this many deep, and less when the result would be too large. */
const REFERENCE_DEPTHS = [12, 4, 2, 1];

const TYPES = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const DROPPED = ['$schema', '$id', '$ref', '$defs', '$anchor', '$comment', 'definitions', 'discriminator'];
const HOLDS_ONE = ['items', 'additionalProperties', 'propertyNames', 'contains', 'not', 'if', 'then', 'else'];
const HOLDS_LIST = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const HOLDS_MAP = ['properties', 'patternProperties', 'dependentSchemas'];

export interface Adapted {
  /** An object schema with no reference, and no alternatives at its top, as every provider wants. */
  parameters: JsonObject;
  /** The server's own name for each argument that had to be offered under another. */
  originalNames: Map<string, string>;
}

class TooLarge extends Error {}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

function lookUp(root: JsonObject, reference: string): JsonObject {
  if (!/^#(\/|$)/.test(reference)) return {};
  const steps = reference.split('/').slice(1);
  const found = steps.reduce<unknown>((at, step) => {
    const key = decoded(step).replaceAll('~1', '/').replaceAll('~0', '~');
    return Array.isArray(at) ? at[Number(key)] : objectOf(at)[key];
  }, root);
  return objectOf(found);
}

/** Whether a keyword is well enough formed that a provider will not refuse the whole request over it. */
function isSound(key: string, value: unknown): boolean {
  if (key === 'type') return [value].flat().every((type) => TYPES.includes(String(type)));
  if (key === 'required') return Array.isArray(value) && value.every((name) => typeof name === 'string');
  if (key === 'enum' || HOLDS_LIST.includes(key)) return listOf(value).length > 0;
  if (/^(exclusive)?m(in|ax)/i.test(key)) return typeof value === 'number';
  if (['description', 'title', 'pattern', 'format'].includes(key)) return typeof value === 'string';
  return !DROPPED.includes(key);
}

function inline(root: JsonObject, referenceDepth: number): JsonObject {
  let nodes = 0;
  const walk = (schema: unknown, trail: string[], depth: number): JsonObject => {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new TooLarge();
    const { $ref, ...own } = objectOf(schema);
    if (typeof $ref === 'string') {
      const target = lookUp(root, $ref);
      if (!trail.includes($ref) && trail.length < referenceDepth)
        return walk({ ...target, ...own }, [...trail, $ref], depth + 1);
      const description = `A nested ${$ref === '#' ? 'value of the same shape' : $ref.split('/').at(-1)}.`;
      return walk({ type: target.type, description, ...own }, trail, depth + 1);
    }
    const inner = (value: unknown): JsonObject => walk(value, trail, depth + 1);
    const adapt = (key: string, value: unknown): unknown => {
      if (HOLDS_LIST.includes(key)) return listOf(value).map(inner);
      if (HOLDS_MAP.includes(key))
        return Object.fromEntries(Object.entries(objectOf(value)).map(([name, field]) => [name, inner(field)]));
      if (!HOLDS_ONE.includes(key) || (key !== 'items' && typeof value === 'boolean')) return value;
      return inner(Array.isArray(value) ? { anyOf: value } : value);
    };
    const needsItems = [own.type].flat().includes('array') && !own.items;
    const sound = Object.entries(needsItems ? { ...own, items: {} } : own).filter(([key, value]) =>
      isSound(key, value),
    );
    return Object.fromEntries(sound.map(([key, value]) => [key, adapt(key, value)]));
  };
  return walk(root, [], 0);
}

function inlineWithinLimits(root: JsonObject): JsonObject {
  for (const referenceDepth of REFERENCE_DEPTHS) {
    try {
      return inline(root, referenceDepth);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
    }
  }
  throw new CairnError('its input schema is too large or too deep');
}

interface Shape {
  /** Each argument, with every schema that some part gives it. */
  fields: Array<[string, unknown]>;
  required: unknown[];
}

/** An argument is required if a part that always applies, or every alternative, requires it. */
function shapeOf(value: unknown): Shape {
  const schema = objectOf(value);
  const always = listOf(schema.allOf).map(shapeOf);
  const alternatives = [...listOf(schema.anyOf), ...listOf(schema.oneOf)].map(shapeOf);
  const shared = alternatives[0]?.required.filter((name) => alternatives.every((one) => one.required.includes(name)));
  return {
    fields: [
      ...Object.entries(objectOf(schema.properties)),
      ...[...always, ...alternatives].flatMap(({ fields }) => fields),
    ],
    required: [...listOf(schema.required), ...always.flatMap(({ required }) => required), ...(shared ?? [])],
  };
}

/** Throws a `CairnError` whose message completes "it is skipped: …". The server still checks each call itself. */
export function adaptSchema(written: unknown): Adapted {
  if (!isObject(written)) throw new CairnError('its input schema is not an object');
  const schema = inlineWithinLimits(written);
  if (![schema.type ?? 'object'].flat().includes('object'))
    throw new CairnError('its input schema does not describe an object');
  const { fields, required } = shapeOf(schema);
  const names = distinctNames([...new Set(fields.map(([name]) => name))], 64, /[^\w.-]/g);
  const properties = [...names].map(([name, offered]) => {
    const given = fields.filter(([other]) => other === name).map(([, field]) => field);
    const forms = [...new Map(given.map((field) => [JSON.stringify(field), field])).values()];
    return [offered, forms.length === 1 ? forms[0] : { anyOf: forms }];
  });
  const needed = [...names].filter(([name]) => required.includes(name)).map(([, offered]) => offered);
  const { description, additionalProperties } = schema;
  return {
    parameters: {
      type: 'object',
      ...(description ? { description } : {}),
      properties: Object.fromEntries(properties),
      ...(needed.length ? { required: needed } : {}),
      ...(additionalProperties ? { additionalProperties } : {}),
    },
    originalNames: new Map([...names].map(([name, offered]) => [offered, name])),
  };
}
