import type { Display } from '../../protocol/display.ts';
import type { CheckResult } from '../../protocol/events.ts';
import { checkItem, statusWords } from '../../protocol/verdicts/receipt.ts';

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
  allowOld?: boolean;
  prove?: boolean;
  /** Seconds. */
  timeout?: number;
}

/** The results as the model reads them. */
export function describeResults(results: CheckResult[]): string {
  return results
    .map((result) => {
      const { name, command, status, reason, output } = result;
      if (status === 'missing') return `${name}: missing. The project defines no such check.`;
      const label = command === name ? name : `${name} (${command})`;
      return `${label}: ${statusWords(result)}${reason ? ` (${reason})` : ''}${output ? `\n${output}` : ''}`;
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

/** The results as the user reads them. */
export function displayResults(results: CheckResult[]): Display {
  const width = Math.max(...results.map(({ name }) => name.length));
  const lines = results.flatMap((result) => {
    const { name, command = name, reason, output } = result;
    const details = [reason ?? [], output?.split('\n') ?? []].flat();
    return [
      `${checkItem(result).mark} ${name.padEnd(width)}  ${statusWords(result).padEnd(7)}  ${command === name ? '' : command}`.trimEnd(),
      ...details.map((line) => `    ${line}`.trimEnd()),
    ];
  });
  return { kind: 'output', text: lines.join('\n') };
}
