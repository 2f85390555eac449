import { useEffect, useRef } from 'react';
import type { ChangedFile, ReviewFile } from '../../../src/index.ts';
import { renderCounts } from '../../text/diff.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, sliceColumns, widthOf } from '../../text/width.ts';
import { useScreen } from '../hooks/screen.ts';
import { keepInView } from '../hooks/scroll.ts';
import type { ReviewModel, ReviewState } from './review-model.ts';

/** The end of a path says the most, so its start gives way. */
function pathLabel(path: string, width: number, theme: Theme): string {
  const clean = sanitizeLine(path);
  const cut = widthOf(clean) > width ? `…${sliceColumns(clean, widthOf(clean) - width + 1)}` : clean;
  const name = cut.lastIndexOf('/', cut.length - 2) + 1;
  return theme.muted(cut.slice(0, name)) + cut.slice(name);
}

function detailsOf({ status }: ChangedFile, file: ReviewFile | undefined, remarks: number, theme: Theme): string {
  const counts = file ? renderCounts([file], theme) : '';
  const word = status === 'deleted' ? 'deleted' : status === 'moved' ? 'moved' : '';
  return [remarks > 0 && theme.accent(`◆${remarks}`), theme.muted(word), counts].filter(Boolean).join(' ');
}

/** The changed files around the open one, and which is first. `✓` has been seen, and `●` has changed since it was. */
export function useFileList(
  model: ReviewModel,
  state: ReviewState,
  width: number,
  height: number,
): { top: number; lines: string[] } {
  const { theme } = useScreen();
  const { changes, read, remarks, file: open } = state;
  const files = changes?.files ?? [];
  const first = useRef(0);
  const top = keepInView(first.current, open, files.length, height);
  first.current = top;
  useEffect(() => {
    if (width > 0) model.compare(top, top + height);
  }, [model, changes, top, width, height]);

  if (width === 0) return { top, lines: [] };
  const lines = files.slice(top, top + height).map((changed, offset) => {
    const found = read.get(changed.path);
    const file = typeof found === 'string' ? undefined : found;
    const selected = top + offset === open;
    const tick = file?.seen ? theme.success('✓') : file?.hunks.some(({ fresh }) => fresh) ? theme.accent('●') : ' ';
    const details = detailsOf(changed, file, remarks.filter(({ path }) => path === changed.path).length, theme);
    const room = width - 4 - widthOf(details);
    const row = `${selected ? theme.accent('›') : ' '}${tick} ${pad(pathLabel(changed.path, room, theme), room)} ${details}`;
    return !selected ? row : theme.depth > 4 ? theme.selected(row) : theme.bold(row);
  });
  return { top, lines };
}
