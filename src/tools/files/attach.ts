import { attempt, statExisting } from '../../platform/fs/file-errors.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { ImagePart, TextPart } from '../../protocol/messages.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { listFolder } from './listing.ts';
import { closingLines, viewFile } from './view.ts';

const FIRST_PAGE = { offset: 1, limit: 2000, maxBytes: 48_000 };
const FOLDER_DEPTH = 2;
const MAX_LISTING_MS = 10_000;

/** What `@path` adds to a message. Throws a `CairnError` for a path that is missing, binary or unreadable. */
export function attach(
  workspace: Workspace,
  path: string,
  lines?: { from: number; to: number },
): Promise<Array<TextPart | ImagePart>> {
  const name = workspace.relative(path);
  const wrap = (tag: string, body: string): TextPart => ({
    type: 'text',
    text: `<${tag} path=${JSON.stringify(name)}>\n${body}\n</${tag}>`,
  });
  return attempt(`attach ${name}`, async () => {
    const file = workspace.resolve(path);
    if (statExisting(workspace, file).isDirectory()) {
      return [wrap('folder', await listFolder(file, name, FOLDER_DEPTH, AbortSignal.timeout(MAX_LISTING_MS)))];
    }
    const page = lines
      ? { ...FIRST_PAGE, offset: lines.from, limit: Math.min(FIRST_PAGE.limit, lines.to - lines.from + 1) }
      : FIRST_PAGE;
    const view = await viewFile(workspace, path, page);
    if ('images' in view) return [...(view.note ? [wrap('image', view.note)] : []), ...view.images];
    if (lines && view.page.lines.length === 0) throw new CairnError(`It has no line ${lines.from}.`);
    return [wrap('file', [...view.page.lines, ...closingLines(view, page.offset)].join('\n'))];
  });
}
