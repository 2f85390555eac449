import type { Environment } from '../protocol/environment.ts';
import { isObject } from '../protocol/json.ts';

/** One that is never closed matches too, so that the text after it is scanned only once. */
const VARIABLE = /\$\{(\w+)(?::-([^}]*))?(?:\}|$)/g;

/**
 * Expands `${VAR}` and `${VAR:-default}` in every string. An unset variable is empty. A hook of Claude Code's is
 * left to its shell, which has variables of its own.
 */
export function expandVariables(value: unknown, env: Environment): unknown {
  if (typeof value === 'string')
    return value.replace(VARIABLE, (whole, name: string, fallback = '') =>
      whole.endsWith('}') ? env[name] || fallback : whole,
    );
  if (Array.isArray(value)) return value.map((item) => expandVariables(item, env));
  if (!isObject(value) || value.format === 'claude') return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expandVariables(item, env)]));
}
