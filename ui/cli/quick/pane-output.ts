import type { Environment } from '../../../src/index.ts';

const SCROLLBACK_LINES = 2000;
const TIMEOUT_MS = 3000;
const MAX_CHARACTERS = 16 * 1024 * 1024;

async function capture(pane: string, env: Environment): Promise<string> {
  const args = ['capture-pane', '-p', '-J', '-S', `-${SCROLLBACK_LINES}`, '-t', pane];
  const { execa } = await import('execa');
  const options = { env, extendEnv: false, stdin: 'ignore', reject: false, cleanup: false, verbose: 'none' } as const;
  // The shell's folder may have been deleted, and execa starts nothing from there.
  const { failed, stdout } = await execa('tmux', args, {
    ...options,
    cwd: '/',
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_CHARACTERS,
  });
  return failed ? '' : stdout;
}

/** Whether a line is a prompt with this typed at it, perhaps followed by a right-hand prompt. */
function showsTyped(line: string, typed: string): boolean {
  const at = line.lastIndexOf(typed);
  const before = line.slice(0, at);
  // "zsh: command not found: gti" and an indented proposal end with the command too.
  const afterPrompt = /(?:[^\s:] +|[$#%>])$/.test(before) && !/^ {2}\w/.test(before);
  return at >= 0 && afterPrompt && /^(\s*$| {2})/.test(line.slice(at + typed.length));
}

/** What a pane shows between a command and `cairn fix`. Nothing unless the command is there: the rest is private. */
export function outputAfter(command: string, screen: string): string {
  const lines = screen.split('\n');
  const [typed = ''] = command.trim().split('\n');
  const start = lines.findLastIndex((line) => showsTyped(line, typed.trim()));
  if (start < 0) return '';
  const after = lines.slice(start + 1);
  const end = after.findIndex((line) => showsTyped(line, 'cairn fix'));
  return (end < 0 ? after : after.slice(0, end))
    .map((line) => line.trimEnd())
    .join('\n')
    .trim();
}

/** The failed command's output, when this runs inside tmux. */
export async function paneOutput(command: string, env: Environment): Promise<string> {
  return env.TMUX && env.TMUX_PANE ? outputAfter(command, await capture(env.TMUX_PANE, env)) : '';
}
