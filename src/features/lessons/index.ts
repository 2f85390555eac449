import path from 'node:path';
import { isWithin } from '../../platform/fs/paths.ts';
import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import type { ActiveCall } from '../../protocol/turn.ts';
import { describeOutcome, type Outcome, type OutcomeSource } from '../../store/session-info.ts';
import { isTestRun } from '../checks/index.ts';
import type { FeatureContext, ProjectContext } from '../context.ts';
import type { Copies } from '../copies/index.ts';
import { type Binding, bindingSchema, type LessonParts } from './binding.ts';
import { lessonCommands } from './commands.ts';
import { NOT_STARTED } from './not-started.ts';

export type { LessonRunOptions, Lessons } from './api.ts';
export type { Attempt as LessonAttempt, Shard } from './batch/plan.ts';
export type { BatchWatcher, ReportedResult as LessonResult } from './batch/run-batch.ts';
export type { Score as LessonScore } from './batch/scores.ts';
export type { Lesson } from './lesson.ts';
export type { CommitLessons, CommitOptions, Finding as CommitFinding } from './making/from-commits.ts';
export type { SessionLesson } from './making/from-session.ts';
export type { MakingOptions } from './making/make-lesson.ts';
export type { LessonStartOptions } from './take-up.ts';

export const loadLessonsApi = (): Promise<typeof import('./api.ts')> => import('./api.ts');
export const loadTakeUp = (): Promise<typeof import('./take-up.ts')> => import('./take-up.ts');

export async function lessonIds(project: ProjectContext): Promise<string[]> {
  return (await import('./lesson.ts')).loadLessons(project).items.map(({ name }) => name);
}

const BINDING = 'choice:lesson';

export interface LessonsFeature extends Extension {
  parts: LessonParts;
}

/** A refusal throws, and neither a timeout nor a background start has an exit code. */
async function testOutcome({ touches, readOnly }: ActiveCall, { display }: ToolResult): Promise<Outcome | undefined> {
  const exitCode = display?.kind === 'output' ? display.exitCode : undefined;
  if (!touches.command || readOnly || exitCode === undefined || NOT_STARTED.includes(exitCode)) return undefined;
  if (!(await isTestRun(touches.command))) return undefined;
  return exitCode === 0 ? 'green' : 'red';
}

/** The session's lesson, and its outcome. */
export function openLessons(context: FeatureContext, copies: Copies): LessonsFeature {
  const { session, workspace, statusChanged } = context;
  const binding = (): Binding | undefined => session.get(BINDING, bindingSchema);

  function label(outcome: Outcome, source: OutcomeSource, note?: string): void {
    session.update({ outcome, outcomeSource: outcome === 'unlabeled' ? null : source, outcomeNote: note || null });
    statusChanged();
  }

  function filesChanged(paths: string[]): void {
    const { outcomeSource } = session.info;
    if (outcomeSource && outcomeSource !== 'manual') label('unlabeled', outcomeSource);
    const bound = session.info.lessonId && binding();
    if (bound && paths.some((file) => isWithin(bound.folder, path.resolve(workspace.root, file))))
      session.set(BINDING, { ...bound, altered: true });
  }

  const inherited: Extension = {
    sections() {
      const prompt = binding()?.prompt;
      return prompt ? [{ name: 'lesson', render: () => prompt }] : [];
    },
    async aroundCall(call, run) {
      const result = await run();
      if (result.ok !== false && call.touches.writes?.length) filesChanged(call.touches.writes);
      const outcome = await testOutcome(call, result);
      if (outcome && (session.info.outcomeSource ?? 'bash_infer') === 'bash_infer') label(outcome, 'bash_infer');
      return result;
    },
  };

  function bind(next: Binding | undefined): void {
    const { lessonId, outcomeSource } = session.info;
    if (outcomeSource === 'lesson_evaluate' && next?.name !== lessonId) label('unlabeled', outcomeSource);
    session.set(BINDING, next);
    session.update({ lessonId: next?.name ?? null });
    statusChanged();
  }

  const parts = { context, copies, binding, bind, label };
  return {
    ...inherited,
    parts,
    commands: bindCommands(lessonCommands, { lessons: parts }),
    forSubAgent: () => inherited,
    onEvent(event) {
      if (event.type === 'files_changed' && event.paths.length > 0) filesChanged(event.paths);
    },
    badges() {
      const { lessonId } = session.info;
      return [lessonId ? `lesson ${lessonId}` : '', describeOutcome(session.info)].filter(Boolean);
    },
  };
}
