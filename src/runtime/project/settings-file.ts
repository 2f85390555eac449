import { editJsonFile, readJsonFile } from '../../config/json-file.ts';
import { expandVariables } from '../../config/variables.ts';
import type { Environment } from '../../protocol/environment.ts';
import { UsageError } from '../../protocol/errors.ts';
import { isObject, type JsonObject } from '../../protocol/json.ts';
import { someOf } from '../../protocol/wording.ts';
import { type Settings, settingsSchema } from '../settings.ts';

/** Lists under these keys add up across files. Any other list replaces the one before. */
const ADDITIVE = new Set(['permissions', 'hooks']);

/** The dotted keys of `written` that parsing left out. */
function unknownKeys(written: unknown, parsed: unknown): string[] {
  if (!isObject(written) || !isObject(parsed)) return [];
  return Object.keys(written).flatMap((key) =>
    Object.hasOwn(parsed, key) ? unknownKeys(written[key], parsed[key]).map((rest) => `${key}.${rest}`) : [key],
  );
}

function parseSettings(written: JsonObject, file: string, env: Environment): Settings {
  const result = settingsSchema.safeParse(expandVariables(written, env));
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `"${issue.path.join('.')}": ${issue.message}`);
  throw new UsageError(`${file}: ${someOf(faults, { separator: '; ' })}. Correct the value and try again.`);
}

export interface SettingsFile {
  settings: Settings;
  /** Keys that this version does not know. They are kept, and ignored. */
  unknown: string[];
}

export function readSettings(file: string, env: Environment): SettingsFile {
  const written = readJsonFile(file);
  const settings = parseSettings(written, file, env);
  return { settings, unknown: unknownKeys(written, settings).filter((key) => key !== '$schema') };
}

/** Splits a dotted key. A model's id may hold dots itself, as in `providers.local.models.qwen2.5.maxOutput`. */
export function splitKey(dotted: string): string[] {
  const [, provider, model, field] =
    /^providers\.([^.]+)\.models\.(.+?)(?:\.(tools|[a-z]+[A-Z]\w*))?$/.exec(dotted) ?? [];
  return provider && model ? ['providers', provider, 'models', model, ...(field ? [field] : [])] : dotted.split('.');
}

/** False when there was nothing to remove. */
export function saveSetting(file: string, key: string[], value: unknown, env: Environment): boolean {
  const dotted = key.join('.');
  if (key.some((name) => !name || name === '__proto__'))
    throw new UsageError(`"${dotted}" is not a setting. Write a dotted key, such as checks.when.`);
  const check = (result: JsonObject): void => {
    const unknown = unknownKeys(result, parseSettings(result, file, env)).find(
      (name) => `${dotted}.`.startsWith(`${name}.`) || name.startsWith(`${dotted}.`),
    );
    if (!unknown) return;
    const known = Object.keys(settingsSchema.shape).join(', ');
    throw new UsageError(`"${unknown}" is not a setting. The top-level settings are: ${known}.`);
  };
  return editJsonFile(file, { key, value, check });
}

function merge(base: unknown, over: unknown, additive: boolean): unknown {
  if (additive && Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over ?? base;
  const merged = Object.entries(over).map(([key, value]) => [
    key,
    merge(base[key], value, additive || ADDITIVE.has(key)),
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** Later layers win. */
export function mergeSettings([first = {}, ...rest]: Settings[]): Settings {
  if (rest.length === 0) return first;
  return settingsSchema.parse(rest.reduce<unknown>((base, over) => merge(base, over, false), first));
}
