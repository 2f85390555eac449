import * as z from 'zod';
import { decodeText, encodeLike, encodeText, encodingNote } from '../../platform/fs/encoding.ts';
import { attempt } from '../../platform/fs/file-errors.ts';
import { fingerprintOf } from '../../platform/fs/fingerprint.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { statEntry } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { applyChange, type FileChange, previewChange, readForChange } from './file-change.ts';
import { refusePlaceholder } from './placeholder.ts';
import { repairWrite } from './repairs.ts';
import { isNotebook } from './view.ts';

const input = z.object({ path: z.string(), content: z.string() });

export const writeTool = defineTool({
  name: 'write',
  kind: 'edit',
  approvalTitle: 'Write this file?',
  shows: 'files',
  description: 'Create a file and its folders, or replace all of a file that you have read. Prefer edit for changes.',
  input,
  repair: repairWrite,
  locate: (args, workspace) => ({ ...args, path: realSpelling(workspace, args.path) }),
  subject: ({ path }, workspace) => workspace.relative(path),
  touches: ({ path }) => ({ writes: [path] }),
  preview: async (args, context) => previewChange(await planWrite(args, context)),
  run: async (args, context) => applyChange(await planWrite(args, context), context),
});

function planWrite({ path, content }: z.infer<typeof input>, { workspace, seen }: ToolContext): Promise<FileChange> {
  const name = workspace.relative(path);
  return attempt(`write ${name}`, async () => {
    if (path.endsWith('/')) throw new CairnError(`${path} names a folder. Name a file in it.`);
    const file = workspace.resolve(path);
    const stats = statEntry(file);
    if (!stats) return { file, name, before: undefined, after: encodeText(content, 'utf-8') };
    const before = readForChange(file, name, stats);
    if (!seen.get(file)) throw new CairnError(`${name} already exists. Read it before replacing it, or use edit.`);
    if (seen.get(file) !== fingerprintOf(before)) {
      throw new CairnError(`${name} has changed since you read it. Read it again before replacing it.`);
    }
    const { text = '', encoding = 'utf-8' } = decodeText(before) ?? {};
    if (isNotebook(name)) await requireNotebook(name, text, content);
    refusePlaceholder(name, text, content);
    return { file, name, before, after: encodeLike(before, content), remark: encodingNote(encoding) };
  });
}

/** `read` shows a notebook as cells, which a model may take for the file's own text. */
async function requireNotebook(name: string, before: string, after: string): Promise<void> {
  const { parseNotebook } = await import('./documents/notebook.ts');
  if (parseNotebook(before) && !parseNotebook(after))
    throw new CairnError(
      `${name} was not changed: that is not a notebook's JSON. Send the JSON, or use edit on its cells.`,
    );
}
