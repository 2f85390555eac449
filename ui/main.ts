import { codeOf, reportFailure } from './cli/failure.ts';
import { runProgram } from './cli/program.ts';

/** Handed to the bundle by launch.ts. */
declare const keepCodeFor: (use: string) => void;

const args = process.argv.slice(2);

function outputFailed(error: Error): never {
  const code = codeOf(error);
  const cause = code === 'EPIPE' ? 'its reader has closed it' : code === 'ENOSPC' ? 'the disk is full' : error.message;
  process.stderr.write(`cairn: Cannot write to standard output: ${cause}. The rest was not printed.\n`);
  process.exit(1);
}

process.stdout.on('error', outputFailed);
process.stderr.on('error', () => {});

const status = await runProgram(args, keepCodeFor).catch((error: unknown) => reportFailure(error, args));
// Idle connections and timers must not hold the process, but piped output has to drain first.
process.stdout.write('', (error) => {
  // A terminal that has hung up is an ending that the status already tells of.
  if (error && !process.stdout.isTTY) outputFailed(process.stdout.errored ?? error);
  process.stderr.write('', () => process.exit(status));
});
