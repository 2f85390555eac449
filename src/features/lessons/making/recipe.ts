import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../../../platform/process/quote.ts';
import { parseJson } from '../../../protocol/json.ts';
import { testRuns, textAt } from '../../checks/index.ts';
import { INSTALLS } from '../grading/install-key.ts';
import { runnerCommand } from './runner-command.ts';

/** Stands for the lesson's own test files in an `evaluate` command. */
export const TESTS = '{tests}';

/** How to install a tree's dependencies and run its tests. */
export interface Recipe {
  setup?: string;
  evaluate?: string;
}

const packages = z.record(z.string(), z.unknown()).optional();
const manifestSchema = z.object({
  dependencies: packages,
  devDependencies: packages,
  workspaces: z.unknown().optional(),
});

const BY_TEST_NAME: Array<[name: RegExp, evaluate: string]> = [
  [/\.[cm]?js$/, `node --test ${TESTS}`],
  [/\.py$/, `python3 -m pytest ${TESTS}`],
  // A test that calls a program still to be written exits 127, which would pass for a grader that cannot run.
  [/\.sh$/, `for test in ${TESTS}; do bash "$test" || exit 1; done`],
];

export function withTests(template: string, tests: string[]): string {
  return template.split(TESTS).join(tests.map((file) => shellQuote(file.replace(/^-/, './-'))).join(' '));
}

function detectSetup(root: string): string | undefined {
  const manifest = manifestSchema.safeParse(parseJson(textAt(root, 'package.json'))).data;
  const needed =
    manifest?.workspaces || Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }).length;
  return needed ? INSTALLS.find(([file]) => fs.existsSync(path.join(root, file)))?.[1] : undefined;
}

function detectEvaluate(root: string, tests: string[]): string | undefined {
  const commands = testRuns(root, tests).map((run) => runnerCommand(root, run));
  if (commands.length > 0) return commands.length > 1 ? `(${commands.join(') && (')})` : commands[0];
  const template = tests.length > 0 && BY_TEST_NAME.find(([name]) => tests.every((test) => name.test(test)))?.[1];
  return template ? withTests(template, tests) : undefined;
}

/** A guess from a tree's files, and the names of the tests that are to run in it. */
export function detectRecipe(root: string, tests: string[]): Recipe {
  return { setup: detectSetup(root), evaluate: detectEvaluate(root, tests) };
}
