import { maskKeys } from '../../config/secrets.ts';
import type { CommandOutcome } from '../../protocol/workspace.ts';
import type { FeatureContext } from '../context.ts';
import type { Lesson } from './lesson.ts';

/** Runs a lesson's own command in a folder. Rejects when it is interrupted. */
export type LessonShell = (
  command: string,
  place: { lesson: Lesson; root: string; seconds: number; signal: AbortSignal },
) => Promise<CommandOutcome>;

export function shellQuote(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The commands are confined as the session's own are. */
export function lessonShell({ project, workspaceAt }: FeatureContext): LessonShell {
  return async (command, { lesson, root, seconds, signal }) => {
    const workspace = await workspaceAt(root);
    // Under an inherited NODE_TEST_CONTEXT, `node --test` runs nothing and exits 0.
    const line = `unset NODE_TEST_CONTEXT; export CAIRN_LESSON=${shellQuote(lesson.folder)}; ${command}`;
    const outcome = await workspace.run(line, { signal, timeoutMs: seconds * 1000 });
    signal.throwIfAborted();
    return { ...outcome, output: maskKeys(outcome.output.trimEnd(), project.providers.secrets()) };
  };
}
