import type { CheckResult, EditedTest, Proof, RecordedEvent } from '../events.ts';
import { plural, someOf } from '../wording.ts';

/** One verdict as people read it, the same in every front end. */
export interface ReceiptItem {
  mark: string;
  text: string;
  tone: 'success' | 'error' | 'warning' | 'muted';
  /** Why nothing firmer can be said. */
  reason?: string;
  output?: string;
  command?: string;
}

const STATUSES: Record<CheckResult['status'], [mark: string, words: string, tone: ReceiptItem['tone']]> = {
  passed: ['✓', 'passed', 'success'],
  failed: ['✗', 'failed', 'error'],
  missing: ['–', 'missing', 'muted'],
  refused: ['⊘', 'refused', 'warning'],
  unavailable: ['–', 'unavailable', 'warning'],
  stale: ['○', 'stale', 'warning'],
  unrun: ['○', 'not run', 'warning'],
  unknown: ['?', 'unknown', 'warning'],
};

export function statusWords({ status, old, newErrors, oldErrors }: CheckResult): string {
  if (old) return 'failed before';
  return STATUSES[status][1] + (newErrors && oldErrors ? ` (${newErrors} new, ${oldErrors} old)` : '');
}

export function checkItem(result: CheckResult): ReceiptItem {
  const { name, command, status, old, reason, output } = result;
  const [mark, , tone] = STATUSES[status];
  const shown = status === 'failed' && !old ? output : undefined;
  return { mark, text: `${name} ${statusWords(result)}`, tone: old ? 'warning' : tone, reason, output: shown, command };
}

function proofItem({ verdict, count, old, reason, output, command }: Proof): ReceiptItem {
  const failing = count === 1 ? '1 test fails' : `${count ?? 'the changed'} tests fail`;
  const items: Record<Proof['verdict'], ReceiptItem> = {
    proved: { mark: '✓', text: `proved: ${failing} without this change`, tone: 'success' },
    weak: { mark: '✓', text: 'tests pass (not proved: they do not load without this change)', tone: 'success' },
    unproved: { mark: '!', text: 'unproved: the tests pass without this change too', tone: 'warning' },
    failing: old
      ? { mark: '✗', text: 'tests failed before', tone: 'warning' }
      : { mark: '✗', text: 'tests failing', tone: 'error', output, command },
    unknown: { mark: '?', text: 'proof unknown', tone: 'warning' },
  };
  return { ...items[verdict], reason };
}

function editItems(edits: readonly EditedTest[]): ReceiptItem[] {
  return (['removed', 'skipped', 'edited'] as const).flatMap((how) => {
    const names = edits
      .filter(({ change }) => change === how)
      .map(({ path, name }) => (name ? `“${name}” in ${path}` : path));
    const text = `${plural(names.length, 'existing test')} ${how}: ${someOf(names, { most: 3 })}`;
    return names.length ? { mark: '!', text, tone: 'warning' as const } : [];
  });
}

/** None for an event that holds no verdict. */
export function receiptItems(event: RecordedEvent): ReceiptItem[] {
  if (event.type === 'checks') return event.results.map(checkItem);
  if (event.type === 'proof') return [proofItem(event)];
  if (event.type !== 'receipt') return [];
  const { checks, proof, editedTests } = event;
  return [...checks.map(checkItem), ...(proof ? [proofItem(proof)] : []), ...editItems(editedTests)];
}
