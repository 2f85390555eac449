import { loadExeca, runProgram } from '../../src/platform/process/run-program.ts';
import type { Environment } from '../../src/protocol/environment.ts';

type Command = [program: string, ...args: string[]];

const TIMEOUT_MS = 3000;
const MAX_IMAGE_BYTES = 64 * 1024 * 1024;
const PNG_SIGNATURE = '89504e47';

const COPIERS: Command[] = [
  ['pbcopy'],
  ['wl-copy'],
  ['xclip', '-selection', 'clipboard'],
  ['xsel', '--clipboard', '--input'],
];

const IMAGE_READERS: Command[] = [
  ['osascript', '-e', 'the clipboard as «class PNGf»'],
  ['wl-paste', '--type', 'image/png'],
  ['xclip', '-selection', 'clipboard', '-target', 'image/png', '-out'],
];

/**
 * Copies with the first clipboard program that works, else by sending OSC 52 through `writeToTerminal`, which a
 * terminal is free to ignore. Returns the program's name or `OSC 52`; undefined when there was no way.
 */
export async function copy(
  text: string,
  env: Environment,
  writeToTerminal?: (sequence: string) => void,
): Promise<string | undefined> {
  const execa = await loadExeca();
  // A copier leaves a process behind to serve the selection, which would hold a pipe open.
  const options = {
    env,
    input: text,
    stdout: 'ignore',
    stderr: 'ignore',
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  } as const;
  for (const [program, ...args] of COPIERS) if (!(await execa(program, args, options)).failed) return program;
  if (!writeToTerminal) return undefined;
  writeToTerminal(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  return 'OSC 52';
}

/** The image on the clipboard, as PNG. */
export async function readClipboardImage(env: Environment): Promise<Buffer | undefined> {
  for (const [program, ...args] of IMAGE_READERS) {
    const { ok, stdout } = await runProgram(program, args, { env, timeoutMs: TIMEOUT_MS, maxBytes: MAX_IMAGE_BYTES });
    // AppleScript prints data as «data PNGf89504E47…».
    const image = program === 'osascript' ? Buffer.from(String(stdout).split('PNGf')[1] ?? '', 'hex') : stdout;
    if (ok && image.toString('hex', 0, 4) === PNG_SIGNATURE) return image;
  }
  return undefined;
}
