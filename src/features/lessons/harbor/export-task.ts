import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { packageRoot } from '../../../config/package-root.ts';
import { followLinks, isWithin } from '../../../platform/fs/paths.ts';
import { CairnError, codeOf, messageOf, UsageError } from '../../../protocol/errors.ts';
import { taskOf } from '../batch/plan.ts';
import { layOver, placeWhole } from '../copy-tree.ts';
import { type FileSet, filterFiles, readFileSet, writeFileSet } from '../file-set.ts';
import { EXPECTED_FILE } from '../grading/expected.ts';
import { isUsualInstall } from '../grading/install-key.ts';
import { rubricOf } from '../grading/rubric.ts';
import { isStarterSetting } from '../grading/runner-settings.ts';
import { builtInFolder, isMined, type Lesson, SCRIPT } from '../lesson.ts';
import { type HarborLesson, TASK_FILE } from './task-file.ts';

const AGENT_SECONDS = 900;
const SETUP_SECONDS = 900;
/** Another version may run a lesson's tests differently from the one that proved it. */
const NODE_IMAGE = `node:${Number.parseInt(process.versions.node, 10)}-bookworm`;
/** By the programs that a lesson's commands name. Each has a compiler, make, git and Python. */
const IMAGES: Array<[programs: RegExp, image: string]> = [
  [/\b(npm|pnpm|yarn|bun|npx)\b/, NODE_IMAGE],
  [/\bcargo\b/, 'rust:1-bookworm'],
  [/\bgo (test|run|build|mod)\b/, 'golang:1-bookworm'],
  [/\b(pytest|pip3?|uv|poetry)\b/, 'python:3.12-bookworm'],
];
const TOOLS: Array<[program: RegExp, install: string]> = [
  [/\bpnpm\b/, 'npm install -g pnpm'],
  [/\bbun\b/, 'npm install -g bun'],
  [/\bpytest\b/, 'python3 -m pip install pytest'],
  [/\buv\b/, 'python3 -m pip install uv'],
  [/\bpoetry\b/, 'python3 -m pip install poetry'],
];
/** What a model must not find in its container. */
const SECRET_PARTS = ['grader', 'solution', 'lesson.md', SCRIPT, EXPECTED_FILE];

const TEST_SCRIPT = `#!/bin/bash
mkdir -p /logs/verifier
if node "$(dirname "$0")/verify.mjs"; then reward=1; else reward=0; fi
echo "$reward" > /logs/verifier/reward.txt
`;

export interface HarborOptions {
  /** Gets a task folder for each lesson. */
  folder: string;
  /** The container's base image. It is guessed from the lesson's commands unless given. */
  image?: string;
  /** Replaces a task that is there. */
  force?: boolean;
  signal?: AbortSignal;
}

const usesOwnFiles = ({ setup = '' }: Lesson): boolean => setup.includes('CAIRN_LESSON');

