import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { inspect } from 'node:util';
import { CommanderError } from 'commander';
import { CairnError, messageOf } from '../../src/index.ts';
import { sanitize } from '../text/sanitize.ts';

/** The `code` of a system error, such as `EPIPE`. */
export function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}

/** A stack trace with its places in the minified bundle turned into those of the source. */
function inSource(stack: string): string {
  const map = new SourceMap(JSON.parse(readFileSync(new URL('main.js.map', import.meta.url), 'utf8')));
  return stack.replace(/^( +at ).*\/main\.js:(\d+):(\d+)\)?$/gm, (frame, lead, line, column) => {
    const origin = map.findOrigin(Number(line), Number(column));
    return 'fileName' in origin ? `${lead}${origin.fileName.replace('../', '')}:${origin.lineNumber}` : frame;
  });
}

/** Prints why the command failed, and returns the exit status. */
export function reportFailure(error: unknown, args: string[]): number {
  // Commander has already printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const verbose = args.includes('-v') || args.includes('--verbose');
  const known = error instanceof CairnError;
  const hint = known || verbose ? '' : '\nRun it again with -v to see where this happened.';
  const detail = verbose && error instanceof Error ? `\n${inSource(error.stack ?? inspect(error))}` : '';
  process.stderr.write(`cairn: ${sanitize(messageOf(error))}${hint}${sanitize(detail)}\n`);
  return known ? error.exitCode : 1;
}
