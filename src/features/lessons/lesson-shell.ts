import { maskKeys } from '../../config/secrets.ts';
import { OutputCap } from '../../platform/process/output-cap.ts';
import { shellQuote } from '../../platform/process/quote.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { ProjectContext } from '../context.ts';
import type { Ran } from './grading/verdict.ts';
import type { Lesson } from './lesson.ts';
import { ownCommandView } from './secrecy.ts';

const MAX_READ_BYTES = 32 * 1024 * 1024;

export interface OwnCommand {
  project: ProjectContext;
  lesson: Lesson;
  /** A workspace or a copy, whose sandbox confines the command. */
  place: Pick<Workspace, 'run'>;
  seconds: number;
  signal: AbortSignal;
  /** More that the sandbox lets it reach. */
  hosts?: string[];
}

/** Runs one of a lesson's own commands. Rejects when it is interrupted. */
export async function runOwnCommand(command: string, how: OwnCommand): Promise<Ran> {
  const { project, lesson, place, seconds, signal, hosts } = how;
  const whole = new OutputCap(MAX_READ_BYTES);
  // Under an inherited NODE_TEST_CONTEXT, `node --test` runs nothing and exits 0.
  const line = `unset NODE_TEST_CONTEXT; export CAIRN_LESSON=${shellQuote(lesson.folder)}; ${command}`;
  const outcome = await place.run(line, {
    signal,
    timeoutMs: seconds * 1000,
    sandboxView: { ...ownCommandView(lesson, command, project), hosts },
    onData: (chunk) => whole.add(chunk),
  });
  signal.throwIfAborted();
  const mask = (text: string): string => maskKeys(text.trimEnd(), project.providers.secrets());
  return { ...outcome, output: mask(outcome.output), whole: mask(whole.text()) };
}
