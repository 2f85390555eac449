import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { CairnError, codeOf, messageOf } from '../../protocol/errors.ts';
import { openOutputPipe } from './output-pipe.ts';
import { loadExeca } from './run-program.ts';
import { type GroupLimits, type GroupOutcome, superviseGroup } from './supervise.ts';

/**
 * Nobody can answer an editor, a pager or a password prompt. With `true`, git takes the message that it offers, as for
 * a merge, and still gives up on an empty one.
 */
export const UNATTENDED = {
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'true',
  GIT_SEQUENCE_EDITOR: 'false',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_TERMINAL_PROMPT: '0',
};

/** With both streams on one descriptor their order is exact. An outer shell joins them, so the command is untouched. */
const JOIN_STREAMS = 'exec "$0" -c "$1" 2>&1';

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Unless given, the bash on the PATH. */
  shell?: string;
}

/** Runs a command with no stdin and no terminal, in a process group that ends with Cairn at the latest. */
export async function spawnShell(
  command: string,
  { cwd, env, shell = findShell(env), ...limits }: ShellOptions & GroupLimits,
  onData: (chunk: Buffer) => void,
): Promise<GroupOutcome> {
  const execa = await loadExeca();
  const pipe = await openOutputPipe();
  try {
    const child = execa(shell, ['-c', JOIN_STREAMS, shell, command], {
      cwd,
      env: { ...env, ...UNATTENDED },
      stdio: ['ignore', pipe?.writer ?? 'pipe', 'ignore'],
      detached: true,
      buffer: false,
    });
    return await superviseGroup(child, [[pipe?.reader ?? child.stdout, onData]], limits);
  } catch (error) {
    throw new CairnError(whyNotStarted(error, cwd), { cause: error });
  } finally {
    pipe?.writer.destroy();
  }
}

export function findShell(env: NodeJS.ProcessEnv): string {
  return findProgram('bash', `${env.PATH ?? ''}${delimiter}/bin`) ?? '/bin/sh';
}

export function findProgram(name: string, searchPath: string): string | undefined {
  const folders = searchPath.split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

function whyNotStarted(error: unknown, cwd: string): string {
  if (!existsSync(cwd)) return `The working folder ${cwd} no longer exists. Restore it, or start Cairn in another.`;
  if (codeOf(error) === 'E2BIG') return 'The command is too long for the system. Put it in a script file and run that.';
  return `The shell could not be started: ${messageOf(error)}`;
}
