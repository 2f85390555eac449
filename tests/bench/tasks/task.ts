import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { load } from 'js-yaml';
import { z } from 'zod';

/** From the package's root, where npm runs its scripts. */
export const LESSONS = path.resolve('tests/bench/tasks/lessons');

const fieldsSchema = z.object({ task: z.string(), evaluate: z.string(), timeout: z.number() });

export interface Task extends z.infer<typeof fieldsSchema> {
  name: string;
  folder: string;
}

export function loadTasks(): Task[] {
  return fs
    .readdirSync(LESSONS)
    .sort()
    .map((name) => {
      const folder = path.join(LESSONS, name);
      const [, fields = ''] = fs.readFileSync(path.join(folder, 'lesson.md'), 'utf8').split(/^---$/m);
      return { name, folder, ...fieldsSchema.parse(load(fields)) };
    });
}

export function copyPart(task: Task, part: 'starter' | 'solution' | 'grader', dir: string): void {
  fs.cpSync(path.join(task.folder, part), dir, { recursive: true });
}

/** Grades a copy, as Cairn does, but without Cairn, so that no contestant is its own judge. */
export function grade(task: Task, workspace: string): { passed: boolean; feedback: string } {
  const copy = fs.mkdtempSync(path.join(os.tmpdir(), 'cairn-grade-'));
  try {
    if (fs.existsSync(workspace)) fs.cpSync(workspace, copy, { recursive: true });
    copyPart(task, 'grader', copy);
    const { status, stdout, stderr } = spawnSync('sh', ['-c', `exec ${task.evaluate}`], {
      cwd: copy,
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
      timeout: task.timeout * 1000,
    });
    return { passed: status === 0, feedback: stdout + stderr };
  } finally {
    fs.rmSync(copy, { recursive: true, force: true });
  }
}
