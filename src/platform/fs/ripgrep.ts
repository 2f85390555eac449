import { CairnError } from '../../protocol/errors.ts';
import { findRepository } from '../git/repository.ts';
import { loadExeca } from '../process/run-program.ts';

export interface RipgrepOptions {
  cwd: string;
  signal: AbortSignal;
  /** What ends each record of the output. */
  separator: '\n' | '\0';
  /** Gets each record, one character for each byte. Returning false stops ripgrep. */
  onRecord(record: string): boolean;
}

const MAX_ERROR_LENGTH = 2000;
/** Well within what a system lets one argument hold. */
const MAX_ARGUMENT_LENGTH = 30_000;

/** Walks hidden files but not `.git`, honours ignore files and follows no link. Unreadable files are passed over. */
export async function ripgrep(args: string[], { cwd, signal, separator, onRecord }: RipgrepOptions): Promise<void> {
  if (args.some((arg) => arg.length > MAX_ARGUMENT_LENGTH))
    throw new CairnError(`A pattern holds at most ${MAX_ARGUMENT_LENGTH} characters. Search for a part of it.`);
  const { rgPath } = await import('@vscode/ripgrep');
  // Inside a repository this flag would let in the rules of folders above it.
  const outsideGit = findRepository(cwd) ? [] : ['--no-require-git'];
  const argv = ['--no-config', '--no-messages', '--hidden', '--glob=!.git', '--null', ...outsideGit, ...args];
  const execa = await loadExeca();
  const child = execa(rgPath, argv, { cwd, cancelSignal: signal, stdin: 'ignore', buffer: { stdout: false } });
  try {
    let rest = '';
    for await (const chunk of child.stdout.setEncoding('latin1')) {
      const records = `${rest}${chunk}`.split(separator);
      rest = records.pop() ?? '';
      if (!records.every((record) => onRecord(record))) return;
    }
    const result = await child;
    signal.throwIfAborted();
    if (child.pid === undefined) throw result.cause;
    if (result.exitCode === 2 && result.stderr)
      throw new CairnError(result.stderr.replace(/^rg: /, '').slice(0, MAX_ERROR_LENGTH).trim());
  } finally {
    child.kill();
  }
}

/** A path as ripgrep printed it, as text and without its leading `./`. */
export function recordPath(record: string): string {
  const text = /[\x80-\xff]/.test(record) ? Buffer.from(record, 'latin1').toString() : record;
  return text.startsWith('./') ? text.slice(2) : text;
}
