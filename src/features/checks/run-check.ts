import { randomBytes } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { OutputCap } from '../../platform/process/output-cap.ts';
import { RefusedError } from '../../protocol/errors.ts';
import type { CheckResult } from '../../protocol/events.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { Baseline } from './baseline.ts';

const DEFAULT_SECONDS = 300;
/** A compiler puts the cause first, and a test runner puts it last, so both ends are kept. */
const MAX_OUTPUT_BYTES = 6000;

export interface CheckRun {
  name: string;
  command: string;
  /** Needs no approval, unless what defines it has changed. */
  approved: boolean;
  workspace: Workspace;
  baseline: Baseline;
  seconds?: number;
  onOutput?: (text: string) => void;
}

/** Runs one check as a `bash` call: through the gate, the hooks and the checkpoints. */
export async function runCheck(check: CheckRun, turn: Turn): Promise<CheckResult> {
  const { name, command } = check;
  const id = `check_${randomBytes(6).toString('hex')}`;
  try {
    await permitCheck(check, turn);
    const began = performance.now();
    const call = { id, name: 'bash', args: { command }, subject: command, touches: { command }, readOnly: false };
    const { ok, text } = await turn.perform(call, () => execute(check, turn.signal));
    const ms = Math.round(performance.now() - began);
    return ok ? { name, command, status: 'passed', ms } : { name, command, status: 'failed', output: text, ms };
  } catch (error) {
    if (!(error instanceof RefusedError)) throw error;
    return { name, command, status: 'refused', output: error.message };
  }
}

async function permitCheck({ name, command, approved, baseline }: CheckRun, turn: Turn): Promise<void> {
  if (turn.mode() === 'plan') throw new RefusedError('No check runs in plan mode.');
  const changes = turn.mode() === 'auto' ? {} : await baseline.changes([command]);
  const files = Object.keys(changes).join(', ');
  const insist = files ? `The model has changed what this check runs: ${files}.` : undefined;
  const purpose = `Cairn checks the work with the project's own ${name === command ? 'command' : name}.`;
  const preview = { kind: 'command', command } as const;
  await turn.permit({ tool: 'bash', subject: command, touches: { command }, preview, purpose, approved, insist });
  if (insist) baseline.approve(changes);
}

async function execute(check: CheckRun, signal: AbortSignal): Promise<ToolResult> {
  const { command, workspace, seconds = DEFAULT_SECONDS, onOutput } = check;
  const { exitCode, ended, output } = await workspace.run(command, { signal, timeoutMs: seconds * 1000, onOutput });
  const cap = new OutputCap(MAX_OUTPUT_BYTES);
  cap.add(Buffer.from(stripVTControlCharacters(output).trim()));
  const late = ended === 'timeout' ? `\n[Stopped after ${seconds} s. The checks.timeout setting allows longer.]` : '';
  const text = (cap.text() + late).trim() || `[No output; ${ended === 'exit' ? `exit code ${exitCode}` : 'killed'}]`;
  return { ok: exitCode === 0, text, display: { kind: 'output', text, exitCode } };
}
