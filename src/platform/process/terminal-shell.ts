import * as z from 'zod';
import type { CommandOptions, CommandOutcome, TerminalOptions } from '../../protocol/workspace.ts';
import { endGroup, endGroupOnExit, forgetGroupWhenEmpty, signalGroup } from './process-group.ts';
import { signalName } from './signals.ts';
import { findProgram, findShell, type ShellOptions } from './spawn-shell.ts';
import { terminalInput } from './terminal-input.ts';

/**
 * Node drops what it has not yet read when a terminal closes. So an outer shell, which Ctrl+C does not end, holds it
 * open until a status request is answered, which shows that all before it has been read.
 */
const HOLD_OPEN = String.raw`trap : INT QUIT; "$0" -c "$1"; status=$?
{ command -p stty -echo -icanon min 0 time 50 && printf '\033[5n' && command -p dd count=1 >/dev/null; } 2>/dev/null
exit $status`;

/** These describe the user's own terminal. */
const OF_THE_USER = /^(COLUMNS|LINES|TERMCAP|TMUX|TMUX_PANE|STY|GPG_TTY|TERM_PROGRAM)$/;

/** The user's own editor may open a window, which a model cannot type into. */
function environmentFor(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const editor = ['vi', 'vim', 'nano'].find((name) => findProgram(name, env.PATH ?? '')) ?? 'vi';
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !OF_THE_USER.test(name))),
    ...{ EDITOR: editor, VISUAL: editor, GIT_EDITOR: editor, GIT_SEQUENCE_EDITOR: editor },
    ...{ PAGER: 'cat', GIT_PAGER: 'cat' },
  };
}

/** Runs a command in a pseudo-terminal, until its shell exits or the signal fires. */
export async function runInTerminal(
  command: string,
  { columns, rows, connect }: TerminalOptions,
  { cwd, env, shell = findShell(env), signal, onData }: ShellOptions & CommandOptions,
): Promise<CommandOutcome> {
  const { default: pty } = await import('@lydell/node-pty');
  const child = pty.spawn(shell, ['-c', HOLD_OPEN, shell, command], {
    name: 'xterm-256color',
    cols: columns,
    rows,
    cwd,
    env: environmentFor(env),
  });
  const { pid } = child;
  endGroupOnExit(pid);
  child.onData((text) => onData?.(Buffer.from(text)));
  const input = terminalInput(z.object({ fd: z.number() }).parse(child).fd);
  connect({ write: input.write, pause: () => child.pause(), resume: () => child.resume() });

  let stopping: Promise<void> | undefined;
  const stop = (): void => {
    // An interactive shell ignores SIGTERM, and passes a hang-up on to its jobs. The group may not exist yet.
    if (!signalGroup(pid, 'SIGHUP')) child.kill('SIGKILL');
    stopping = endGroup(pid);
  };
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  const exit = await new Promise<{ exitCode: number; signal?: number }>((resolve) => child.onExit(resolve));
  input.close();
  signal.removeEventListener('abort', stop);
  await stopping;
  forgetGroupWhenEmpty(pid);
  if (stopping) return { ended: 'interrupt', output: '' };
  return exit.signal
    ? { ended: 'signal', signal: signalName(exit.signal), output: '' }
    : { ended: 'exit', exitCode: exit.exitCode, output: '' };
}
