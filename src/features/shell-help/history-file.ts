import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { decodeText } from '../../platform/fs/encoding.ts';
import type { Environment } from '../../protocol/environment.ts';

/** Only this much of the end of a file is read. */
const TAIL_BYTES = 1024 * 1024;
/** A longer run of lines after a bash timestamp is history that was written with timestamps off. */
const LONGEST_BASH_ENTRY = 100;

const ZSH_STAMP = /^: *\d+:\d+;/;
const BASH_STAMP = /^#\d{9,}$/;
const FISH_ENTRY = '- cmd: ';

/** `$HISTFILE` when it is set; else the usual file of the user's shell, or failing that of another. */
export function findHistoryFile(env: Environment): string | undefined {
  const home = homeOf(env);
  const usual: Record<string, string[]> = {
    zsh: ['.zsh_history', '.zhistory', '.histfile'].map((name) => path.join(env.ZDOTDIR || home, name)),
    bash: [path.join(home, '.bash_history')],
    fish: [path.join(env.XDG_DATA_HOME || path.join(home, '.local/share'), 'fish/fish_history')],
  };
  const candidates = env.HISTFILE
    ? [env.HISTFILE.replace(/^~(?=\/)/, () => home)]
    : [...(usual[path.basename(env.SHELL ?? '')] ?? []), ...Object.values(usual).flat()];
  return candidates.find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** zsh writes some bytes as 0x83 and the byte with one bit flipped, which never leaves valid UTF-8. The rest is Latin-1. */
function decodeLine(latin1: string): string {
  const bytes = Buffer.from(latin1, 'latin1');
  if (isUtf8(bytes)) return bytes.toString();
  const restored = latin1.replace(/\x83(.)/gs, (_, byte: string) => String.fromCharCode(byte.charCodeAt(0) ^ 32));
  return decodeText(Buffer.from(restored, 'latin1'))?.text ?? restored;
}

function readTail(file: string): { lines: string[]; cut: boolean } {
  const descriptor = fs.openSync(file, 'r');
  try {
    const start = Math.max(0, fs.fstatSync(descriptor).size - TAIL_BYTES);
    const bytes = Buffer.alloc(TAIL_BYTES);
    const text = bytes.toString('latin1', 0, fs.readSync(descriptor, bytes, 0, TAIL_BYTES, start));
    // A crash can leave a run of NULs in a history file.
    const lines = text.replace(/^\xef\xbb\xbf|\0+/g, '').split(/\r?\n/);
    return { lines: lines.map(decodeLine), cut: start > 0 };
  } finally {
    fs.closeSync(descriptor);
  }
}

function fishCommands(lines: string[]): string[] {
  return lines
    .filter((line) => line.startsWith(FISH_ENTRY))
    .map((line) => line.slice(FISH_ENTRY.length).replace(/\\[\\n]/g, (pair) => (pair === '\\n' ? '\n' : '\\')));
}

function stampedBashCommands(lines: string[]): string[] {
  const groups: string[][] = [[]];
  for (const line of lines) {
    if (BASH_STAMP.test(line)) groups.push([]);
    else groups.at(-1)?.push(line);
  }
  return groups.flatMap((group, index) =>
    index === 0 || group.length > LONGEST_BASH_ENTRY ? group : group.join('\n'),
  );
}

/** zsh, plain or extended, ends each line of a longer command with a backslash. Plain bash reads the same way. */
function lineCommands(lines: string[]): string[] {
  return lines
    .join('\n')
    .split(/(?<!\\)\n/)
    .map((entry) => entry.replace(ZSH_STAMP, '').replaceAll('\\\n', '\n'));
}

/** The format goes by the content, since `$HISTFILE` can have any name. */
function parserFor(lines: string[]): (lines: string[]) => string[] {
  const inFishFormat = lines.filter((line) => /^(- cmd: | {2}when: | {2}paths:| {4}- )/.test(line));
  if (inFishFormat.length * 2 >= lines.filter(Boolean).length) return fishCommands;
  const stamp = lines.findLast((line) => ZSH_STAMP.test(line) || BASH_STAMP.test(line));
  return stamp?.startsWith('#') ? stampedBashCommands : lineCommands;
}

/** The last commands in a zsh, bash or fish history file, as they were typed, oldest first. */
export function lastCommands(file: string, count: number): string[] {
  const { lines, cut } = readTail(file);
  const parse = parserFor(lines);
  // What the cut fell in is incomplete, except in fish's format, where half a line is no entry at all.
  const whole = parse(lines).slice(cut && parse !== fishCommands ? 1 : 0);
  return whole
    .map((command) => command.trimEnd())
    .filter(Boolean)
    .slice(-count);
}