function dockerfileOf(lesson: Lesson, given: string | undefined): string {
  const { setup, evaluate } = lesson;
  const commands = `${setup ?? ''}\n${evaluate ?? ''}`;
  const image = given ?? IMAGES.find(([programs]) => programs.test(commands))?.[1] ?? NODE_IMAGE;
  const installer = image.startsWith('node:') ? 'npm ' : image.startsWith('python:') ? 'python3 ' : undefined;
  const tools = TOOLS.filter(
    ([program, install]) => installer && install.startsWith(installer) && program.test(commands),
  );
  const lines = [
    `FROM ${image}`,
    !image.startsWith('node:') &&
      `# For the verifier.\nCOPY --from=${NODE_IMAGE} /usr/local/bin/node /usr/local/bin/node`,
    ...tools.map(([, install]) => `RUN ${install}`),
    'WORKDIR /app',
    'COPY starter/ /app/',
    usesOwnFiles(lesson) && 'COPY lesson/ /lesson/\nENV CAIRN_LESSON=/lesson',
    // In this form a command of several lines stays one instruction.
    setup && `RUN ${JSON.stringify(['bash', '-c', setup])}`,
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}

function settingsOf({ name, title, topics, timeout, commit, setup }: Lesson, runs: number): string {
  const slug = name.replace(/[^\w-]+/g, '-').replace(/^[_-]+/, '') || 'lesson';
  return `${stringify({
    schema_version: '1.4',
    task: { name: `cairn/${slug}`, description: title, keywords: topics },
    metadata: { lesson: name, commit },
    agent: { timeout_sec: AGENT_SECONDS },
    verifier: { timeout_sec: Math.ceil(timeout * runs) + (setup ? SETUP_SECONDS : 60) },
    environment: { build_timeout_sec: SETUP_SECONDS * 2 },
  })}\n`;
}

async function writeTask(
  lesson: Lesson,
  task: string,
  { image, signal }: HarborOptions & { signal: AbortSignal },
): Promise<void> {
  const { name, folder, setup = '', expected, prompt, source } = lesson;
  const write = (file: string, text: string, mode?: number): void =>
    fs.writeFileSync(path.join(task, file), text, { mode });
  const partOf = (part: string): Promise<FileSet> =>
    readFileSet(path.join(folder, part), signal, (entry) => path.basename(entry.name) === '.git');
  // The lesson.md of a lesson from a commit names a folder of this machine.
  const apart = ['starter', 'grader', '.git', ...(expected ? ['lesson.md'] : [])];
  const own = await readFileSet(folder, signal, (entry) => apart.includes(entry.name));
  const inTests = path.join('lessons', name);
  const [starter, grader] = [await partOf('starter'), path.join(task, 'tests', inTests, 'grader')];
  await writeFileSet(starter, path.join(task, 'environment/starter'), signal);
  if (usesOwnFiles(lesson)) {
    const shown = filterFiles(own, (file) => !SECRET_PARTS.includes(file.split('/')[0] ?? ''));
    await writeFileSet(shown, path.join(task, 'environment/lesson'), signal);
  }
  await writeFileSet(own, path.join(task, 'tests', inTests), signal);
  if (isMined(lesson) && !expected) await writeFileSet(filterFiles(starter, isStarterSetting), grader, signal);
  await layOver(followLinks(path.join(folder, 'grader')), grader, signal);
  // The built-in lessons call these, in the folder above their own.
  const programs = await readFileSet(builtInFolder(), signal, (entry) => entry.stats.isDirectory());
  const needed = filterFiles(
    programs,
    (file) => source === 'built-in' || (!lesson.evaluate && file === 'run-script.mjs'),
  );
  await writeFileSet(needed, path.join(task, 'tests/lessons'), signal);

  const rubric = { ...rubricOf(lesson), script: path.join(inTests, SCRIPT), scriptRunner: 'lessons/run-script.mjs' };
  const install = isMined(lesson) && isUsualInstall(setup) ? setup : undefined;
  const described: HarborLesson = { folder: inTests, rubric, strict: isMined(lesson), install };
  write(`tests/${TASK_FILE}`, `${JSON.stringify(described, null, 2)}\n`);
  write('tests/verify.mjs', fs.readFileSync(path.join(packageRoot(), 'dist/harbor-verify.mjs'), 'utf8'));
  write('tests/test.sh', TEST_SCRIPT, 0o755);
  write('environment/Dockerfile', dockerfileOf(lesson, image));
  write('instruction.md', `${[taskOf(lesson), prompt].filter(Boolean).join('\n\n')}\n`);
  write('task.toml', settingsOf(lesson, 1 + (rubric.scripts?.length ?? 0)));
}

function checkDestination(lesson: Lesson, destination: string, force: boolean | undefined): void {
  if (isWithin(followLinks(destination), lesson.folder) || isWithin(lesson.folder, followLinks(destination)))
    throw new UsageError(`${destination} is where the lesson itself lies. Name another folder with --out.`);
  if (!fs.existsSync(destination)) return;
  if (!fs.existsSync(path.join(destination, 'task.toml')))
    throw new UsageError(`${destination} is there already, and is no Harbor task. Name another folder with --out.`);
  if (!force) throw new UsageError(`${destination} was exported earlier. Add --force to replace it.`);
}

/** Resolves to the tasks' folders. Nothing is written if any lesson cannot be exported. */
export async function exportTasks(lessons: Lesson[], options: HarborOptions): Promise<string[]> {
  const { folder, image, force, signal = new AbortController().signal } = options;
  if (image !== undefined && !/^[\w][\w./:@-]*$/.test(image))
    throw new UsageError(`"${image}" is not the name of an image. Give one such as ${NODE_IMAGE}.`);
  const placeOf = ({ name }: Lesson): string => path.join(folder, name);
  try {
    for (const lesson of lessons) {
      taskOf(lesson);
      checkDestination(lesson, placeOf(lesson), force);
    }
    for (const lesson of lessons)
      await placeWhole(placeOf(lesson), (task) => writeTask(lesson, task, { ...options, signal }));
  } catch (error) {
    if (signal.aborted || !codeOf(error)) throw error;
    throw new CairnError(`Cannot write in ${folder} (${messageOf(error)}). Name another folder with --out.`);
  }
  return lessons.map(placeOf);
}
