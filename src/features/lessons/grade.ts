import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { CommandOutcome } from '../../protocol/workspace.ts';
import { NOT_STARTED } from './binding.ts';
import { copyWorkspace, layOver, withScratchFolder } from './copy-tree.ts';
import { builtInFolder, type Lesson, SCRIPT } from './lesson.ts';
import { type LessonShell, shellQuote } from './lesson-shell.ts';

export interface Grade {
  outcome: 'green' | 'red' | 'error';
  /** Why, in one sentence. */
  summary: string;
  /** What the grader printed. */
  feedback: string;
}

type Run = (command: string) => Promise<CommandOutcome>;

/** An interpreter whose script is missing exits as if the script had failed. */
const INTERPRETED = /^(?:(?:ba|da|z)?sh|node(?: --test)?|python[\d.]*|ruby|perl) +(\w[\w./-]*\.\w+)(?: |$)/;

const SCRIPT_VERDICTS = {
  green: `${SCRIPT} passed it.`,
  red: `${SCRIPT} failed it.`,
  error: `${SCRIPT} could not run.`,
};

/** A solution that hangs or crashes its grader has failed, and must count against its model. */
function cutShort({ ended, output }: CommandOutcome, { timeout }: Lesson): Grade {
  const summary =
    ended === 'timeout' ? `Grading was stopped at its time limit of ${timeout} s.` : 'Grading ended with no verdict.';
  return { outcome: 'red', summary, feedback: output };
}

async function gradeByCommand(lesson: Lesson, command: string, copy: string, run: Run): Promise<Grade> {
  const script = INTERPRETED.exec(command)?.[1];
  const missing = script && !fs.existsSync(path.join(copy, script));
  const ran = await run(command);
  const { exitCode, output: feedback } = ran;
  if (exitCode === undefined) return cutShort(ran, lesson);
  if (exitCode === 0) return { outcome: 'green', summary: 'The grader passed it.', feedback };
  if (missing) return { outcome: 'error', summary: `The grader could not run: there is no ${script}.`, feedback };
  if (NOT_STARTED.includes(exitCode))
    return { outcome: 'error', summary: `The grader could not run (exit ${exitCode}).`, feedback };
  return { outcome: 'red', summary: `The grader failed it (exit ${exitCode}).`, feedback };
}

/** The script may load the solution, which can exit 0, so the verdict is a line that only the runner can write. */
async function gradeByScript(lesson: Lesson, run: Run): Promise<Grade> {
  const seal = randomUUID();
  const words = [
    process.execPath,
    path.join(builtInFolder(), 'run-script.mjs'),
    path.join(lesson.folder, SCRIPT),
    seal,
  ];
  const ran = await run(words.map(shellQuote).join(' '));
  const [feedback = '', verdict = ''] = ran.output.split(seal);
  const outcome = (['green', 'red', 'error'] as const).find((word) => verdict.startsWith(word));
  return outcome ? { outcome, summary: SCRIPT_VERDICTS[outcome], feedback: feedback.trim() } : cutShort(ran, lesson);
}

/** Grades a copy of `root` with the grader's files laid over it. Rejects only when it is interrupted. */
export async function grade(lesson: Lesson, root: string, shell: LessonShell, signal: AbortSignal): Promise<Grade> {
  try {
    return await withScratchFolder(async (copy) => {
      await copyWorkspace(root, copy, signal);
      await layOver(followLinks(path.join(lesson.folder, 'grader')), copy, signal);
      const run: Run = (command) => shell(command, { lesson, root: copy, seconds: lesson.timeout, signal });
      return lesson.evaluate ? gradeByCommand(lesson, lesson.evaluate, copy, run) : gradeByScript(lesson, run);
    });
  } catch (error) {
    signal.throwIfAborted();
    return { outcome: 'error', summary: `The grader could not run. ${messageOf(error)}`, feedback: '' };
  }
}
