import { Box } from 'ink';
import { type ReactNode, useEffect, useReducer } from 'react';
import { useStore } from 'zustand';
import type { Environment } from '../../../src/config/schema.ts';
import type { ImagePart } from '../../../src/protocol/messages.ts';
import type { Style } from '../../text/theme.ts';
import type { Actions } from '../state/actions.ts';
import { activityLabel, rule, TICK_MS } from '../components/activity-rule.tsx';
import { Composer } from './composer.tsx';
import type { Controller } from '../state/controller.ts';
import { Lines } from '../components/lines.tsx';
import { queueLines, taskLines } from '../components/task-list.tsx';
import { useScreen } from '../hooks/screen.ts';
import type { Progress } from '../state/progress.ts';

export interface PromptAreaProps {
  controller: Controller;
  actions: Actions;
  /** The rows above the status bar. */
  height: number;
  /** Under a question the draft keeps one `line`. Even `hidden`, an active composer takes keys. */
  shape: 'full' | 'line' | 'hidden';
  active: boolean;
}

const LISTING_MS = 10_000;
const MOST_TASKS = 6;
const MOST_QUEUED = 3;

async function readImage(env: Environment): Promise<ImagePart | undefined> {
  const bytes = await (await import('../../terminal/clipboard.ts')).readClipboardImage(env);
  return bytes && (await import('../../../src/workspace/image.ts')).imagePart(bytes);
}

async function listFiles(root: string, onFile: (file: string) => void): Promise<string[]> {
  const keep = (file: string): boolean => {
    onFile(file);
    return true;
  };
  return (await import('../../../src/workspace/files.ts')).listFiles(root, AbortSignal.timeout(LISTING_MS), { keep });
}

/** The composer between its two rules, under the task list and any queued steering. */
export function PromptArea({ controller, actions, height, shape, active }: PromptAreaProps): ReactNode {
  const { theme, columns } = useScreen();
  const { status, commands, turn, jobs, queue, todos } = useStore(controller.shown);
  const { app } = controller;
  const width = columns - 2;
  const planning = status.mode === 'plan';
  const tint = planning ? theme.plan : theme.border;
  const share = (most: number, part: number): number => Math.max(1, Math.min(most, Math.floor(height * part)));
  const pinned = [
    ...taskLines(todos, width, share(turn ? MOST_TASKS : 1, 0.18), theme),
    ...queueLines(queue, width, share(MOST_QUEUED, 0.1), theme),
  ];
  const full = shape === 'full';
  return (
    <Box flexDirection="column" display={shape === 'hidden' ? 'none' : 'flex'}>
      {full && <Lines lines={pinned.map((line) => ` ${line}`)} />}
      {full && <ActivityRule work={jobs.at(-1) ?? turn} tint={tint} />}
      <Composer
        draft={controller.draft}
        maxHeight={full ? Math.floor(height / 2) : 1}
        active={active}
        planning={planning}
        placeholder={turn ? 'Steer this turn' : planning ? 'What shall we plan? Nothing will be changed' : ''}
        commands={commands}
        history={() => app.prompts.list()}
        listFiles={(onFile) => listFiles(app.project.cwd, onFile)}
        readImage={() => readImage(app.env)}
        onSubmit={(submission) => {
          app.prompts.add(submission.text);
          actions.submit(submission);
        }}
        onRetract={() => controller.retract()}
        onHelp={() => controller.open({ kind: 'keys' })}
        onNotice={(text) => controller.hint(text)}
      />
      {full && <Lines lines={[` ${rule('', width, tint)}`]} />}
    </Box>
  );
}

/** The only thing that ticks, and only while there is work. Each tick also repaints the transcript's timers. */
function ActivityRule({ work, tint }: { work: Progress | undefined; tint: Style }): ReactNode {
  const { theme, keymap, columns } = useScreen();
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  const working = work !== undefined;
  useEffect(() => {
    if (!working) return;
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, [working]);
  const now = Date.now();
  // Most slash commands end at once, and would only flicker.
  const label =
    work && now - work.since >= TICK_MS / 2 ? activityLabel(work, now, keymap.label('stop'), columns - 6, theme) : '';
  return <Lines lines={[` ${rule(label, columns - 2, tint)}`]} />;
}
