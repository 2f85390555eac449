import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Mode } from '../protocol/modes.ts';
import { scanFolder } from './folder-scan.ts';
import { denied, type Objection, refusedInPlan } from './objection.ts';
import { escapePattern, resolvedPath } from './path-pattern.ts';
import { isProtectedName, type Policy } from './policy.ts';

export interface Call {
  tool: string;
  mode: Mode;
  /** An allow rule names the tool itself. */
  toolAllowed: boolean;
}

export function judgeRead(path: string, shows: 'contents' | 'names', policy: Policy): Objection | undefined {
  const { workspace } = policy;
  if (shows === 'contents' && policy.credentials.includes(resolvedPath(workspace, path)))
    return { verdict: 'refuse', reason: `${workspace.relative(path)} holds Cairn's keys or tokens.` };
  const rule = shows === 'contents' && policy.denial('read', path);
  if (rule) return denied(rule, `reading ${workspace.relative(path)}`);
  if (workspace.contains(path) || policy.allows('read', path)) return undefined;
  const resolved = workspace.resolve(path);
  return {
    verdict: 'ask',
    title: 'Read outside the workspace?',
    reason: `${resolved} is outside the workspace.`,
    rules: resolved === '/' ? [] : [`read(${escapePattern(resolved)})`],
  };
}

export async function judgeWrite(path: string, call: Call, policy: Policy): Promise<Objection | undefined> {
  const { workspace } = policy;
  const resolved = workspace.resolve(path);
  const shown = workspace.relative(path);
  const title = 'Change this file?';
  const ask = (reason: string, rules: string[] = []): Objection => ({ verdict: 'ask', title, reason, rules });

  // A hidden file is also kept from changes: a diff would show it, and a move would take it out from under its rule.
  const rule = policy.denial('edit', path) ?? (existsSync(resolved) ? policy.denial('read', path) : undefined);
  if (rule) return denied(rule, `changing ${shown}`);
  if (call.mode === 'plan') return refusedInPlan(`This would change ${shown}.`);

  const { entries, complete } = await scanFolder(resolved);
  for (const entry of entries) {
    const inner = policy.denialAsNamed('edit', entry.path) ?? policy.denialAsNamed('read', entry.path);
    if (inner) return denied(inner, `changing ${workspace.relative(entry.path)}, which is in ${shown}`);
  }
  const guarded = policy.protection(path) ?? entries.map((entry) => basename(entry.path)).find(isProtectedName);
  if (guarded) return ask(`This changes ${guarded}, which can make programs run on your machine.`);
  if (!complete) return ask(`${shown} holds too many files to check against your rules.`);

  if (policy.allows('edit', path)) return undefined;
  if (!workspace.contains(path)) return ask(`${resolved} is outside the workspace.`);
  if (call.mode !== 'manual' || call.toolAllowed) return undefined;
  return ask('Manual mode asks before a file is changed.', [editRule(workspace.relative(resolved))]);
}

/** The file's folder; for a file at the top, where that would be the whole project, only the file. */
function editRule(path: string): string {
  const folder = dirname(path);
  if (folder === '.') return `edit(./${escapePattern(path)})`;
  return `edit(${escapePattern(folder).replace(/^[~\s]/, './$&')}/**)`;
}
