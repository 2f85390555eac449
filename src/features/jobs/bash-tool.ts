import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { bashTool, folderOf, resultOf, runBash } from '../../tools/shell/bash.ts';
import { bashInput, takeAlias } from '../../tools/shell/bash-arguments.ts';
import type { Foreground } from './foreground.ts';
import type { Job } from './job.ts';
import type { Jobs } from './jobs.ts';
import { watchAndReport } from './report.ts';
import type { WaitOptions } from './wait.ts';

/** Long enough to show that a job failed at once; in a terminal, for its first prompt. */
const FIRST_OUTPUT: WaitOptions = { ms: 500 };
const FIRST_PROMPT: WaitOptions = { ms: 3000, quietMs: 400 };

const AFTER_TIMEOUT =
  '[What it had done stands. For a server or a long task, use background and wait with job; for input, use tty.]';

const input = bashInput.extend({
  background: z.boolean().optional().describe('For servers and watchers; see job'),
  tty: z.boolean().optional().describe('A job in a terminal, to type into'),
  keep: z.boolean().optional().describe('A job that must outlive this session'),
});

type Args = z.infer<typeof input>;

const inBackground = z.object({ background: z.literal(true) });

export function startsJob({ name, args }: ActiveCall): boolean {
  return name === 'bash' && inBackground.safeParse(args).success;
}

/** `tty` and `keep` imply `background`, so that is all that hooks and undo need look at. */
function repair(raw: Record<string, unknown>): Record<string, unknown> {
  const [background, { pty, tty = pty, keep, ...rest }] = takeAlias(raw, [
    'background',
    'run_in_background',
    'is_background',
  ]);
  const flag = (...values: unknown[]): true | undefined => values.some((value) => `${value}` === 'true') || undefined;
  return { ...bashTool.repair?.(rest), background: flag(background, tty, keep), tty: flag(tty), keep: flag(keep) };
}

async function runAndWait(args: Args, context: ToolContext, foreground: Foreground): Promise<ToolResult> {
  let job: Job | undefined;
  const run: Workspace['run'] = async (command, options) => {
    const outcome = await foreground.run(command, options);
    job = outcome.job;
    return outcome;
  };
  const done = await runBash(args, { ...context, workspace: { ...context.workspace, run } });
  if (!job) return resultOf(done.ended === 'timeout' ? { ...done, advice: AFTER_TIMEOUT } : done);
  const advice = '[The user chose not to wait. It has not finished; do not start it again.]';
  return { ...resultOf({ ...done, note: `[It runs on as job ${job.id}]`, advice }), ok: true };
}

async function startJob(args: Args, { workspace, signal }: ToolContext, jobs: Jobs): Promise<ToolResult> {
  const { command, tty, keep } = args;
  if (tty && keep)
    throw new CairnError('A terminal ends with Cairn, so a job cannot have both tty and keep. Drop one.');
  const cwd = folderOf(args, workspace);
  const job = await (tty
    ? jobs.startInTerminal(command, cwd)
    : keep
      ? jobs.startKept(command, cwd)
      : jobs.start(command, cwd));
  const result = await watchAndReport(job, tty ? FIRST_PROMPT : FIRST_OUTPUT, signal);
  const ok = job.info.state !== 'failed';
  if (!job.kept || job.ending) return { ...result, ok };
  const text = `${result.text}\n[Kept: \`cairn jobs stop ${job.kept.id}\` ends it. Its log is ${job.kept.log}]`;
  return { text, display: { kind: 'output', text } };
}

/** `bash`, able to start jobs and to become one. */
export function bashWithJobs(jobs: Jobs, foreground: Foreground): Tool {
  return defineTool<Args>({
    ...bashTool,
    input,
    repair,
    // A later call of the same reply may name the job.
    exclusive: ({ background = false }) => background,
    touches: (args) => ({ ...bashTool.touches?.(args), ...(args.keep && { kept: true }) }),
    run: (args, context) => (args.background ? startJob(args, context, jobs) : runAndWait(args, context, foreground)),
  });
}
