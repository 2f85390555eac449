import path from 'node:path';
import { listFiles } from '../../../platform/fs/files.ts';
import { isWithin, statEntry } from '../../../platform/fs/paths.ts';
import { CairnError, UsageError } from '../../../protocol/errors.ts';
import { textOf } from '../../../protocol/messages.ts';
import { isCodeFile, isTestFile } from '../../test-results/index.ts';
import { readPast } from '../../undo/index.ts';
import type { AttemptSession, Runner } from '../batch/runner.ts';
import { type FileSet, filterFiles, overlay, readFileSet, writeFileSet } from '../file-set.ts';
import { warningsOf } from '../warnings.ts';
import { LessonMaker, type MakingOptions } from './make-lesson.ts';
import { Skip } from './prove.ts';
import prompt from './session-prompt.md';

const PRIVATE = /(^|\/)\.env(\.local)?$|^\.cairn\/lessons(\/|$)/;
const SHOWN_LINES = 10;

export interface SessionLesson {
  lessonId: string;
  /** The lesson's own. */
  folder: string;
  /** What makes it unfair, or easy to fool. */
  warnings: string[];
}

/** The project's own files now: none that is ignored, and none that a rule hides from the model. */
async function filesNow({ features }: AttemptSession, signal: AbortSignal): Promise<FileSet> {
  const { workspace, gate } = features.lessons.parts.context;
  const listed = new Set((await listFiles(workspace.root, signal)).filter((file) => gate.canRead(file)));
  const folders = new Set(['.']);
  for (const file of listed) for (let at = path.dirname(file); !folders.has(at); at = path.dirname(at)) folders.add(at);
  // The listing has no links, so those are taken from the folders that it leads to.
  return readFileSet(workspace.root, signal, ({ name, stats }) =>
    stats.isSymbolicLink() ? path.basename(name) === 'node_modules' : !listed.has(name) && !folders.has(name),
  );
}

/** The files before the session's first change and after its last. What it never touched is as it is now. */
async function treesOf(session: AttemptSession, signal: AbortSignal): Promise<{ starter: FileSet; answer: FileSet }> {
  const { workspace, gate } = session.features.lessons.parts.context;
  const past = await readPast(session.features.undo.parts);
  const { lost } = await past.before(0, signal);
  if (lost) throw new Skip(`its first files cannot be had, since ${lost}`);
  const changes = past
    .changedFrom(0)
    .filter((change) => isWithin(workspace.root, path.resolve(workspace.root, change.path)));
  if (!changes.some((change) => isTestFile(change.path) && change.after)) throw new Skip('it changes no tests');
  if (!changes.some((change) => isCodeFile(change.path))) throw new Skip('it changes no code');
  const touched = new Set(changes.map((change) => change.path));
  const others = filterFiles(
    await filesNow(session, signal),
    (name, { kind }) => kind !== 'folder' && !touched.has(name),
  );
  const treeOf = (side: 'before' | 'after'): FileSet => {
    const own: FileSet = new Map(changes.flatMap(({ path: name, [side]: entry }) => (entry ? [[name, entry]] : [])));
    return filterFiles(overlay(others, own), (name) => !PRIVATE.test(name) && gate.canRead(name));
  };
  return { starter: treeOf('before'), answer: treeOf('after') };
}

async function make(session: AttemptSession, maker: LessonMaker): Promise<SessionLesson> {
  const { session: stored } = session.features.lessons.parts.context;
  const { signal } = maker;
  const id = `${maker.prefix}-${stored.id.slice(0, 7)}`;
  if (maker.keeps(id)) throw new UsageError(`The lesson ${id} was made earlier. Add --force to make it again.`);
  await maker.checkReady();
  const [task, ...later] = stored.since(0).flatMap(({ entry }) => (entry.role === 'user' ? textOf(entry) : []));
  if (!task?.trim()) throw new Skip('it has no prompt to be the task');
  const trees = await treesOf(session, signal);
  const writeTrees = async (starter: string, answer: string): Promise<void> => {
    await writeFileSet(trees.starter, starter, signal);
    await writeFileSet(trees.answer, answer, signal);
  };
  const lesson = await maker.make({ id, task, prompt, origin: { session: stored.id }, writeTrees, report() {} });
  const steered = 'Its task is only the first of the prompts, and its tests may ask for what a later one did.';
  return { lessonId: id, folder: lesson.folder, warnings: [...warningsOf(lesson), ...(later.length ? [steered] : [])] };
}

/** Proves the session's tests anew, the way that attempts will be graded. */
export async function fromSession(runner: Runner, id: string, options: MakingOptions): Promise<SessionLesson> {
  const { project } = runner;
  if (project.storeError) throw project.storeError;
  const info = project.sessions.find(id);
  if (info.project !== project.id) throw new UsageError(`Session ${info.id} belongs to ${info.cwd}. Run this there.`);
  if (!statEntry(info.cwd))
    throw new CairnError(`Session ${info.id} worked in ${info.cwd}, which has gone, so its files cannot be had.`);
  const session = runner.resume(info.id, { cwd: info.cwd, context: false });
  const maker = new LessonMaker(session.features.lessons.parts, options);
  try {
    return await make(session, maker);
  } catch (error) {
    if (!(error instanceof Skip)) throw error;
    const remedy = 'A lesson needs tests that fail before the changes of a session, and pass after them.';
    const ending = error.output?.split('\n').slice(-SHOWN_LINES) ?? [];
    throw new CairnError([`Session ${info.id} makes no lesson: ${error.message}. ${remedy}`, ...ending].join('\n'));
  } finally {
    await maker.close();
    await session.close();
  }
}
