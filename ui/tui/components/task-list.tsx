import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { Todo } from '../../../src/index.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import { clamp } from '../hooks/scroll.ts';
import { Label } from './label.tsx';
import { Rule } from './rule.tsx';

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
  // With room for several, they stand under a heading of their own.
  const headed = maxHeight > 2;
  const rows = headed ? maxHeight - 1 : maxHeight;
  const first = clamp(current - Math.floor((rows - 1) / 2), 0, todos.length - rows);
  const progress = `${todos.filter(({ status }) => status === 'completed').length} of ${todos.length} done`;
  return (
    <>
      {headed && (
        <Rule dashed>
          <Label color="muted">Tasks · {progress}</Label>
        </Rule>
      )}
      {[...todos.entries()].slice(first, first + rows).map(([index, { text, status }]) => (
        <Box key={index} columnGap={2} marginLeft={headed ? 2 : 0}>
          <Label>
            {MARKS[status]}{' '}
            <Label color={status === 'in_progress' ? undefined : 'muted'} bold={status === 'in_progress'}>
              {sanitizeLine(text)}
            </Label>
          </Label>
          {index === current && !headed && (
            <Box flexShrink={0}>
              <Label color="faint">{progress}</Label>
            </Box>
          )}
        </Box>
      ))}
    </>
  );
}
