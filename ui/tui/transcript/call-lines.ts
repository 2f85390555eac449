import type { Display, FileDiff, Todo, ToolKind, ToolResultEvent } from '../../../src/index.ts';
import { pathOf, renderChange, renderCounts, renderDiff, renderHunks } from '../../text/diff.ts';
import { renderDisplay } from '../../text/display.ts';
import { formatDuration, plural } from '../../text/format.ts';
import { renderMarkdown } from '../../text/markdown.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { wrap, wrapVerbatim } from '../../text/wrap.ts';
import type { Call, Look } from './blocks.ts';
import { foldHead, foldHint, foldOutput, inset } from './fold.ts';
import { BODY_MARGIN, headline, outputRemarks, timeRunning } from './headline.ts';

const FOLDED = { diff: 16, output: 4, failure: 8, text: 3, report: 6, steps: 3 };
/** Calls whose line says enough; their result shows only when expanded. */
const QUIET: ReadonlySet<ToolKind> = new Set(['read', 'search', 'fetch', 'move', 'delete']);
/** Calls that only wait for the user, so that their time says nothing. */
const UNTIMED: ReadonlySet<ToolKind> = new Set(['plan', 'question']);

/** Calls whose subject is one file. */
const ON_FILES = new Set(['read', 'edit', 'write']);
/** What the model was told of the user, as the user reads it. */
const TO_THE_USER: ReadonlyArray<[RegExp, string]> = [
  [/^(Refused\. )?The user said no, and wrote:/, 'You declined:'],
  [/^(Refused\. )?The user said no\b.*/, 'You declined'],
  [/^(?:Refused\. )?The user's (\w+ hook says:)/, 'Your $1'],
  [/^The user chose not to answer\..*/, 'You skipped this'],
  [/The user interrupted it\.\]/, 'You stopped it.]'],
];

function glyph({ phase, result }: Call, theme: Theme): string {
  if (phase === 'pending' || result?.held) return theme.faint('○');
  if (phase === 'running') return theme.accent('◐');
  if (!result || result.refused) return theme.warning('⊘');
  return result.ok ? theme.success('●') : theme.error('✗');
}

function progress(items: Todo[]): string {
  const done = items.filter(({ status }) => status === 'completed').length;
  const current = items.find(({ status }) => status === 'in_progress');
  return `${done} of ${items.length} done${current ? ` · ${current.text}` : ''}`;
}

/** The files that a command changed. */
function changedFiles({ result }: Call, { theme }: Look): string[] {
  const { files = [], count = 0 } = result?.changed ?? {};
  const named = files.map((file) =>
    `${theme.link(theme.muted(pathOf(file)), file.path)} ${renderCounts([file], theme)}`.trimEnd(),
  );
  return count > files.length ? [...named, theme.muted(plural(count - files.length, 'more file'))] : named;
}

/** What follows the subject: counts, time taken, a bad exit. */
function remarks(call: Call, look: Look): string[] {
  const { theme, expanded, expandKey } = look;
  if (call.result?.held) return [theme.muted('held until the model has read your reason')];
  if (call.phase === 'dropped') return [theme.muted('no result')];
  if (UNTIMED.has(call.kind)) return [];
  const steps = theme.muted(call.stepCount ? plural(call.stepCount, 'step') : '');
  if (call.phase === 'running') return [steps, timeRunning(call, look)];
  const { display, ms = 0 } = call.result ?? {};
  if (display?.kind === 'diff') {
    const [only, ...others] = display.files;
    return [only && others.length === 0 ? renderChange(only, theme) : renderCounts(display.files, theme)];
  }
  const changed =
    call.result?.changed?.count === 1 ? changedFiles(call, look).map((file) => theme.faint('→ ') + file) : [];
  if (display?.kind === 'output') return [...changed, ...outputRemarks(display.exitCode, ms, theme)];
  const key = steps && !expanded ? expandKey : '';
  return [steps, theme.faint(ms >= 1000 ? formatDuration(ms) : ''), theme.faint(key)];
}

function callHeadline(call: Call, subjects: string[], look: Look): string[] {
  const label = sanitizeLine(call.label).replace(/^mcp__(.+?)__/, '$1:');
  const subject = { subject: subjects.join(', '), paths: ON_FILES.has(call.name) ? subjects : undefined };
  const markdown = call.kind === 'question';
  return headline({ glyph: glyph(call, look.theme), label, ...subject, markdown, remarks: remarks(call, look) }, look);
}

/** The files cut down to their first lines, so that a huge diff costs no more than a small one. */
function firstChanges(files: FileDiff[], most: number): FileDiff[] {
  let left = most;
  return files.flatMap((file) => {
    if (left <= 0) return [];
    const hunks = file.hunks.flatMap((hunk) => {
      const lines = hunk.lines.slice(0, Math.max(0, left));
      left -= lines.length;
      return lines.length > 0 ? [{ ...hunk, lines }] : [];
    });
    return [{ ...file, hunks }];
  });
}

