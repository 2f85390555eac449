import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Todo } from '../../../src/index.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { clamp } from '../hooks/scroll.ts';
import { Label } from './label.tsx';

const MARKS = {
  completed: <Label color="success">✓</Label>,
  in_progress: <Label color="accent">◐</Label>,
  pending: <Label color="muted">○</Label>,
};

/** The tasks around the current one, a row each, until all are done. */
export function TaskList({ todos, maxHeight }: { todos: readonly Todo[]; maxHeight: number }): ReactNode {
  const active = todos.findIndex(({ status }) => status === 'in_progress');
  const current = active >= 0 ? active : todos.findIndex(({ status }) => status === 'pending');
  if (current < 0) return null;
  const first = clamp(current - Math.floor((maxHeight - 1) / 2), 0, todos.length - maxHeight);
  const done = todos.filter(({ status }) => status === 'completed').length;
  return [...todos.entries()].slice(first, first + maxHeight).map(([index, { text, status }]) => (
    <Box key={index} columnGap={2}>
      <Label>
        {MARKS[status]}{' '}
        <Label color={status === 'completed' ? 'muted' : undefined} bold={status === 'in_progress'}>
          {sanitizeLine(text)}
        </Label>
      </Label>
      {index === current && (
        <Box flexShrink={0}>
          <Label color="faint">
            {done} of {todos.length} done
          </Label>
        </Box>
      )}
    </Box>
  ));
}
