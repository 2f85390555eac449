import { CairnError } from '../../protocol/errors.ts';
import { isObject, type JsonObject, parseJson } from '../../protocol/json.ts';
import type { Tool } from '../../protocol/tool.ts';
import { propertiesOf, schemaOf, signatureOf } from './tool-schema.ts';
import { unquote } from './unquote.ts';

/** Models trained on other agents caption their calls. The caption changes nothing, so it is let pass. */
const CAPTIONS = new Set(['description', 'explanation', 'instruction', 'justification']);

/** The arguments as an object, or undefined when they are cut off or are something else. */
export function decodeArguments(text: string): JsonObject | undefined {
  const once = parseJson(text);
  const value = typeof once === 'string' ? parseJson(once) : once;
  if (value === null) return {};
  return isObject(value) ? value : undefined;
}

function mendNearMisses(raw: JsonObject, properties: JsonObject): JsonObject {
  const entries = Object.entries(raw).flatMap(([written, value]) => {
    const key = written === 'file_path' && 'path' in properties && !raw.path ? 'path' : written;
    const expected = properties[key];
    if (value === null || (CAPTIONS.has(key) && !expected)) return [];
    const quoted = typeof value === 'string' && isObject(expected) && expected.type && expected.type !== 'string';
    return [[key, quoted ? (parseJson(value) ?? value) : value]];
  });
  return Object.fromEntries(entries);
}

/** Validates a call's arguments, or throws an error that tells the model what was expected. */
export function parseArguments(tool: Tool, raw: JsonObject | undefined): unknown {
  const { parameters } = schemaOf(tool);
  const expected = (): string => `Expected ${signatureOf(parameters)}.`;
  if (!raw)
    throw new CairnError(
      `Not run: the arguments were cut off or are not a JSON object. Send the call again, in smaller parts if it was long. ${expected()}`,
    );
  // A tool that brings its own schema belongs to another program, so no argument of its is renamed or dropped.
  const properties = tool.parameters ? undefined : propertiesOf(parameters);
  const near = properties ? mendNearMisses(raw, properties) : raw;
  const mended = tool.repair?.(near) ?? near;
  const result = tool.input.safeParse(unquote(mended, { ...parameters, type: 'object' }));
  const faults = [
    ...Object.keys(mended).flatMap((key) => (properties && !(key in properties) ? [`${key}: no such argument`] : [])),
    ...(result.error?.issues ?? []).map(({ path, message }) =>
      path.length ? `${path.join('.')}: ${message}` : message,
    ),
  ];
  if (faults.length) throw new CairnError(`Invalid arguments for ${tool.name}. ${faults.join('; ')}. ${expected()}`);
  return result.data;
}
