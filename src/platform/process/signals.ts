import { constants } from 'node:os';

/** A shell reports a program's death by signal as this plus the signal's number. */
const SHELL_OFFSET = 128;

export function signalName(number: number): string | undefined {
  return Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
}

/** Such as `3`, or `139, which a shell gives for SIGSEGV`. */
export function describeExitCode(exitCode: number): string {
  const signal = signalName(exitCode - SHELL_OFFSET);
  return signal ? `${exitCode}, which a shell gives for ${signal}` : `${exitCode}`;
}
