import fs from 'node:fs';
import { formatSize } from '../../platform/fs/encoding.ts';
import { diffFile } from '../../platform/fs/file-diff.ts';
import { attempt, requireRegular } from '../../platform/fs/file-errors.ts';
import { fingerprintOf, MAX_FILE_BYTES } from '../../platform/fs/fingerprint.ts';
import { saveFile } from '../../platform/fs/save.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { ToolContext, ToolResult } from '../../protocol/tool.ts';

/** New content for one file, worked out but not yet written. */
export interface FileChange {
  /** Resolved. */
  file: string;
  /** As people see it. */
  name: string;
  before: Buffer | undefined;
  after: Buffer;
  /** What the model should know about how the change was made. */
  remark?: string;
}

/** The present bytes of a file that is about to change. */
export function readForChange(file: string, name: string, stats: fs.Stats): Buffer {
  requireRegular(stats, name);
  if (stats.size > MAX_FILE_BYTES) {
    const sizes = `${formatSize(stats.size)}, and the limit is ${formatSize(MAX_FILE_BYTES)}`;
    throw new CairnError(`${name} is ${sizes}. Change it with a command.`);
  }
  // The mode is checked here because the system would let root write regardless.
  if ((stats.mode & 0o222) === 0) throw new CairnError(`${name} is read-only. Ask the user before changing its mode.`);
  return fs.readFileSync(file);
}

export function previewChange({ name, before, after }: FileChange): Display {
  return { kind: 'diff', files: [diffFile(name, before, after)] };
}

/** Writes the change. The new content counts as seen only if the old was, or there was none. */
export async function applyChange(change: FileChange, { seen }: ToolContext): Promise<ToolResult> {
  const { file, name, before, after, remark } = change;
  if (before?.equals(after)) return { text: `${name} already has this content.` };
  await attempt(`write ${name}`, () => saveFile(file, before, after));
  if (!before || seen.get(file) === fingerprintOf(before)) seen.set(file, fingerprintOf(after));
  const diff = diffFile(name, before, after);
  const summary = `${before ? 'Updated' : 'Created'} ${name} (+${diff.added} -${diff.removed}).`;
  return { text: remark ? `${summary} ${remark}` : summary, display: { kind: 'diff', files: [diff] } };
}
