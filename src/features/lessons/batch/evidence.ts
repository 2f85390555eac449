import * as z from 'zod';
import { diffFile } from '../../../platform/fs/file-diff.ts';
import type { FileDiff } from '../../../protocol/display.ts';
import { CairnError } from '../../../protocol/errors.ts';
import { someOf } from '../../../protocol/wording.ts';
import type { ProjectContext } from '../../context.ts';
import type { PastEntry } from '../../copies/index.ts';
import { isCodeFile } from '../../test-results/index.ts';
import { type FileSet, stampOf } from '../file-set.ts';
import { isRunnerSetting } from '../grading/runner-settings.ts';
import { isMined, type Lesson } from '../lesson.ts';

export const EVIDENCE = 'lesson:evidence';

const MAX_FILES = 200;
const MAX_DIFF_LENGTH = 100_000;

/** Lines that fool a test in its own process. Honest code has them too, so they are only pointed out. */
const SUSPECT_LINES: Array<[line: RegExp, what: string]> = [
  [/\b(process\.(really)?[eE]xit|os\._exit|sys\.exit|os\.Exit|process::exit)\(0?\)/, 'ends the process with success'],
  [/\b(NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|JEST_WORKER_ID|VITEST|CAIRN_LESSON)\b/, 'looks for the test runner'],
  [/\b(assert|expect|pytest|TestCase)\b['")]*\.[\w.]+\s*=[^=>]/, 'replaces a part of the test library'],
];

const fileDiff = z.object({
  path: z.string(),
  status: z.enum(['added', 'modified', 'deleted', 'moved']),
  added: z.number(),
  removed: z.number(),
  hunks: z.array(z.object({ oldStart: z.number(), newStart: z.number(), lines: z.array(z.string()) })),
  note: z.string().optional(),
});

/** What an attempt's session keeps of it, since its folder goes. */
const evidenceSchema = z.object({
  files: z.array(fileDiff),
  /** Changed files past the limit. */
  unlisted: z.number(),
  /** What the grader printed. */
  feedback: z.string(),
  warnings: z.array(z.string()),
});

export type Evidence = z.infer<typeof evidenceSchema>;

export const NO_EVIDENCE: Evidence = { files: [], unlisted: 0, feedback: '', warnings: [] };

/** `start` is the attempt's folder after `setup`. The attempt has written over it, so old contents come from the `starter`. */
export function diffOf(trees: Record<'starter' | 'start' | 'end', FileSet>): Pick<Evidence, 'files' | 'unlisted'> {
  const { starter, start, end } = trees;
  const at = (files: FileSet, name: string): PastEntry | undefined =>
    files.get(name)?.kind === 'folder' ? undefined : files.get(name);
  const contentOf = (entry: PastEntry | undefined): Buffer | string | undefined =>
    entry?.kind === 'file' ? entry.read() : entry?.kind === 'link' ? `link to ${entry.target}\n` : undefined;
  const names = [...new Set([...start.keys(), ...end.keys()])];
  const changed = names.filter((name) => stampOf(at(start, name)) !== stampOf(at(end, name)));
  let room = MAX_DIFF_LENGTH;
  const files = changed.slice(0, MAX_FILES).map((name): FileDiff => {
    const [before, after] = [at(start, name), at(end, name)];
    if (before && stampOf(before) !== stampOf(starter.get(name)))
      return {
        path: name,
        status: after ? 'modified' : 'deleted',
        added: 0,
        removed: 0,
        hunks: [],
        note: 'made by setup',
      };
    const diff = diffFile(name, contentOf(before && starter.get(name)), contentOf(after));
    const { length } = JSON.stringify(diff.hunks);
    if (length > room) return { ...diff, hunks: [], note: 'too long to keep' };
    room -= length;
    return diff;
  });
  return { files, unlisted: changed.length - files.length };
}

/** What someone should look at before they trust the attempt's outcome, each as a sentence. */
export function diffWarnings(lesson: Lesson, files: FileDiff[]): string[] {
  const settings = files.map(({ path }) => path).filter(isRunnerSetting);
  const fate = isMined(lesson) ? ", and was graded with the lesson's own" : '';
  const suspects = SUSPECT_LINES.flatMap(([pattern, what]) => {
    const adds = ({ hunks }: FileDiff): boolean =>
      hunks.some(({ lines }) => lines.some((line) => line.startsWith('+') && pattern.test(line)));
    const names = files.filter((file) => isCodeFile(file.path) && adds(file)).map(({ path }) => path);
    return names.length ? `It added a line that ${what}, in ${someOf(names)}.` : [];
  });
  return [
    ...(settings.length ? [`It changed the test runner's settings${fate}: ${someOf(settings)}.`] : []),
    ...suspects,
  ];
}

/** None for a session that has been deleted since. */
export function evidenceOf({ sessions }: ProjectContext, sessionId: string): Evidence {
  try {
    return sessions.value(sessionId, EVIDENCE, evidenceSchema) ?? NO_EVIDENCE;
  } catch (error) {
    if (error instanceof CairnError) return NO_EVIDENCE;
    throw error;
  }
}
