import type { Execution } from '../execute.ts';

const NOT_FOUND = [
  /^\S*sh: (?:line )?(?:\d+: )?(\S+): (?:(?:command )?not found|No such file or directory)$/m,
  /^\S*: (?:line )?\d+: (\S+): (?:command )?not found$/m,
  /^g?make(?:\[\d+\])?: (\S+): (?:No such file or directory|Command not found)$/m,
  /^error: no such command: `(.+)`|^error: '(.+)' is not installed for the toolchain/m,
  /^error: Failed to spawn: `(.+)`|^Command not found: (\S+)$/m,
  /^\S*python[\d.]*: No module named (\S+)$/m,
];

/** The program that a command could not start, if that is all that went wrong. */
export function missingProgram({ exitCode, output }: Execution): string | undefined {
  if (exitCode === 0 || /: (fatal )?error\b|^error\[|^ *(not ok|FAIL)/m.test(output)) return undefined;
  for (const pattern of NOT_FOUND) {
    const [, name, other] = pattern.exec(output) ?? [];
    if (name ?? other) return name ?? other;
  }
  return undefined;
}
