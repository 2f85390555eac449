import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { defineTool, type ToolContext } from '../../protocol/tool.ts';
import type { CommandOptions, CommandOutcome } from '../../protocol/workspace.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 1800;
const RAN_OUTSIDE = '[The sandbox blocked this, and the user had it run again outside.]';
const STAYED_INSIDE =
  '[The sandbox seems to have blocked this, and it was not allowed outside. Do not get round that.]';

export const bashInput = z.object({
  command: z.string().min(1),
  timeout: z.number().optional().describe(`Seconds: default ${DEFAULT_SECONDS}, max ${MAX_SECONDS}`),
});

export const bashTool = defineTool({
  name: 'bash',
  kind: 'execute',
  description:
    'Run a command in a fresh shell at the workspace root, with no stdin. Long output keeps its head and tail.',
  input: bashInput,
  repair: ({ cmd, timeout, ...rest }) => ({ command: cmd, ...rest, timeout: Number(timeout) || undefined }),
  subject: ({ command }) => command,
  touches: ({ command }) => ({ command }),
  preview: async ({ command }) => ({ kind: 'command', command }),
  async run({ command, timeout = 0 }, context) {
    const seconds = timeout > 0 ? Math.min(timeout, MAX_SECONDS) : DEFAULT_SECONDS;
    const how = { signal: context.signal, timeoutMs: seconds * 1000, onOutput: context.output };
    const { outcome, sandbox } = await runOrAskToLeave(command, how, context);
    const output = outcome.output.trimEnd();
    const note = noteOn(outcome, seconds);
    const shown = outcome.ended === 'exit' ? output : `${output}\n${note}`.trimStart();
    return {
      ok: outcome.exitCode === 0,
      text: [plainText(output), note, sandbox].filter(Boolean).join('\n') || '(no output)',
      display: { kind: 'output', text: shown, exitCode: outcome.exitCode },
    };
  },
});

/** Leaving the sandbox asks in every mode, and no rule can answer. `sandbox` tells the model what came of it. */
async function runOrAskToLeave(
  command: string,
  how: CommandOptions,
  { workspace, ask, mode, callId }: ToolContext,
): Promise<{ outcome: CommandOutcome; sandbox?: string }> {
  const outcome = await workspace.run(command, how);
  if (!outcome.blocked || mode() === 'plan') return { outcome };
  const answer = await ask({
    kind: 'permission',
    title: 'Run it again outside the sandbox?',
    reason: 'The sandbox seems to have blocked this command.',
    cautions: ['Outside, it can reach every file, key and host that you can. What it has done so far is done again.'],
    tool: 'bash',
    subject: command,
    callId,
    preview: { kind: 'command', command },
    rules: [],
  });
  if (answer.choice === 'yes' && mode() !== 'plan')
    return { outcome: await workspace.run(command, { ...how, unconfined: true }), sandbox: RAN_OUTSIDE };
  const feedback = answer.choice === 'no' && answer.feedback;
  return { outcome, sandbox: feedback ? `${STAYED_INSIDE}\nThe user wrote: ${feedback}` : STAYED_INSIDE };
}

function noteOn({ ended, exitCode }: CommandOutcome, seconds: number): string {
  switch (ended) {
    case 'exit':
      return exitCode === 0 ? '' : `[Exit code ${exitCode}]`;
    case 'signal':
      return '[Killed by a signal]';
    case 'timeout':
      return `[Timed out after ${seconds} s and was stopped. The timeout can be up to ${MAX_SECONDS} s.]`;
    case 'interrupt':
      return '[Interrupted by the user]';
  }
}

export function plainText(output: string): string {
  return stripVTControlCharacters(output).replaceAll('\r\n', '\n');
}
