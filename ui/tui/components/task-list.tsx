import type { Todo } from '../../../src/protocol/display.ts';
import { renderDisplay } from '../../text/display.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Theme } from '../../text/theme.ts';
import { truncate, widthOf } from '../../text/width.ts';

/** The tasks around the current one, a row each, until all are done. */
export function taskLines(todos: Todo[], width: number, height: number, theme: Theme): string[] {
  const active = todos.findIndex(({ status }) => status === 'in_progress');
  const current = active >= 0 ? active : todos.findIndex(({ status }) => status === 'pending');
  if (current < 0) return [];
  const first = Math.max(0, Math.min(current - Math.floor((height - 1) / 2), todos.length - height));
  const items = todos.slice(first, first + height).map((todo) => ({ ...todo, text: sanitizeLine(todo.text) }));
  const done = todos.filter(({ status }) => status === 'completed').length;
  const count = theme.faint(`  ${done} of ${todos.length} done`);
  return renderDisplay({ kind: 'todos', items }, Number.POSITIVE_INFINITY, theme).map((line, index) =>
    first + index === current ? truncate(line, width - widthOf(count)) + count : truncate(line, width),
  );
}

/** The latest steering that waits for the next step. */
export function queueLines(queue: string[], width: number, height: number, theme: Theme): string[] {
  const note = theme.faint(`  ${queue.length > height ? `${queue.length} ` : ''}queued · ↑ to edit`);
  return queue.slice(-height).map((text, index, shown) => {
    const suffix = index === shown.length - 1 ? note : '';
    return truncate(theme.muted(`↳ ${sanitizeLine(text.slice(0, width * 4))}`), width - widthOf(suffix)) + suffix;
  });
}
