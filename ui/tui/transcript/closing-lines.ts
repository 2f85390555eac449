import type { CheckResult } from '../../../src/index.ts';
import { pathOf, renderChange, renderCounts } from '../../text/diff.ts';
import { formatDuration, plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { widthOf } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import type { BlockOf, Look } from './blocks.ts';
import { foldHead, foldOutput, inset } from './fold.ts';

const FOLDED_FILES = 8;
const FOLDED_OUTPUT = 6;

function verdict({ name, status }: CheckResult, theme: Theme): string {
  const label = sanitizeLine(name);
  if (status === 'passed') return `${theme.success('✓')} ${theme.muted(label)}`;
  if (status === 'failed') return theme.error(`✗ ${label}`);
  return status === 'missing' ? theme.muted(`– ${label} (missing)`) : theme.warning(`⊘ ${label} (refused)`);
}

function summary(block: BlockOf<'closing'>, changed: string, theme: Theme): string {
  return [
    theme.warning(block.interrupted ? '⊘ Interrupted' : ''),
    block.checks.map((check) => verdict(check, theme)).join('  '),
    changed.trimEnd(),
    theme.muted(block.ms === undefined ? '' : formatDuration(block.ms)),
    theme.muted(block.undoable ? '/undo' : ''),
  ]
    .filter(Boolean)
    .join(theme.faint(' · '));
}

function failure({ status, name, command, output }: CheckResult, look: Look): string[] {
  if (status !== 'failed' || !output) return [];
  return [
    ...wrap(`${look.theme.faint('$')} ${sanitizeLine(command ?? name)}`, look.width),
    ...inset(2, look, (inner) => foldOutput(output, FOLDED_OUTPUT, inner)),
  ];
}

/** How a turn ended. A single file is named on the line itself when it fits; more are listed below. */
export function closingLines(block: BlockOf<'closing'>, look: Look): string[] {
  const { theme, width } = look;
  const files = block.files.map((file) => `${theme.muted(pathOf(file))} ${renderChange(file, theme)}`);
  const named = summary(block, files[0] ?? '', theme);
  const listed = files.length > 1 || (files.length === 1 && widthOf(named) > width);
  const counted = `${theme.muted(plural(files.length, 'file'))} ${renderCounts(block.files, theme)}`;
  const git = block.git ? theme.faint(`git · ${sanitizeLine(block.git)}`) : '';
  return [
    ...wrap(listed ? summary(block, counted, theme) : named, width),
    ...inset(2, look, (inner) => [
      ...foldHead(listed ? files.flatMap((file) => wrap(file, inner.width)) : [], FOLDED_FILES, inner),
      ...(git ? wrap(git, inner.width) : []),
      ...block.checks.flatMap((check) => failure(check, inner)),
    ]),
  ];
}
