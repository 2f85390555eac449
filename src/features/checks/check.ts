import type { Display } from '../../protocol/display.ts';
import type { CheckResult } from '../../protocol/events.ts';

export const CHECK_KINDS = ['typecheck', 'build', 'lint', 'test'] as const;

export type CheckKind = (typeof CHECK_KINDS)[number];

export interface Check {
  name: string;
  /** Absent when the project has no such check. */
  command?: string;
  /** From the user's settings, so it needs no approval. */
  configured?: boolean;
}

export interface CheckSettings {
  commands?: string[];
  when?: 'finish' | 'batch' | 'never';
  /** Seconds. */
  timeout?: number;
}

/** The results as the model reads them. */
export function describeResults(results: CheckResult[]): string {
  return results
    .map(({ name, command, status, output }) => {
      if (status === 'missing') return `${name}: missing. The project defines no such check.`;
      const label = command === name ? name : `${name} (${command})`;
      return `${label}: ${status}${output ? `\n${output}` : ''}`;
    })
    .join('\n\n');
}

export function hasFailed({ status }: CheckResult): boolean {
  return status === 'failed';
}

/** At least one check ran, and every one that exists passed. */
export function allPassed(results: CheckResult[]): boolean {
  const present = results.filter(({ status }) => status !== 'missing');
  return present.length > 0 && present.every(({ status }) => status === 'passed');
}

const MARKS = { passed: '✓', failed: '✗', missing: '–', refused: '⊘' };

/** The results as the user reads them. */
export function displayResults(results: CheckResult[]): Display {
  const width = Math.max(...results.map(({ name }) => name.length));
  const lines = results.flatMap(({ name, command = name, status, output }) => [
    `${MARKS[status]} ${name.padEnd(width)}  ${status.padEnd(7)}  ${command === name ? '' : command}`.trimEnd(),
    ...(output?.split('\n').map((line) => `    ${line}`.trimEnd()) ?? []),
  ]);
  return { kind: 'output', text: lines.join('\n') };
}
