import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { type Catalogue, readFolders, type Source, type SourceFolder } from '../../config/catalogue/catalogue.ts';
import { listOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { trustedFolders } from '../../config/catalogue/sources.ts';
import { packageRoot } from '../../config/package-root.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { CairnError, UsageError } from '../../protocol/errors.ts';
import { isObject, parseJson } from '../../protocol/json.ts';
import type { ProjectContext } from '../context.ts';
import { EXPECTED_FILE, type Expected, expectedSchema } from './grading/expected.ts';

export interface Lesson {
  name: string;
  title: string;
  topics: string[];
  /** Absent when the user always says what to do. */
  task?: string;
  /** Added to the system prompt. */
  prompt: string;
  /** The grading command. Absent when `lesson.mjs` grades. */
  evaluate?: string;
  setup?: string;
  /** What the sandbox lets `setup` reach. */
  hosts?: string[];
  /** What it was made from, and where. */
  commit?: string;
  repository?: string;
  /** With this, an attempt is graded by its tests' names, under the lesson's own runner settings and dependencies. */
  expected?: Expected;
  /** Seconds that grading may take. */
  timeout: number;
  /** Absolute, with links resolved. */
  folder: string;
  source: Source;
}

type LessonSources = Pick<ProjectContext, 'paths' | 'folders' | 'untrusted'>;

export const SCRIPT = 'lesson.mjs';
export const DEFAULT_GRADING_SECONDS = 120;
const MAX_SECONDS = 86_400;

const TEXT_FIELDS = ['title', 'task', 'evaluate', 'setup'];

const text = z
  .union([z.string(), z.number(), z.boolean()], 'must be text, so put it in quotes')
  .transform((value) => String(value).trim());

const fieldsSchema = z.object({
  title: text.optional(),
  topics: z
    .unknown()
    .optional()
    .transform((value) => listOf(value) ?? []),
  task: text.optional(),
  evaluate: text.optional(),
  setup: text.optional(),
  hosts: z.unknown().optional().transform(listOf),
  // Lessons may have had fields of these names as remarks of their own.
  commit: z
    .string()
    .regex(/^[\da-f]{40,}$/)
    .optional()
    .catch(undefined),
  repository: z.string().refine(path.isAbsolute).optional().catch(undefined),
  timeout: z
    .number(`must be a number of seconds, up to ${MAX_SECONDS}`)
    .positive()
    .max(MAX_SECONDS)
    .default(DEFAULT_GRADING_SECONDS),
});

/** Made from a project's own history, where its answer lies. */
export function isMined({ expected, commit }: Lesson): boolean {
  return Boolean(expected ?? commit);
}

function readExpected(entry: string): Expected | undefined {
  const file = readPlainText(path.join(entry, EXPECTED_FILE));
  const data = file === undefined ? undefined : parseJson(file);
  // A lesson may have a file of this name for its own grader.
  if (file === undefined || (data !== undefined && !(isObject(data) && 'passing' in data))) return undefined;
  const expected = expectedSchema.safeParse(data).data;
  if (expected) return expected;
  throw new CairnError(`its ${EXPECTED_FILE} must be JSON, with a list of test names as "passing"`);
}

export function builtInFolder(): string {
  return path.join(packageRoot(), 'src/features/lessons/built-in');
}

/** Throws with the reason, as a clause, when the folder is no sound lesson. */
export function readLesson(entry: string, source: Source): Lesson {
  const file = readPlainText(path.join(entry, 'lesson.md'));
  if (file === undefined) throw new CairnError('it has no lesson.md');
  const { fields, body } = parseFrontMatter(file, { asWritten: TEXT_FIELDS });
  const given = Object.entries(fields).filter(([, value]) => value !== null);
  const { data, error } = fieldsSchema.safeParse(Object.fromEntries(given));
  if (!data)
    throw new CairnError(error.issues.map((issue) => `"${issue.path[0]?.toString()}" ${issue.message}`).join('; '));
  const scripted = fs.existsSync(path.join(entry, SCRIPT));
  if (!scripted && body === file.trim())
    throw new CairnError('its lesson.md must start with fields between two --- lines');
  if (!scripted && !data.evaluate) throw new CairnError(`it has neither an "evaluate" command nor a ${SCRIPT}`);
  const name = path.basename(entry);
  const evaluate = scripted ? undefined : data.evaluate;
  const folder = fs.realpathSync(entry);
  return {
    ...data,
    name,
    title: data.title || name,
    evaluate,
    expected: readExpected(entry),
    prompt: body,
    folder,
    source,
  };
}

/** Reads the folders anew at each call. */
export function loadLessons(project: LessonSources): Catalogue<Lesson> {
  const folders: SourceFolder[] = [
    { source: 'built-in', folder: builtInFolder() },
    ...trustedFolders('lessons', project),
  ];
  return readFolders(folders, (entry, source) =>
    fs.statSync(entry).isDirectory() ? readLesson(entry, source) : undefined,
  );
}

export function describeProblem({ path: folder, reason }: Catalogue<Lesson>['problems'][number]): string {
  return `The lesson in ${folder} cannot be loaded: ${reason.replace(/\.$/, '')}.`;
}

function matcher(pattern: string): (name: string) => boolean {
  return (name) => (pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern);
}

/** An untrusted or broken lesson is an error even when it shadows a sound one, which would grade something else. */
function lessonsNamed(
  project: LessonSources,
  { items, problems }: Catalogue<Lesson>,
  pattern: string,
): [Lesson, ...Lesson[]] {
  const { paths, folders } = project;
  const matches = matcher(pattern);
  const [first, ...others] = items.filter(({ name }) => matches(name));
  const waiting = project.untrusted.length > 0 ? loadLessons({ paths, folders, untrusted: [] }).items : [];
  if (waiting.some(({ name, source }) => source === 'project' && (first ? name === pattern : matches(name))))
    throw new UsageError(
      `The lesson "${pattern}" is this project's own, and the project is not trusted. Open cairn here to trust it, or add --trust.`,
    );
  const broken = problems.find((problem) => path.basename(problem.path) === pattern);
  if (broken && first?.source !== 'project') throw new UsageError(`${describeProblem(broken)} Mend it and try again.`);
  if (first) return [first, ...others];
  throw new UsageError(
    `There is no lesson "${pattern}". The lessons are: ${items.map(({ name }) => name).join(', ')}.`,
  );
}

export function findLesson(project: LessonSources, name: string): Lesson {
  return lessonsNamed(project, loadLessons(project), name)[0];
}

/** Each lesson once, in the order given. An id may end in `*`. */
export function findLessons(project: LessonSources, patterns: string[]): Lesson[] {
  const catalogue = loadLessons(project);
  return [...new Set(patterns.flatMap((pattern) => lessonsNamed(project, catalogue, pattern)))];
}
