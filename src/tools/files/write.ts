import * as z from 'zod';
import { encodeLike, encodeText } from '../../platform/fs/encoding.ts';
import { attempt } from '../../platform/fs/file-errors.ts';
import { fingerprintOf } from '../../platform/fs/fingerprint.ts';
import { statEntry } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { applyChange, type FileChange, previewChange, readForChange } from './file-change.ts';

const input = z.object({ path: z.string(), content: z.string() });

export const writeTool = defineTool({
  name: 'write',
  kind: 'edit',
  approvalTitle: 'Write this file?',
  shows: 'files',
  description: 'Create a file and its folders, or replace all of a file that you have read. Prefer edit for changes.',
  input,
  subject: ({ path }, workspace) => workspace.relative(path),
  touches: ({ path }) => ({ writes: [path] }),
  preview: async (args, context) => previewChange(await planWrite(args, context)),
  run: async (args, context) => applyChange(await planWrite(args, context), context),
});

function planWrite({ path, content }: z.infer<typeof input>, { workspace, seen }: ToolContext): Promise<FileChange> {
  const name = workspace.relative(path);
  return attempt(`write ${name}`, () => {
    if (path.endsWith('/')) throw new CairnError(`${path} names a folder. Name a file in it.`);
    const file = workspace.resolve(path);
    const stats = statEntry(file);
    if (!stats) return { file, name, before: undefined, after: encodeText(content, 'utf-8') };
    const before = readForChange(file, name, stats);
    if (!seen.get(file)) throw new CairnError(`${name} already exists. Read it before replacing it, or use edit.`);
    if (seen.get(file) !== fingerprintOf(before)) {
      throw new CairnError(`${name} has changed since you read it. Read it again before replacing it.`);
    }
    return { file, name, before, after: encodeLike(before, content) };
  });
}
