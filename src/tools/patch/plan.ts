import { decodeText, encodeLike, encodeText } from '../../platform/fs/encoding.ts';
import { statExisting } from '../../platform/fs/file-errors.ts';
import { fingerprintOf } from '../../platform/fs/fingerprint.ts';
import { entryPath, statEntry } from '../../platform/fs/paths.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { ToolContext } from '../../protocol/tool.ts';
import { readForChange } from '../files/file-change.ts';
import { refusePlaceholder } from '../files/placeholder.ts';
import { patchText } from './match.ts';
import type { FilePatch } from './parse.ts';

/** One step of a patch, worked out but not yet taken. Paths are resolved. */
export type PatchStep =
  | { action: 'save'; file: string; before: Buffer | undefined; after: Buffer }
  | { action: 'move'; file: string; to: string }
  | { action: 'delete'; file: string; before: Buffer };

/** Works out every step against the files as the steps before it would leave them. Changes nothing. */
export function planPatch(patches: FilePatch[], { workspace, seen }: ToolContext): PatchStep[] {
  const planned = new Map<string, Buffer | undefined>();
  const deleted = new Map<string, string | undefined>();
  const exists = (file: string): boolean => Boolean(planned.has(file) ? planned.get(file) : statEntry(file));
  const contentOf = (file: string): Buffer => {
    const name = workspace.relative(file);
    const content = planned.has(file) ? planned.get(file) : readForChange(file, name, statExisting(workspace, file));
    if (!content) throw new CairnError(`${name} is removed earlier in this patch.`);
    return content;
  };
  const save = (file: string, before: Buffer | undefined, after: Buffer): PatchStep => {
    planned.set(file, after);
    return { action: 'save', file, before, after };
  };
  /** A link is not its target, and a patch has no way to say which is meant. */
  const notLink = (path: string): string => {
    const file = entryPath(workspace.resolve, path);
    if (statEntry(file)?.isSymbolicLink()) throw new CairnError(`${path} is a link. Use move or delete for it.`);
    return file;
  };

  function stepsFor(patch: FilePatch): PatchStep[] {
    const file = workspace.resolve(patch.path);
    if (patch.action === 'add') {
      if (patch.path.endsWith('/')) throw new CairnError(`${patch.path} names a folder. Name a file in it.`);
      if (!exists(file)) {
        // Deleting a file and adding it again is how a patch replaces one.
        refusePlaceholder(patch.path, deleted.get(file) ?? '', patch.content);
        return [save(file, undefined, encodeText(patch.content, 'utf-8'))];
      }
      const before = contentOf(file);
      if (seen.get(file) !== fingerprintOf(before))
        throw new CairnError(`${patch.path} already exists. Use "*** Update File:", or read it before replacing it.`);
      refusePlaceholder(patch.path, decodeText(before)?.text ?? '', patch.content);
      return [save(file, before, encodeLike(before, patch.content))];
    }
    const before = contentOf(file);
    if (patch.action === 'delete') {
      planned.set(notLink(patch.path), undefined);
      deleted.set(file, decodeText(before)?.text);
      return [{ action: 'delete', file, before }];
    }
    const steps = patch.chunks.length ? [save(file, before, patched(patch, before))] : [];
    if (!patch.moveTo || workspace.resolve(patch.moveTo) === file) return steps;
    const to = notLink(patch.moveTo);
    if (exists(to)) throw new CairnError(`${patch.moveTo} already exists. Delete it first, or choose another name.`);
    planned.set(to, contentOf(file)).set(notLink(patch.path), undefined);
    return [...steps, { action: 'move', file, to }];
  }

  try {
    return patches.flatMap(stepsFor);
  } catch (error) {
    throw new CairnError(`Nothing was changed. ${messageOf(error)}`, { cause: error });
  }
}

function patched({ path, chunks }: Extract<FilePatch, { action: 'update' }>, before: Buffer): Buffer {
  const decoded = decodeText(before);
  if (!decoded) throw new CairnError(`${path} is a binary file, which cannot be edited.`);
  let text: string;
  try {
    text = patchText(decoded.text, chunks, decoded.encoding === 'utf-8-strays');
  } catch (error) {
    throw new CairnError(`In ${path}, ${messageOf(error)}\nRead the file, and send the whole patch again.`);
  }
  refusePlaceholder(path, decoded.text, text);
  return encodeText(text, decoded.encoding);
}
