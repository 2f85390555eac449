import * as z from 'zod';
import { plainText } from '../../platform/process/plain-text.ts';
import { defineTool, type Tool, type ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import { bashTool, folderOf } from '../../tools/shell/bash.ts';
import { bashInput } from '../../tools/shell/bash-arguments.ts';
import type { Job, Jobs } from './jobs.ts';

/** Long enough to show that a job failed at once, and to keep a model from polling in a tight loop. */
const LINGER_MS = 500;

const inBackground = z.object({ background: z.literal(true) });

export function startsJob({ name, args }: ActiveCall): boolean {
  return name === 'bash' && inBackground.safeParse(args).success;
}

/** `bash`, with `background`. */
export function bashWithJobs(jobs: Jobs): Tool {
  return defineTool<z.infer<typeof bashInput> & { background?: boolean }>({
    ...bashTool,
    input: bashInput.extend({ background: z.boolean().optional().describe('For servers and watchers; see job') }),
    repair: ({ run_in_background, background = run_in_background, ...rest }) => ({
      ...bashTool.repair?.(rest),
      background: background === true || background === 'true' || undefined,
    }),
    async run(args, context) {
      if (!args.background) return bashTool.run(args, context);
      const job = jobs.start(args.command, folderOf(args, context.workspace));
      await job.linger(LINGER_MS, context.signal);
      return report(job);
    },
  });
}

export function jobTool(jobs: Jobs): Tool {
  return defineTool({
    name: 'job',
    kind: 'execute',
    description: "Read a background job's new output, or stop it.",
    input: z.object({ id: z.string(), action: z.enum(['output', 'stop']) }),
    repair: ({ job_id, id = job_id, action = 'output' }) => ({ id: typeof id === 'number' ? String(id) : id, action }),
    subject: ({ id, action }) => `${action} ${id}`,
    touches: () => ({}),
    exclusive: ({ action }) => action === 'stop',
    async run({ id, action }, { signal }) {
      const job = jobs.get(id);
      await (action === 'stop' ? job.stop() : job.linger(LINGER_MS, signal));
      return { ...report(job), ok: true };
    },
  });
}

function stateOf({ outcome }: Job): string {
  if (!outcome) return 'is running';
  if (outcome.ended === 'exit') return `ended with exit code ${outcome.exitCode}`;
  return outcome.ended === 'interrupt' ? 'was stopped' : 'was killed';
}

function report(job: Job): ToolResult {
  const text = `${job.takeOutput().trimEnd()}\n[Job ${job.id} ${stateOf(job)}]`.trimStart();
  return { ok: !job.outcome || job.outcome.exitCode === 0, text: plainText(text), display: { kind: 'output', text } };
}
