import * as z from 'zod';
import { decodeText, encodingNote } from '../../platform/fs/encoding.ts';
import { diffFile } from '../../platform/fs/file-diff.ts';
import { fingerprintOf } from '../../platform/fs/fingerprint.ts';
import { realSpelling } from '../../platform/fs/look-alike.ts';
import type { FileDiff } from '../../protocol/display.ts';
import { type CallPart, defineTool, type SeenFiles } from '../../protocol/tool.ts';
import { someOf } from '../../protocol/wording.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { commitPatch } from './commit.ts';
import description from './description.md';
import { type FilePatch, parsePatch, respellPaths, sideOf } from './parse.ts';
import { type PatchStep, planPatch } from './plan.ts';

const VERBS: Record<FileDiff['status'], string> = {
  added: 'Created',
  modified: 'Updated',
  deleted: 'Deleted',
  moved: 'Moved to',
};

export const applyPatchTool = defineTool({
  name: 'apply_patch',
  label: 'patch',
  kind: 'edit',
  approvalTitle: 'Apply this patch?',
  shows: 'files',
  audience: 'named',
  description: description.trim(),
  input: z.object({ input: z.string() }),
  repair: ({ patch, patchText, ...rest }) => ({ input: patch ?? patchText, ...rest }),
  locate: ({ input }, workspace) => ({ input: respellPaths(input, (path) => realSpelling(workspace, path)) }),
  subject: ({ input }, workspace) => someOf(parsePatch(input).map(({ path }) => workspace.relative(path))),
  standsFor: ({ input }) => parsePatch(input).flatMap(callsFor),
  touches: ({ input }) => ({
    writes: [
      ...new Set(
        parsePatch(input)
          .flatMap(callsFor)
          .flatMap(({ touches }) => touches.writes ?? []),
      ),
    ],
  }),
  preview: async ({ input }, context) => ({
    kind: 'diff',
    files: diffsOf(planPatch(parsePatch(input), context), context.workspace),
  }),
  async run({ input }, context) {
    const steps = planPatch(parsePatch(input), context);
    const files = diffsOf(steps, context.workspace);
    commitPatch(steps);
    for (const step of steps) remember(step, context.seen);
    const lines = files.map(({ status, path, added, removed }) => `${VERBS[status]} ${path} (+${added} -${removed}).`);
    lines.push(...encodingNotes(steps, context.workspace));
    return { text: lines.join('\n') || 'The files already have this content.', display: { kind: 'diff', files } };
  },
});

function callsFor(patch: FilePatch): CallPart[] {
  const { path } = patch;
  const call = (name: string, args: object, writes: string[] = [path]): CallPart[] => [
    { name, args, subject: writes.join(' → '), touches: { writes } },
  ];
  if (patch.action === 'add') return call('write', { path, content: patch.content });
  if (patch.action === 'delete') return call('delete', { path });
  const edits = patch.chunks.map((chunk) => ({
    old_string: sideOf(chunk, 'before').join('\n'),
    new_string: sideOf(chunk, 'after').join('\n'),
  }));
  return [
    ...(edits.length ? call('edit', { path, edits }) : []),
    ...(patch.moveTo ? call('move', { from: path, to: patch.moveTo }, [path, patch.moveTo]) : []),
  ];
}

function encodingNotes(steps: PatchStep[], workspace: Workspace): Set<string> {
  const notes = steps.flatMap((step) => {
    const note = step.action === 'save' && step.before && encodingNote(decodeText(step.before)?.encoding ?? 'utf-8');
    return note ? [`${workspace.relative(step.file)}: ${note}`] : [];
  });
  return new Set(notes);
}

/** What the steps come to, a file at a time. */
function diffsOf(steps: PatchStep[], workspace: Workspace): FileDiff[] {
  const changes = new Map<string, { before?: Buffer; after?: Buffer; from?: string }>();
  for (const step of steps) {
    const earlier = changes.get(step.file);
    if (step.action === 'move') {
      changes.delete(step.file);
      const replaced = changes.get(step.to);
      if (replaced) changes.set(`${step.to}/`, replaced);
      changes.set(step.to, { from: step.file, ...earlier });
    } else
      changes.set(step.file, {
        before: step.before,
        ...earlier,
        after: step.action === 'save' ? step.after : undefined,
      });
  }
  return [...changes].flatMap(([file, { before, after, from }]): FileDiff[] => {
    const diff = diffFile(workspace.relative(file), before ?? (after ? undefined : Buffer.alloc(0)), after);
    if (from) return [{ ...diff, status: 'moved', from: workspace.relative(from), note: undefined }];
    return before === after || (before && after?.equals(before)) ? [] : [diff];
  });
}

/** As with `edit`, the new content counts as seen only if the old was, or there was none. */
function remember(step: PatchStep, seen: SeenFiles): void {
  const known = seen.get(step.file);
  if (step.action !== 'save') seen.delete(step.file);
  if (step.action === 'move' && known) seen.set(step.to, known);
  if (step.action === 'save' && (!step.before || known === fingerprintOf(step.before)))
    seen.set(step.file, fingerprintOf(step.after));
}
