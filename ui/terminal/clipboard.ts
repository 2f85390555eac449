import type { Environment } from '../../src/index.ts';
import { loadExeca } from './programs.ts';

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
  const execa = await loadExeca();
  const options = {
    env,
    stdin: 'ignore',
    stderr: 'ignore',
    encoding: 'buffer',
    maxBuffer: MAX_IMAGE_BYTES,
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  } as const;
  for (const [program, ...args] of IMAGE_READERS) {
    const reader = execa(program, args, options);
    // Something that the reader started may hold its output open after it has been stopped.
    const patience = setTimeout(() => reader.stdout?.destroy(), TIMEOUT_MS);
    const result = await reader.finally(() => clearTimeout(patience));
    if (result.failed) continue;
    const stdout = Buffer.from(result.stdout);
    // AppleScript prints data as «data PNGf89504E47…».
    const image = program === 'osascript' ? Buffer.from(String(stdout).split('PNGf')[1] ?? '', 'hex') : stdout;
    if (image.toString('hex', 0, 4) === PNG_SIGNATURE) return image;
  }
  return undefined;
}
