import { expect } from 'vitest';
import type { LessonResult, SessionOptions } from '../../../src/index.ts';
import { bash } from '../../support/model-server.ts';
import { project } from '../../support/project.ts';

export type Files = Record<string, string | object>;

export const WRONG = 'exports.double = (n) => n;\n';
export const RIGHT = 'exports.double = (n) => n * 2;\n';
export const FIX = `echo '${RIGHT.trim()}' > double.js`;
export const CHECK = "require('node:assert').equal(require('../double.js').double(4), 8)";
export const SPEC = `require('node:test')('doubles 4', () => ${CHECK});\n`;

/** A repository with a wrong `double.js`, and then a commit for each of `changes`. */
export async function repository(before: Files, ...changes: Files[]) {
  const p = await project({
    files: { 'double.js': WRONG, ...before },
    git: true,
    settings: { checks: { when: 'never' } },
  });
  for (const change of changes) {
    for (const [name, body] of Object.entries(change)) p.write(name, body);
    p.commit('Make double return twice its argument');
  }
  const lessons = (options: SessionOptions = {}) => p.open({ mode: 'auto', ...options }).lessons();
  /** One attempt for each command, at the lesson `id`. */
  async function attempt(id: string, commands: string[], options?: SessionOptions): Promise<LessonResult[]> {
    p.model.script = commands.flatMap((command) => [bash(command), 'Done.']);
    return (await lessons(options)).run([id], { attempts: commands.length, jobs: 1 });
  }
  return { p, lessons, attempt };
}

/** The same, with a lesson made of its one change, which fixes `double.js` and tests it. */
export async function mined(before: Files = {}, after: Files = { 'test/double.test.js': SPEC }) {
  const made = await repository(before, { 'double.js': RIGHT, ...after });
  const { findings, folder } = await (await made.lessons()).fromCommits(['HEAD']);
  expect(findings).toMatchObject([{ reason: null }]);
  const id = findings[0]?.lessonId ?? '';
  const outcomes = async (...commands: string[]): Promise<string[]> =>
    (await made.attempt(id, commands)).map(({ outcome }) => outcome);
  return { ...made, id, folder: `${folder}/${id}`, outcomes, warnings: findings[0]?.warnings };
}
