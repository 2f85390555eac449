import { type AgentEvent, type DoneEvent, type JobInfo, receiptItems } from '../../../src/index.ts';
import { formatDuration, plural } from '../../text/format.ts';

const firstLine = (text: string): string => text.trim().split('\n', 1)[0]?.slice(0, 200) ?? '';

/** The line that an event is worth on a headless run's stderr, if any. */
export function progressLine(event: AgentEvent): string | undefined {
  const indent = event.parentCallId ? '  ' : '';
  switch (event.type) {
    case 'tool_call':
      return `${indent}● ${event.name} ${firstLine(event.subject)}`.trimEnd();
    case 'tool_result':
      if (event.ok || event.refused) return undefined;
      if (event.display?.kind === 'output' && event.display.exitCode)
        return `${indent}  ✗ exit ${event.display.exitCode}`;
      return `${indent}  ✗ ${firstLine(event.text)}`;
    case 'retry':
      return `${event.reason} (retry ${event.attempt} of ${event.of} in ${formatDuration(event.delayMs)})`;
    case 'notice':
      return event.text;
    case 'progress':
      return `${event.text}…`;
    case 'checks':
    case 'proof':
    case 'receipt':
      return receiptItems(event)
        .map(({ mark, text, reason }) => `${mark} ${text}${reason ? ` (${reason})` : ''}`)
        .join('  ');
    case 'changes': {
      const files = event.files.map(({ path, added, removed }) => `${path} +${added} −${removed}`);
      return `Changed ${plural(files.length, 'file')}: ${files.join(', ')}${event.git ? ` (${event.git})` : ''}`;
    }
    default:
      return undefined;
  }
}

/** What stderr gets at the end of a turn, with or without `--json`. */
export function closingLines({ reason, error, refused }: DoneEvent): string[] {
  const lines = refused.map(({ name, subject, reason: why }) => `  ${name} ${firstLine(subject)}: ${firstLine(why)}`);
  if (lines.length) lines.unshift(`Refused ${plural(lines.length, 'call')} (see --mode, --allow and --yes):`);
  if (error || reason === 'interrupted') lines.push(`cairn: ${error ?? 'Interrupted.'}`);
  return lines;
}

/** The model may have left its work to a job, which the end of the run cuts short. */
export function unfinishedJobs(jobs: readonly JobInfo[]): string[] {
  return jobs
    .filter(({ state, keptAs }) => state === 'running' && !keptAs)
    .map(({ id, command }) => `Job ${id} has not ended, and stops with Cairn: ${firstLine(command)}`);
}
