import path from 'node:path';
import * as z from 'zod';
import { isWithin } from '../../platform/fs/paths.ts';
import type { ActiveCall, Extension } from '../../protocol/extension.ts';
import type { ToolResult } from '../../protocol/tool.ts';
import { type Outcome, type OutcomeSource, SOURCE_WORDS } from '../../store/session-info.ts';
import type { Scope } from '../context.ts';

const BINDING = 'choice:lesson';
const bindingSchema = z.object({
  name: z.string(),
  prompt: z.string(),
  folder: z.string(),
  /** The session has changed the lesson's own files since it was bound. */
  altered: z.boolean().optional(),
});

export type Binding = z.infer<typeof bindingSchema>;

export interface LessonFeature extends Extension {
  binding(): Binding | undefined;
  /** Undefined leaves the session with no lesson. */
  bind(binding: Binding | undefined): void;
  label(outcome: Outcome, source: OutcomeSource, note?: string): void;
}

/** What a shell exits with when it could not start the program. */
export const NOT_STARTED = [126, 127];

/** A refusal throws, and neither a timeout nor a background start has an exit code. */
async function testOutcome({ touches, readOnly }: ActiveCall, { display }: ToolResult): Promise<Outcome | undefined> {
  const exitCode = display?.kind === 'output' ? display.exitCode : undefined;
  if (!touches.command || readOnly || exitCode === undefined || NOT_STARTED.includes(exitCode)) return undefined;
  const { isTestRun } = await import('../checks/test-command.ts');
  if (!(await isTestRun(touches.command))) return undefined;
  return exitCode === 0 ? 'green' : 'red';
}

/** The session's lesson, and its outcome. */
export function openLesson({ session, workspace, emit }: Scope): LessonFeature {
  const binding = (): Binding | undefined => session.get(BINDING, bindingSchema);

  function label(outcome: Outcome, source: OutcomeSource, note?: string): void {
    session.update({ outcome, outcomeSource: outcome === 'unlabeled' ? null : source, outcomeNote: note || null });
    emit({ type: 'status' });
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
      return prompt ? [{ name: 'lesson', key: prompt, render: () => prompt }] : [];
    },
    async aroundCall(call, run) {
      const result = await run();
      if (result.ok !== false && call.touches.writes?.length) filesChanged(call.touches.writes);
      const outcome = await testOutcome(call, result);
      if (outcome && (session.info.outcomeSource ?? 'bash_infer') === 'bash_infer') label(outcome, 'bash_infer');
      return result;
    },
  };

  return {
    ...inherited,
    binding,
    label,
    forSubAgent: () => inherited,
    bind(next) {
      const { lessonId, outcomeSource } = session.info;
      if (outcomeSource === 'lesson_evaluate' && next?.name !== lessonId) label('unlabeled', outcomeSource);
      session.set(BINDING, next);
      session.update({ lessonId: next?.name ?? null });
      emit({ type: 'status' });
    },
    onEvent(event) {
      if (event.type === 'files_changed' && event.paths.length > 0) filesChanged(event.paths);
    },
    badges() {
      const { lessonId, outcome, outcomeSource } = session.info;
      return [
        lessonId ? `lesson ${lessonId}` : [],
        outcomeSource ? `${outcome} (${SOURCE_WORDS[outcomeSource]})` : [],
      ].flat();
    },
  };
}