function lineCount(files: FileDiff[]): number {
  return files.flatMap((file) => file.hunks).reduce((sum, hunk) => sum + hunk.lines.length, 0);
}

function diffLines(files: FileDiff[], look: Look): string[] {
  const { width, theme, expanded } = look;
  const keep = files.every(({ status }) => status === 'deleted') ? FOLDED.text : FOLDED.diff;
  const shown = expanded || lineCount(files) <= keep + 4 ? files : firstChanges(files, keep);
  const rows =
    files.length === 1 ? shown.flatMap((file) => renderHunks(file, width, theme)) : renderDiff(shown, width, theme);
  const kept = expanded ? rows : rows.slice(0, 2 * FOLDED.diff);
  const hidden = lineCount(files) - lineCount(shown) + rows.length - kept.length;
  return hidden > 0 ? [...kept, foldHint(hidden, 'more', look)] : kept;
}

function displayLines(call: Call, display: Display, look: Look): string[] {
  if (display.kind === 'diff') return diffLines(display.files, look);
  if (display.kind === 'output')
    return foldOutput(display.text, display.exitCode ? FOLDED.failure : FOLDED.output, look);
  if (display.kind === 'todos' && !look.expanded) return [];
  const lines = renderDisplay(display, look.width, look.theme);
  return call.kind === 'plan' ? lines : foldHead(lines, FOLDED.diff, look);
}

function resultLines(call: Call, result: ToolResultEvent, look: Look): string[] {
  const { theme } = look;
  if (result.held) return [];
  const explained = result.ok || result.display?.kind === 'output';
  if (result.display && explained) return displayLines(call, result.display, look);
  if (result.ok && QUIET.has(call.kind) && !look.expanded) return [];
  const ours = result.refused || call.kind === 'question' || call.kind === 'delegate';
  const text = (ours ? TO_THE_USER : []).reduce(
    (said, [words, better]) => said.replace(words, better),
    sanitize(result.text).trimEnd(),
  );
  if (result.ok && call.kind === 'delegate') {
    const report = renderMarkdown(text, look.width, theme);
    return foldHead(look.expanded ? report : report.filter(Boolean), FOLDED.report, look);
  }
  const ink = result.ok ? theme.muted : result.refused ? theme.warning : theme.error;
  return text ? foldHead(wrapVerbatim(ink(text), look.width, theme, true), FOLDED.text, look) : [];
}

/** A sub-agent's latest steps while it works. Expanded, each has its diff or output, though not what it only read. */
function stepLines({ steps, stepCount, result }: Call, look: Look): string[] {
  const { theme, width, expanded } = look;
  const inner = { ...look, width: width - 2 };
  const lost = stepCount - steps.length;
  const lines = expanded
    ? [
        ...(lost > 0 ? [theme.faint(`… ${plural(lost, 'earlier step')}`)] : []),
        ...steps.flatMap((step) => oneCall(step, { ...inner, expanded: step.kind !== 'read' })),
      ]
    : (result ? [] : steps.slice(-FOLDED.steps)).flatMap((step) =>
        callHeadline(step, [step.subject], inner).slice(0, 1),
      );
  return lines.map((line) => truncate(`${theme.border('│')} ${line}`, width));
}

function body(call: Call, look: Look): string[] {
  const steps = stepLines(call, look);
  const files = changedFiles(call, look);
  const changed =
    files.length > 1 ? wrap(`${look.theme.faint('changed')} ${files.join(look.theme.faint(' · '))}`, look.width) : [];
  if (call.result) return [...steps, ...resultLines(call, call.result, look), ...changed];
  const retry = call.retry && call.phase === 'running' ? look.theme.warning(`! ${sanitizeLine(call.retry)}`) : '';
  return [
    ...steps,
    ...(retry ? wrap(retry, look.width) : []),
    ...foldOutput(call.output, FOLDED.output, look, call.linesLost),
  ];
}

function oneCall(call: Call, look: Look): string[] {
  const display = call.result?.display;
  const subject = display?.kind === 'todos' ? progress(display.items) : call.subject;
  const titled = call.kind === 'plan' && display !== undefined;
  return [
    ...callHeadline(call, titled ? [] : [subject], look),
    ...inset(BODY_MARGIN, look, (inner) => body(call, inner)),
  ];
}

/** Calls share a line unless they went wrong; the line is as far along as its slowest call. */
export function callLines(calls: Call[], look: Look): string[] {
  const sound = calls.filter(({ phase, result }) => phase !== 'dropped' && result?.ok !== false);
  const lead = sound.find(({ phase }) => phase === 'running') ?? sound.find(({ result }) => !result) ?? sound[0];
  if (look.expanded || sound.length < 2 || !lead) return calls.flatMap((call) => oneCall(call, look));
  const subjects = [...new Set(sound.map(({ subject }) => subject))];
  const others = calls.filter((call) => !sound.includes(call));
  return [...callHeadline(lead, subjects, look), ...others.flatMap((call) => oneCall(call, look))];
}
