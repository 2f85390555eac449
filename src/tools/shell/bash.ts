import { statEntry } from '../../platform/fs/paths.ts';
import { PlainTextStream } from '../../platform/process/plain-text.ts';
import { describeExitCode } from '../../platform/process/signals.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, type ToolContext, type ToolResult } from '../../protocol/tool.ts';
import type { CommandOptions, CommandOutcome, Workspace } from '../../protocol/workspace.ts';
import { type BashArgs, bashInput, DEFAULT_SECONDS, MAX_SECONDS, repairBash } from './bash-arguments.ts';

/** Of one command, or one read of a job. The rest is saved. */
export const INLINE_OUTPUT_BYTES = 16_000;

const RAN_OUTSIDE = '[The sandbox blocked this, and the user had it run again outside.]';
const STAYED_INSIDE =
  '[The sandbox seems to have blocked this, and it was not allowed outside. Do not get round that.]';

/** `text` is the output as the model gets it. */
type Run = CommandOutcome & { text: string };

/** `note` says how it ended. `advice` is for the model alone. */
export type BashRun = Run & { note: string; advice?: string };

export const bashTool = defineTool({
  name: 'bash',
  kind: 'execute',
  description: 'Run a command in a fresh shell at the workspace root, with no stdin. Long output is saved to a file.',
  input: bashInput,
  repair: repairBash,
  subject: subjectOf,
  touches: ({ command, workdir }) => ({ command, cwd: workdir }),
  preview: async (args, { workspace }) => previewOf(args, workspace),
  run: async (args, context) => resultOf(await runBash(args, context)),
});

/** Runs a command to its end, or to that of its time. */
export async function runBash(args: BashArgs, context: ToolContext): Promise<BashRun> {
  const { timeout = 0 } = args;
  const seconds = timeout > 0 ? Math.min(timeout, MAX_SECONDS) : DEFAULT_SECONDS;
  const { outcome, sandbox } = await runOrAskToLeave(args, seconds, context);
  return { ...outcome, note: noteOn(outcome, seconds), advice: sandbox };
}

export function resultOf({ ended, exitCode, output, text, note, advice }: BashRun): ToolResult {
  const shown = ended === 'exit' ? output.trimEnd() : `${output.trimEnd()}\n${note}`.trimStart();
  return {
    ok: exitCode === 0,
    text: [text.trimEnd(), note, advice].filter(Boolean).join('\n') || '(no output)',
    display: { kind: 'output', text: shown, exitCode },
  };
}

/** Where the command runs. Throws unless that is a folder. */
export function folderOf({ workdir }: BashArgs, workspace: Workspace): string {
  if (!workdir) return workspace.root;
  const folder = workspace.resolve(workdir);
  if (statEntry(folder)?.isDirectory()) return folder;
  throw new CairnError(`workdir ${workdir} is not a folder. Name one that exists, relative to the workspace root.`);
}

function subjectOf({ command, workdir = '.' }: BashArgs, workspace: Workspace): string {
  const folder = workspace.relative(workdir);
  return folder === '.' ? command : `${command}  # in ${folder}`;
}

function previewOf(args: BashArgs, workspace: Workspace): Display {
  const folder = workspace.relative(folderOf(args, workspace));
  return { kind: 'command', command: folder === '.' ? args.command : `# in ${folder}\n${args.command}` };
}

async function runOnce(
  args: BashArgs,
  how: Pick<CommandOptions, 'timeoutMs' | 'unconfined'>,
  { workspace, signal, output, savedOutput }: ToolContext,
): Promise<Run> {
  const collector = savedOutput.collector(INLINE_OUTPUT_BYTES);
  const plain = new PlainTextStream(collector.add);
  const outcome = await workspace.run(args.command, {
    ...how,
    signal,
    cwd: folderOf(args, workspace),
    onOutput: output,
    onData: (chunk) => plain.write(chunk),
  });
  plain.flush();
  return { ...outcome, text: collector.take() };
}

/** Leaving the sandbox asks in every mode, and no rule can answer. `sandbox` tells the model what came of it. */
async function runOrAskToLeave(
  args: BashArgs,
  seconds: number,
  context: ToolContext,
): Promise<{ outcome: Run; sandbox?: string }> {
  const { workspace, ask, mode, callId } = context;
  const outcome = await runOnce(args, { timeoutMs: seconds * 1000 }, context);
  if (!outcome.blocked || mode() === 'plan') return { outcome };
  const answer = await ask({
    kind: 'permission',
    title: 'Run it again outside the sandbox?',
    reason: 'The sandbox seems to have blocked this command.',
    cautions: ['Outside, it can reach every file, key and host that you can. What it has done so far is done again.'],
    tool: 'bash',
    subject: subjectOf(args, workspace),
    callId,
    preview: previewOf(args, workspace),
    rules: [],
  });
  if (answer.choice === 'yes' && mode() !== 'plan')
    return {
      outcome: await runOnce(args, { timeoutMs: seconds * 1000, unconfined: true }, context),
      sandbox: RAN_OUTSIDE,
    };
  const feedback = answer.choice === 'no' && answer.feedback;
  return { outcome, sandbox: feedback ? `${STAYED_INSIDE}\nThe user wrote: ${feedback}` : STAYED_INSIDE };
}

function noteOn({ ended, exitCode, signal }: CommandOutcome, seconds: number): string {
  switch (ended) {
    case 'exit':
      return exitCode ? `[Exit code ${describeExitCode(exitCode)}]` : '';
    case 'signal':
      return `[Killed by ${signal ?? 'a signal'}]`;
    case 'timeout':
      return `[Timed out after ${seconds} s and was stopped. The timeout can be up to ${MAX_SECONDS} s.]`;
    case 'interrupt':
      return '[Interrupted before it ended. What it had done so far stands.]';
  }
}
