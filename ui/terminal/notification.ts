import type { Environment } from '../../src/index.ts';
import { sanitizeLine } from '../text/sanitize.ts';

/** A desktop notification where the terminal is known to show one, else the bell. */
export function notification(message: string, env: Environment): string {
  const text = sanitizeLine(message);
  // A multiplexer inherits its outer terminal's variables, but passes on only the bell.
  const terminal = env.TMUX || env.STY ? '' : `${env.TERM_PROGRAM} ${env.TERM}`;
  if (/iTerm|WezTerm|ghostty/.test(terminal)) return `\x1b]9;Cairn: ${text}\x07`;
  if (/kitty/.test(terminal)) return `\x1b]99;;Cairn: ${text}\x1b\\`;
  if (/foot/.test(terminal)) return `\x1b]777;notify;Cairn;${text}\x1b\\`;
  return '\x07';
}
