import { type ReceiptItem, receiptItems } from '../../../src/index.ts';
import { pathOf, renderChange, renderCounts } from '../../text/diff.ts';
import { formatCost, formatDuration, plural } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { pad, widthOf } from '../../text/width.ts';
import { hang, wrap } from '../../text/wrap.ts';
import type { BlockOf, Look } from './blocks.ts';
import { foldHead, foldOutput, inset } from './fold.ts';

const FOLDED_FILES = 8;
const FOLDED_OUTPUT = 6;
const GAP = '   ';
const WORST_FIRST = ['error', 'warning', 'success'] as const;

function verdict({ mark, text, tone }: ReceiptItem, theme: Theme): string {
  const words = sanitizeLine(tone === 'success' ? text.replace(/ passed$/, '') : text);
  const said = theme[tone](`${mark} ${words}`);
  return tone === 'muted' ? said : theme.bold(said);
}

/** As many to a line as fit. One that has a reason takes a line of its own. */
function verdictLines(items: ReceiptItem[], { theme, width }: Look): string[] {
  const lines: string[] = [];
  let isOpen = false;
  for (const item of items) {
    const reason = item.reason ? theme.muted(`: ${sanitizeLine(item.reason)}`) : '';
    const text = verdict(item, theme) + reason;
    const joined = `${lines.at(-1)}${GAP}${text}`;
    if (isOpen && !reason && widthOf(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(...hang(wrap(text, width - 2), '', '  '));
    isOpen = !reason;
  }
  return lines;
}

function summary(block: BlockOf<'closing'>, changed: string, theme: Theme): string {
  return [
    theme.warning(block.interrupted ? '⊘ Interrupted' : ''),
    changed.trimEnd(),
    theme.muted(block.ms === undefined ? '' : formatDuration(block.ms)),
    theme.muted(block.cost ? formatCost(block.cost) : ''),
    theme.accent(block.undoable ? '/diff  /undo' : ''),
  ]
    .filter(Boolean)
    .join(theme.faint(' · '));
}

function failure({ command, output }: ReceiptItem, look: Look): string[] {
  if (!output) return [];
  return [
    ...(command ? wrap(`${look.theme.faint('$')} ${sanitizeLine(command)}`, look.width) : []),
    ...inset(2, look, (inner) => foldOutput(output, FOLDED_OUTPUT, inner)),
  ];
}

/** The files are named on the line itself when they fit, and else listed below. */
function changeLines(block: BlockOf<'closing'>, look: Look): string[] {
  const { theme, width } = look;
  const files = block.files.map((file) =>
    `${theme.link(pathOf(file), file.path)} ${renderChange(file, theme)}`.trimEnd(),
  );
  const named = summary(block, files.slice(0, FOLDED_FILES).join(theme.faint(' · ')), theme);
  const listed = files.length > FOLDED_FILES || (files.length > 0 && widthOf(named) > width);
  const counted = `${theme.muted(plural(files.length, 'file'))} ${renderCounts(block.files, theme)}`;
  const git = block.git ? theme.muted(`git · ${sanitizeLine(block.git)}`) : '';
  return [
    ...(named ? wrap(listed ? summary(block, counted, theme) : named, width) : []),
    ...inset(2, look, (inner) =>
      foldHead(listed ? files.flatMap((file) => wrap(file, inner.width)) : [], FOLDED_FILES, inner),
    ),
    ...(git ? wrap(git, width) : []),
  ];
}

/** A turn's receipt: whether the work holds, then what it changed. The bar has the colour of the worst news. */
export function closingLines(block: BlockOf<'closing'>, look: Look): string[] {
  const { checks, proof, editedTests = [] } = block;
  const all = receiptItems({ type: 'receipt', checks, proof, editedTests });
  if (all.length === 0 && block.files.length === 0) return changeLines(block, look);
  // A kind of check that the project lacks is worth a word only when there is nothing else to say.
  const items = all.some(({ tone }) => tone !== 'muted') ? all.filter(({ tone }) => tone !== 'muted') : all;
  const tone = WORST_FIRST.find((worst) => items.some((item) => item.tone === worst)) ?? 'border';
  const bar = `${look.theme[block.interrupted && tone !== 'error' ? 'warning' : tone]('┃')} `;
  const inner = { ...look, width: look.width - 2 };
  const lines = [
    ...verdictLines(items, inner),
    ...items.flatMap((item) => failure(item, inner)),
    ...changeLines(block, inner),
  ];
  const { painted, depth, receipt } = look.theme;
  return lines.map((line) => (painted && depth > 4 ? receipt(pad(bar + line, look.width)) : bar + line));
}
