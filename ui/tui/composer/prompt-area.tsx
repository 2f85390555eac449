import { Box } from 'ink';
import type { ReactNode } from 'react';
import type { CommandInfo } from '../../../src/index.ts';
import { ActivityRule } from '../components/activity-rule.tsx';
import { Queue } from '../components/queue.tsx';
import { TaskList } from '../components/task-list.tsx';
import type { SessionState } from '../session/session-store.ts';
import { Composer, type ComposerServices } from './composer.tsx';

export interface PromptAreaProps {
  state: SessionState;
  commands: readonly CommandInfo[];
  services: ComposerServices;
  /** The rows above the status bar. */
  height: number;
  /** Under a question the draft keeps one `line`. Even `hidden`, an active composer takes keys. */
  shape: 'full' | 'line' | 'hidden';
  active: boolean;
}

const MOST_TASKS = 7;
const MOST_QUEUED = 3;

/** The composer between its two rules, under the task list and any queued steering. */
export function PromptArea({ state, commands, services, height, shape, active }: PromptAreaProps): ReactNode {
  const { status, turn, operations, queue, later } = state;
  const planning = status.mode === 'plan';
  const color = planning ? 'plan' : 'border';
  const share = (most: number, part: number): number => Math.max(1, Math.min(most, Math.floor(height * part)));
  const full = shape === 'full';
  return (
    <Box flexDirection="column" display={shape === 'hidden' ? 'none' : 'flex'}>
      {full && (
        <Box marginX={1} flexDirection="column">
          <TaskList todos={status.todos} maxHeight={share(turn ? MOST_TASKS : 1, 0.18)} />
          <Queue steering={queue} later={later.map(({ text }) => text)} maxHeight={share(MOST_QUEUED, 0.1)} />
          <ActivityRule progress={operations.at(-1) ?? turn} color={color} />
        </Box>
      )}
      <Composer
        {...services}
        maxHeight={full ? Math.floor(height / 2) : 1}
        active={active}
        planning={planning}
        steering={turn !== undefined}
        placeholder={turn ? 'Steer this turn' : planning ? 'What shall we plan? Nothing will be changed' : ''}
        commands={commands}
      />
      {full && (
        <Box marginX={1} flexDirection="column">
          <ActivityRule color={color} />
        </Box>
      )}
    </Box>
  );
}
