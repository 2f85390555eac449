import type { ToolResult } from '../../protocol/tool.ts';
import type { Job } from './job.ts';
import { type WaitOptions, waitFor } from './wait.ts';

/** Does something to a job, waits, and gives its new output and its state. An ending meanwhile is not told twice. */
export async function watchAndReport(
  job: Job,
  wait: WaitOptions,
  signal: AbortSignal,
  act?: () => void | Promise<void>,
): Promise<ToolResult> {
  job.watchers++;
  try {
    await act?.();
    const appeared = await waitFor(job, wait, signal);
    const screen = job.output.screen?.();
    const missed = wait.until && !appeared ? '; the pattern has not appeared' : '';
    const text = [
      job.takeOutput().trimEnd(),
      screen && `[Screen, with the cursor at row ${screen.row}, column ${screen.column}]\n${screen.text}`,
      `[Job ${job.id} ${job.info.summary}${missed}]`,
    ]
      .filter(Boolean)
      .join('\n');
    return { text, display: { kind: 'output', text } };
  } finally {
    job.watchers--;
  }
}
