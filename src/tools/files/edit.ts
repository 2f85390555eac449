import * as z from 'zod';
import { type DecodedText, decodeText, encodeText, encodingNote } from '../../platform/fs/encoding.ts';
import { attempt, statExisting } from '../../platform/fs/file-errors.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import { showStrays } from '../../platform/fs/stray-bytes.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import { explainMiss } from './edit-miss.ts';
import { type Edit, type Miss, replaceText } from './edit-replace.ts';
import { applyChange, type FileChange, previewChange, readForChange } from './file-change.ts';
import { refusePlaceholder } from './placeholder.ts';
import { repairEdit } from './repairs.ts';
import { isNotebook } from './view.ts';

const MAX_EDITS = 1000;

/** Offered as a boolean. Gemini's models send how many matches they expect. */
const replaceAll = z
  .custom<boolean | number>((value) => typeof value === 'boolean' || Number.isInteger(value), 'expected true or false')
  .meta({ type: 'boolean' });

const input = z.object({
  path: z.string(),
  edits: z
    .array(z.object({ old_string: z.string(), new_string: z.string(), replace_all: replaceAll.optional() }))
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
  repair: repairEdit,
  locate: (args, workspace) => ({ ...args, path: realSpelling(workspace, args.path) }),
  subject: ({ path }, workspace) => workspace.relative(path),
  touches: ({ path }) => ({ writes: [path] }),
  preview: async (args, context) => previewChange(await planEdits(args, context)),
  run: async (args, context) => applyChange(await planEdits(args, context), context),
});

function planEdits({ path, edits }: z.infer<typeof input>, { workspace, canRead }: ToolContext): Promise<FileChange> {
  const name = workspace.relative(path);
  return attempt(`edit ${name}`, async () => {
    if (edits.length > MAX_EDITS) throw new CairnError(`One call takes at most ${MAX_EDITS} edits. Split them.`);
    const file = workspace.resolve(path);
    const before = readForChange(file, name, statExisting(workspace, file));
    const decoded = decodeText(before);
    if (!decoded) throw new CairnError(`${name} is a binary file, which cannot be edited.`);
    const editor = (isNotebook(name) && (await notebookEditor(decoded.text))) || textEditor(decoded);
    const remarks = new Set([editor.note]);
    let { text } = decoded;
    for (const [index, edit] of edits.entries()) {
      const outcome = editor.replace(text, edit);
      if ('miss' in outcome) {
        // A preview runs before the gate, so its error must not quote a file that could not be read freely.
        const quotable = workspace.contains(file) && canRead(file);
        const why = explainMiss(outcome, edit, quotable ? editor.shown(text) : undefined);
        const which = edits.length > 1 ? `Edit ${index + 1} of ${edits.length}: ` : '';
        throw new CairnError(`${name} was not changed. ${which}${why}`);
      }
      text = outcome.text;
      if (outcome.loose) remarks.add("old_string differed in whitespace; the file's indentation was kept.");
    }
    refusePlaceholder(name, editor.shown(decoded.text), editor.shown(text));
    const remark = [...remarks].filter(Boolean).join(' ');
    return { file, name, before, after: encodeText(text, decoded.encoding), remark };
  });
}

/** How edits apply to one kind of file. */
interface Editor {
  replace(text: string, edit: Edit): { text: string; loose: boolean } | Miss;
  /** The text as `read` gives it. */
  shown(text: string): string;
  note?: string;
}

function textEditor({ encoding }: DecodedText): Editor {
  const strays = encoding === 'utf-8-strays';
  return {
    replace: (text, edit) => replaceText(text, edit, strays),
    shown: (text) => (strays ? showStrays(text) : text),
    note: encodingNote(encoding),
  };
}

/** Undefined for a notebook that is broken, and so is mended as text. */
async function notebookEditor(original: string): Promise<Editor | undefined> {
  const { notebookText, parseNotebook } = await import('./documents/notebook.ts');
  const { replaceInNotebook } = await import('./documents/notebook-edit.ts');
  const first = parseNotebook(original);
  if (!first) return undefined;
  return {
    replace: (json, edit) => replaceInNotebook(json, parseNotebook(json) ?? first, edit),
    shown: (json) => notebookText(parseNotebook(json) ?? first),
    note: 'No cell was run, so the outputs are as they were.',
  };
}
