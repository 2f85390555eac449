import type { FileDiff } from '../../../src/index.ts';
import { pathOf, renderChange, renderDiff, renderHunks } from '../../text/diff.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, widthOf } from '../../text/width.ts';
import { hang, wrap } from '../../text/wrap.ts';

const VERBS: Record<FileDiff['status'], string> = {
  deleted: 'delete',
  added: 'create',
  moved: 'move',
  modified: 'change',
};
const ORDER = Object.keys(VERBS);
/** The verb, its mark and the gap after it. */
const VERB_WIDTH = 10;
const EXACT = { reveal: true };

export interface FileChanges {
  files: readonly FileDiff[];
  /** The paths that can be left out. The first nine have a digit, when there are several. */
  setApart: readonly string[];
  leftOut: readonly string[];
}

/** The key that leaves one of the files that are set apart out, or takes it in again. */
export function digitOf(path: string, setApart: readonly string[]): string {
  const number = setApart.slice(0, 9).indexOf(path) + 1;
  return setApart.length > 1 && number > 0 ? String(number) : '';
}

/** What a yes would do to each file, those set apart first and then the deletions. */
export function renderFileList({ files, setApart, leftOut }: FileChanges, width: number, theme: Theme): string[] {
  const widest = files.reduce((most, file) => Math.max(most, widthOf(pathOf(file, EXACT))), 0);
  const row = (file: FileDiff): string[] => {
    const left = leftOut.includes(file.path);
    const deletes = file.status === 'deleted' && !left;
    const verb = deletes ? theme.error(theme.bold('✗ delete')) : theme.muted(`  ${left ? 'keep' : VERBS[file.status]}`);
    const name = pad(pathOf(file, EXACT), Math.min(widest, width >> 1));
    const change = left ? theme.muted('left as it is') : renderChange({ ...file, status: 'modified' }, theme);
    const digit = digitOf(file.path, setApart);
    const toggle = digit && theme.muted(`  (${digit} ${left ? 'includes it' : 'leaves it out'})`);
    return hang(wrap(`${name}  ${change}${toggle}`.trimEnd(), width - VERB_WIDTH), pad(verb, VERB_WIDTH));
  };
  const order = new Map(setApart.map((path, at) => [path, at]));
  const place = ({ path }: FileDiff): number => order.get(path) ?? -1;
  const apart = files.filter((file) => place(file) >= 0).sort((a, b) => place(a) - place(b));
  const rest = files
    .filter((file) => place(file) < 0)
    .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  if (apart.length === 0) return rest.flatMap(row);
  return [
    ...wrap(theme.warning('Changed while a command ran, perhaps by you'), width),
    ...apart.flatMap(row),
    ...(rest.length > 0 ? [theme.muted('Changed by Cairn'), ...rest.flatMap(row)] : []),
  ];
}

/** The lines that go under the list. A single file is not named twice. */
export function renderFileDiffs(files: FileDiff[], width: number, theme: Theme): string[] {
  const [only, second] = files;
  if (only && !second) return renderHunks(only, width, theme, EXACT);
  const lines = renderDiff(
    files.filter(({ hunks }) => hunks.length > 0),
    width,
    theme,
    EXACT,
  );
  return lines.length > 0 ? ['', ...lines] : [];
}
