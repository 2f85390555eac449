import { stripVTControlCharacters } from 'node:util';
import { OutputCap } from '../../platform/process/output-cap.ts';
import type { CommandOptions, Workspace } from '../../protocol/workspace.ts';

const DEFAULT_SECONDS = 300;
/** A compiler puts the cause first, and a test runner puts it last, so both ends are kept. */
const MAX_SHOWN_BYTES = 6000;
const MAX_READ_BYTES = 16 * 1024 * 1024;

export interface Execution {
  /** Absent when it was killed. */
  exitCode?: number;
  /** Without colours. */
  output: string;
  /** As much as a model or a person is shown. */
  shown: string;
  /** Why the output is not all that the command had to say. */
  incomplete?: string;
}

export interface ExecuteOptions extends Pick<CommandOptions, 'signal' | 'onOutput'> {
  seconds?: number;
}

export function clip(text: string): string {
  const cap = new OutputCap(MAX_SHOWN_BYTES);
  cap.add(Buffer.from(text));
  return cap.text();
}

/** Runs a command in the workspace or in a copy, and keeps its whole output. */
export async function execute(
  place: Pick<Workspace, 'run'>,
  command: string,
  options: ExecuteOptions,
): Promise<Execution> {
  const { seconds = DEFAULT_SECONDS, signal, onOutput } = options;
  const chunks: Buffer[] = [];
  let bytes = 0;
  const onData = (chunk: Buffer): void => {
    bytes += chunk.length;
    if (bytes <= MAX_READ_BYTES) chunks.push(chunk);
  };
  const outcome = await place.run(command, { signal, timeoutMs: seconds * 1000, onOutput, onData });
  signal.throwIfAborted();
  const { exitCode, ended } = outcome;
  const tooLong = bytes > MAX_READ_BYTES;
  const output = stripVTControlCharacters(tooLong ? outcome.output : String(Buffer.concat(chunks))).replaceAll(
    '\r\n',
    '\n',
  );
  const late = ended === 'timeout' ? `\n[Stopped after ${seconds} s. The checks.timeout setting allows longer.]` : '';
  const shown =
    (clip(output.trim()) + late).trim() || `[No output; ${ended === 'exit' ? `exit code ${exitCode}` : 'killed'}]`;
  const cutShort = ended === 'timeout' ? `it ran for over ${seconds} s (checks.timeout)` : 'it was killed';
  const incomplete = ended !== 'exit' ? cutShort : tooLong ? 'it printed over 16 MB' : undefined;
  return { exitCode, output, shown, incomplete };
}
