import path from 'node:path';
import { valueAt } from '../../../config/json-file.ts';
import { isObject, type JsonObject } from '../../../protocol/json.ts';
import { loadClaudeHooks } from '../../hooks/index.ts';
import type { Place } from '../places.ts';
import { addAllowRules, rulesIn } from './allow-rules.ts';
import { type Found, isEmpty, otherKeys, type SettingsDraft, skipped } from './draft.ts';

/** Those that change what an agent may do, with Cairn's way of doing the same. */
const NOT_APPLIED = {
  env: 'Set these variables before starting Cairn.',
  sandbox: 'Use the sandbox setting.',
  enabledPlugins: 'Cairn loads no plugins. Link their skills into .cairn/skills.',
  disabledMcpjsonServers: 'Mark those servers "disabled", or deny their tools.',
  'permissions.defaultMode': 'Use the mode setting.',
  'permissions.additionalDirectories': 'Use --add-dir.',
};

const DEALT_WITH = ['permissions', 'hooks', 'disableAllHooks', ...Object.keys(NOT_APPLIED)];

async function addHooks(settings: JsonObject, draft: SettingsDraft): Promise<Found[]> {
  return (await loadClaudeHooks()).translateClaudeHooks(settings.hooks).map((translated): Found => {
    const what = translated.label;
    if ('problem' in translated) return skipped('hook', what, translated.problem);
    if (settings.disableAllHooks === true) return skipped('hook', what, 'The file has disableAllHooks.');
    const { moment, hook } = translated;
    const isSame = (other: unknown): boolean =>
      isObject(other) && other.command === hook.command && other.match === hook.match;
    if (draft.list('hooks', moment).some(isSame)) return { kind: 'hook', what, status: 'already there' };
    draft.append(['hooks', moment], hook);
    return { kind: 'hook', what, status: 'waiting' };
  });
}

export function askRulesOf(settings: JsonObject): string[] {
  return rulesIn(valueAt(settings, ['permissions', 'ask']));
}

/** One `settings.json` of Claude Code's. `ask` holds the ask rules of them all. */
export async function addClaudeSettings(
  settings: JsonObject,
  { file, scope }: Place,
  ask: string[],
  draft: SettingsDraft,
): Promise<Found[]> {
  const allow = rulesIn(valueAt(settings, ['permissions', 'allow']));
  const denies = rulesIn(valueAt(settings, ['permissions', 'deny'])).length > 0;
  return [
    ...(denies ? [{ kind: 'rule', what: 'deny rules', status: 'in use' } as const] : []),
    ...addAllowRules({ allow, ask, userFolder: scope === 'user' ? path.dirname(file) : undefined }, draft),
    ...askRulesOf(settings).map((rule) =>
      skipped('rule', rule, 'Cairn has no ask rules: auto mode will not ask. Use a deny rule.'),
    ),
    ...(await addHooks(settings, draft)),
    ...Object.entries(NOT_APPLIED)
      .filter(([key]) => !isEmpty(valueAt(settings, key.split('.'))))
      .map(([key, advice]) => skipped('other', key, advice)),
    ...otherKeys(settings, DEALT_WITH, 'Cairn takes only rules and hooks from this file.'),
  ];
}
