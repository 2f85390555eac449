import * as z from 'zod';
import { decodeText, encodeText } from '../../platform/fs/encoding.ts';
import { attempt, statExisting } from '../../platform/fs/file-errors.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { explainMiss } from './edit-miss.ts';
import { replaceText } from './edit-replace.ts';
import { applyChange, type FileChange, previewChange, readForChange } from './file-change.ts';

const MAX_EDITS = 1000;

const input = z.object({
  path: z.string(),
  edits: z
    .array(z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.boolean().optional() }))
    .min(1),
});

export const editTool = defineTool({
  name: 'edit',
  kind: 'edit',
  approvalTitle: 'Edit this file?',
  shows: 'files',
  description:
    'Replace text in a file. Each old_string must match exactly once unless replace_all; leave out line numbers. Edits apply in order, all or none.',
  input,
  repair(raw) {
    const { edits, ...flat } = raw;
    if (edits == null) return 'old_string' in flat ? { path: raw.path, edits: [flat] } : raw;
    return typeof edits === 'object' && !Array.isArray(edits) ? { ...raw, edits: [edits] } : raw;
  },
  subject: ({ path }, workspace) => workspace.relative(path),
  touches: ({ path }) => ({ writes: [path] }),
  preview: async (args, context) => previewChange(await planEdits(args, context)),
  run: async (args, context) => applyChange(await planEdits(args, context), context),
});

function planEdits({ path, edits }: z.infer<typeof input>, { workspace, canRead }: ToolContext): Promise<FileChange> {
  const name = workspace.relative(path);
  return attempt(`edit ${name}`, () => {
    if (edits.length > MAX_EDITS) throw new CairnError(`One call takes at most ${MAX_EDITS} edits. Split them.`);
    const file = workspace.resolve(path);
    const before = readForChange(file, name, statExisting(workspace, file));
    const decoded = decodeText(before);
    if (!decoded) throw new CairnError(`${name} is a binary file, which cannot be edited.`);
    let { text } = decoded;
    let remark: string | undefined;
    for (const [index, edit] of edits.entries()) {
      const outcome = replaceText(text, edit);
      if ('miss' in outcome) {
        // A preview runs before the gate, so its error must not quote a file that could not be read freely.
        const why = explainMiss(outcome, edit, workspace.contains(file) && canRead(file) ? text : undefined);
        const which = edits.length > 1 ? `Edit ${index + 1} of ${edits.length}: ` : '';
        throw new CairnError(`${name} was not changed. ${which}${why}`);
      }
      text = outcome.text;
      if (outcome.loose) remark = "old_string differed in whitespace; the file's indentation was kept.";
    }
    return { file, name, before, after: encodeText(text, decoded.encoding), remark };
  });
}
