import { spawn } from 'node:child_process';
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
  for (const command of COPIERS) if (await run(command, env, text)) return command[0];
  if (!writeToTerminal) return undefined;
  writeToTerminal(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  return 'OSC 52';
}

/** The image on the clipboard, as PNG. */
export async function readClipboardImage(env: Environment): Promise<Buffer | undefined> {
  for (const command of IMAGE_READERS) {
    const output = await run(command, env);
    // AppleScript prints data as «data PNGf89504E47…».
    const image =
      output && command[0] === 'osascript' ? Buffer.from(output.toString().split('PNGf')[1] ?? '', 'hex') : output;
    if (image?.toString('hex', 0, 4) === PNG_SIGNATURE) return image;
  }
  return undefined;
}

/** The program's output; undefined when it is missing or fails. */
function run([program, ...args]: Command, env: Environment, input?: string): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    // A copier leaves a process behind to serve the selection, which would hold a pipe open.
    const child = spawn(program, args, { env, stdio: ['pipe', input === undefined ? 'pipe' : 'ignore', 'ignore'] });
    const timer = setTimeout(() => child.kill('SIGKILL'), TIMEOUT_MS);
    const chunks: Buffer[] = [];
    let size = 0;
    child.stdout?.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_IMAGE_BYTES) child.kill('SIGKILL');
      else chunks.push(chunk);
    });
    const finish = (code: unknown): void => {
      clearTimeout(timer);
      resolve(code === 0 ? Buffer.concat(chunks) : undefined);
    };
    child.on('error', finish).on('close', finish);
    child.stdin?.on('error', () => {}).end(input);
  });
}
