import type { Display, FileDiff, Todo, ToolKind, ToolResultEvent } from '../../../src/index.ts';
import { renderChange, renderCounts, renderDiff, renderHunks } from '../../text/diff.ts';
import { renderDisplay } from '../../text/display.ts';
import { formatDuration, plural } from '../../text/format.ts';
import { renderMarkdown } from '../../text/markdown.ts';
import { sanitize, sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate } from '../../text/width.ts';
import { wrap } from '../../text/wrap.ts';
import type { Call, Look } from './blocks.ts';
import { foldHead, foldHint, foldOutput, inset } from './fold.ts';
import { BODY_MARGIN, headline, outputRemarks, timeRunning } from './headline.ts';

const FOLDED = { diff: 16, output: 4, text: 3, report: 6, steps: 3 };
/** Calls whose line says enough; their result shows only when expanded. */
const QUIET: ReadonlySet<ToolKind> = new Set(['read', 'search', 'fetch', 'move', 'delete']);
/** Calls that only wait for the user, so that their time says nothing. */
const UNTIMED: ReadonlySet<ToolKind> = new Set(['plan', 'question']);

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
  if (display?.kind === 'output') return outputRemarks(display.exitCode, ms, theme);
  const key = steps && !expanded ? expandKey : '';
  return [steps, theme.faint(ms >= 1000 ? formatDuration(ms) : ''), theme.faint(key)];
}

function callHeadline(call: Call, subject: string, look: Look): string[] {
  const label = sanitizeLine(call.label).replace(/^mcp__(.+?)__/, '$1:');
  const markdown = call.kind === 'question';
  return headline({ glyph: glyph(call, look.theme), label, subject, markdown, remarks: remarks(call, look) }, look);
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
  if (display.kind === 'output') return foldOutput(display.text, FOLDED.output, look);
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
  const text = sanitize(result.text).trimEnd();
  if (result.ok && call.kind === 'delegate') {
    const report = renderMarkdown(text, look.width, theme);
    return foldHead(look.expanded ? report : report.filter(Boolean), FOLDED.report, look);
  }
  const ink = result.ok ? theme.muted : result.refused ? theme.warning : theme.error;
  return text ? foldHead(wrap(ink(text), look.width), FOLDED.text, look) : [];
}

/** A sub-agent's latest steps while it works, and all that are kept when expanded. */
function stepLines({ steps, stepCount, result }: Call, { theme, width, expanded }: Look): string[] {
  const shown = expanded ? steps : result ? [] : steps.slice(-FOLDED.steps);
  const lost = expanded ? stepCount - steps.length : 0;
  return [
    ...(lost > 0 ? [theme.faint(`… ${plural(lost, 'earlier step')}`)] : []),
    ...shown.map((step) => truncate(theme.muted(`↳ ${sanitizeLine(step)}`), width)),
  ];
}

function body(call: Call, look: Look): string[] {
  const steps = stepLines(call, look);
  if (call.result) return [...steps, ...resultLines(call, call.result, look)];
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
    ...callHeadline(call, titled ? '' : subject, look),
    ...inset(BODY_MARGIN, look, (inner) => body(call, inner)),
  ];
}

/** Calls share a line unless they went wrong; the line is as far along as its slowest call. */
export function callLines(calls: Call[], look: Look): string[] {
  const sound = calls.filter(({ phase, result }) => phase !== 'dropped' && result?.ok !== false);
  const lead = sound.find(({ phase }) => phase === 'running') ?? sound.find(({ result }) => !result) ?? sound[0];
  if (look.expanded || sound.length < 2 || !lead) return calls.flatMap((call) => oneCall(call, look));
  const subjects = [...new Set(sound.map(({ subject }) => subject))].join(', ');
  const others = calls.filter((call) => !sound.includes(call));
  return [...callHeadline(lead, subjects, look), ...others.flatMap((call) => oneCall(call, look))];
}
