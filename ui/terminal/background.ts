import type { Environment } from '../../src/index.ts';
import type { ThemeName } from '../text/theme.ts';

export const ASK_BACKGROUND = '\x1b]11;?\x07';

/** A first guess, for the frames drawn before the terminal answers, and for one that never does. */
export function guessBackground(env: Environment): ThemeName {
  return /;(7|15)$/.test(env.COLORFGBG ?? '') ? 'light' : 'dark';
}

/** Reads an answer to `ASK_BACKGROUND`, such as `11;rgb:ffff/ffff/dddd`. */
export function backgroundOf(reply: string): ThemeName | undefined {
  const channels = /^11;rgba?:([\da-f]+)\/([\da-f]+)\/([\da-f]+)/i.exec(reply)?.slice(1);
  if (!channels) return undefined;
  const [red = 0, green = 0, blue = 0] = channels.map((hex) => Number.parseInt(hex, 16) / (16 ** hex.length - 1));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 0.5 ? 'light' : 'dark';
}
