import path from 'node:path';
import { userPaths } from '../../config/paths.ts';
import { checkRule } from '../../permissions/rules.ts';
import type { Environment } from '../../protocol/environment.ts';
import { isObject } from '../../protocol/json.ts';
import { findProject } from '../project/location.ts';
import { saveSetting, splitKey } from '../project/settings-file.ts';

export interface SettingPlace {
  /** The user's settings unless given. A project's are those of `cwd`. */
  scope?: 'user' | 'project';
  cwd?: string;
  env?: Environment;
}

export interface SettingEdit {
  file: string;
  /** False when there was nothing to remove. */
  changed: boolean;
}

function rulesIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isObject(value) ? Object.values(value).flatMap(rulesIn) : [];
}

export function editSetting(
  dotted: string,
  value: unknown,
  { scope, cwd = '.', env = process.env }: SettingPlace,
): SettingEdit {
  const key = splitKey(dotted);
  // A rule that does not parse would stop every later start.
  if (key[0] === 'permissions') for (const rule of rulesIn(value)) checkRule(String(rule));
  const paths = userPaths(env);
  const file =
    scope === 'project' ? path.join(findProject(cwd, paths.config).root, '.cairn/config.json') : paths.settingsFile;
  return { file, changed: saveSetting(file, key, value, env) };
}
