import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { diffFile } from '../../platform/fs/file-diff.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { leavesOf, type SurveyOptions, stampOf, survey } from './survey.ts';
import { isSame, readVersion, type Version } from './version.ts';
import type { Worktree } from './worktree.ts';

const stampsSchema = z.array(z.tuple([z.string(), z.string(), z.boolean()]));
/** Ignored, and yet written by people. */
const SETTINGS_FILE = /(^|\/)\.env(\.|$)[^/]*$/;

/** How a worktree differs from its start. Paths are relative to its top. */
export interface Changes {
  /** What `/apply` brings. */
  files: string[];
  /** Ignored files that have changed. */
  ignored: string[];
  /** Dependencies and build output that have changed. */
  folders: string[];
  /** Every ignored folder, changed or not. */
  ignoredFolders: string[];
}

export const startingVersion = (worktree: Worktree, name: string): Version =>
  readVersion(worktree.state(worktree.record.stage === 'shelved' ? 'shelved-base' : 'base'), name);

/** The folder that holds a worktree's files as they are now. */
export const filesOf = (worktree: Worktree): string =>
  worktree.record.stage === 'shelved' ? worktree.state('shelved') : worktree.top;

/** A link that names a place in the worktree comes to name that place in the origin. */
export function presentVersion(worktree: Worktree, name: string): Version {
  const version = readVersion(filesOf(worktree), name);
  const target = version?.kind === 'link' ? String(version.bytes) : '';
  if (!version || !target.startsWith(`${worktree.top}/`)) return version;
  return { ...version, bytes: Buffer.from(worktree.record.origin + target.slice(worktree.top.length)) };
}

export async function changesOf(worktree: Worktree, options: SurveyOptions): Promise<Changes> {
  worktree.reload();
  const { stage, shelved = [], readyAt = 0 } = worktree.record;
  if (stage !== 'ready' || worktree.broken)
    return { files: stage === 'shelved' ? shelved : [], ignored: [], folders: [], ignoredFolders: [] };
  const now = await survey(worktree.top, options);
  const stamps = stampsSchema.parse(JSON.parse(fs.readFileSync(worktree.state('stamps.json'), 'utf8')));
  const start = new Map(stamps.map(([name, stamp, own]) => [name, { stamp, own }]));
  const changes: Changes = { files: [], ignored: [], folders: [], ignoredFolders: [...now.folders.keys()] };
  for (const name of new Set([...start.keys(), ...now.own.keys(), ...now.ignored.keys()])) {
    const [leaf, was] = [now.own.get(name) ?? now.ignored.get(name), start.get(name)];
    if (leaf && stampOf(leaf) === was?.stamp) continue;
    if (isSame(startingVersion(worktree, name), readVersion(worktree.top, name))) continue;
    changes[was?.own || now.own.has(name) || SETTINGS_FILE.test(name) ? 'files' : 'ignored'].push(name);
  }
  for (const [name, folder] of now.folders)
    if ([...leavesOf(folder)].some(([, { written }]) => written > readyAt)) changes.folders.push(`${name}/`);
  changes.files.sort();
  return changes;
}

/** A change as people read it, named from the working folder. A file that may not be read is only listed. */
export function diffOf(
  worktree: Worktree,
  name: string,
  before: Version,
  after: Version,
  canRead: (path: string) => boolean,
): FileDiff {
  const file = path.join(worktree.record.origin, name);
  const diff = diffFile(path.relative(worktree.originRoot, file), before?.bytes, after?.bytes);
  if (!canRead(file)) return { ...diff, hunks: [], note: 'hidden by a deny rule' };
  const mode =
    before &&
    after &&
    before.executable !== after.executable &&
    (after.executable ? 'now executable' : 'no longer executable');
  return { ...diff, note: diff.note ?? (mode || ((after ?? before)?.kind === 'link' ? 'link' : undefined)) };
}
