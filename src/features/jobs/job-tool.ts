import * as z from 'zod';
import { CairnError } from '../../protocol/errors.ts';
import { type CallPart, defineTool, type Tool, type Touches } from '../../protocol/tool.ts';
import { MAX_SECONDS, secondsFrom, takeAlias } from '../../tools/shell/bash-arguments.ts';
import { briefly, describeJobs, type Jobs } from './jobs.ts';
import { watchAndReport } from './report.ts';
import { lineAfter, spellKeys } from './typed-line.ts';
import type { WaitOptions } from './wait.ts';

/** A terminal cuts a longer line without a word. */
const MAX_INPUT_LENGTH = 4000;
const UNTIL_SECONDS = 30;
/** Keeps a model from polling in a tight loop. */
const PLAIN_READ: WaitOptions = { ms: 500 };
const ANSWER_TO_INPUT: WaitOptions = { ms: 2000, quietMs: 400 };

const ACTIONS = new Map([
  ...['read', 'wait', 'poll', 'status', 'logs'].map((word) => [word, 'output'] as const),
  ...['write', 'send', 'type'].map((word) => [word, 'input'] as const),
  ['kill', 'stop'],
]);

const input = z.object({
  id: z.string().optional(),
  action: z.enum(['output', 'input', 'stop', 'list']),
  input: z.string().max(MAX_INPUT_LENGTH).optional().describe('Keys: \\n is Enter, \\u0003 Ctrl+C'),
  wait: z.number().optional().describe('Seconds; returns early when it ends'),
  until: z.string().optional().describe('Regex to wait for'),
});

type Args = z.infer<typeof input>;

function repair(raw: Record<string, unknown>): Record<string, unknown> {
  const [id] = takeAlias(raw, ['id', 'job_id', 'session_id', 'bash_id', 'shell_id', 'task_id']);
  const typed = takeAlias(raw, ['input', 'chars', 'text', 'keys', 'stdin'])[0] || undefined;
  const action = ACTIONS.get(String(raw.action)) ?? raw.action ?? (id === undefined ? 'list' : 'output');
  return {
    id: typeof id === 'number' ? String(id) : id,
    action: typed !== undefined && action === 'output' ? 'input' : action,
    input: typed,
    wait: secondsFrom(raw.wait ?? raw.timeout, raw.yield_time_ms ?? raw.timeout_ms),
    until: raw.until || undefined,
  };
}

function waitOf({ action, wait, until }: Args): WaitOptions {
  if (action === 'stop') return { ms: 0 };
  if (!wait && !until) return action === 'input' ? ANSWER_TO_INPUT : PLAIN_READ;
  return { ms: Math.min(wait ?? UNTIL_SECONDS, MAX_SECONDS) * 1000, until };
}

function subjectOf({ action, id = '', input: keys = '', until }: Args): string {
  const typed = action === 'input' && spellKeys(keys);
  return [action, id, typed, until && `until /${until}/`].filter(Boolean).join(' ');
}

export function jobTool(jobs: Jobs): Tool {
  /** Throws for input that could not be typed, so that nobody is asked about it. */
  function touchesOf({ action, id, input: keys }: Args): Touches {
    if (action !== 'input') return {};
    const job = jobs.get(id);
    job.checkInput();
    if (!keys) throw new CairnError('Give the keys to type in input. "\\n" is Enter.');
    return { command: job.lineAfter(keys).text, cwd: job.cwd, typed: lineAfter('', keys, false).text };
  }

  /** A hook on `job` gets the line so far, and so does one that guards `bash`. */
  function partsOf(args: Args): CallPart[] | undefined {
    const [touches, subject] = [touchesOf(args), subjectOf(args)];
    const { command } = touches;
    if (command === undefined) return undefined;
    return [
      { name: 'job', args: { ...args, line: command }, subject, touches },
      { name: 'bash', args: { command, job: args.id }, subject, touches: {} },
    ];
  }

  return defineTool({
    name: 'job',
    kind: 'execute',
    description: "Read a job's new output or screen, wait for it, type into it, or stop it.",
    input,
    repair,
    subject: subjectOf,
    touches: touchesOf,
    standsFor: partsOf,
    // The calls after a wait are meant to run once it is over.
    exclusive: ({ action, wait, until }) => action === 'stop' || Boolean(wait || until),
    async preview({ id, input: keys = '' }) {
      const job = jobs.get(id);
      const { text } = job.lineAfter(keys);
      const typed = keys.replace(/\r\n?/g, '\n').replace(/\n$/, '');
      const line = text && text !== typed ? `\n# which makes the line\n${text}` : '';
      return { kind: 'command', command: `# into job ${id}, ${briefly(job.command)}\n${typed || '⏎'}${line}` };
    },
    async run(args, { signal }) {
      const { action, id, input: keys = '' } = args;
      if (action === 'list') return { text: describeJobs(jobs.all) || 'There are no jobs.' };
      const job = jobs.get(id);
      const act = { output: undefined, input: () => job.type(keys), stop: () => job.stop() }[action];
      const result = await watchAndReport(job, waitOf(args), signal, act);
      job.mark();
      const unsent = action === 'input' && !job.ending && !job.output.screen?.() && job.lineAfter('').open;
      return unsent ? { ...result, text: `${result.text}\n[No Enter was typed after this input]` } : result;
    },
  });
}
