import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import { detectChecks, readPackage, textAt } from '../../checks/index.ts';

/** Stands for the commit's own test files in an `evaluate` command. */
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
});

const INSTALLS = [
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['bun.lock', 'bun install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
] as const;

const BY_TEST_NAME: Array<[name: RegExp, evaluate: string]> = [
  [/\.[cm]?js$/, `node --test ${TESTS}`],
  [/\.py$/, `python3 -m pytest ${TESTS}`],
  // A test that calls a program still to be written exits 127, which would pass for a grader that cannot run.
  [/\.sh$/, `for test in ${TESTS}; do bash "$test" || exit 1; done`],
];

/** A script that ends in one of these, with only flags after it, runs just the files that are added to it. */
const TAKES_FILES = /(^|[ /])(vitest( run)?|jest|mocha|node --test)( --[\w-]+(=\S+)?)*$/;

function detectSetup(root: string): string | undefined {
  const manifest = manifestSchema.safeParse(parseJson(textAt(root, 'package.json'))).data;
  if (Object.keys({ ...manifest?.dependencies, ...manifest?.devDependencies }).length === 0) return undefined;
  return INSTALLS.find(([lockfile]) => fs.existsSync(path.join(root, lockfile)))?.[1] ?? 'npm install';
}

function detectEvaluate(root: string, tests: string[]): string | undefined {
  const command = detectChecks(root).find(({ name }) => name === 'test')?.command;
  if (tests.length === 0) return command;
  if (!command) return BY_TEST_NAME.find(([name]) => tests.every((test) => name.test(test)))?.[1];
  if (!/\bpytest\b/.test(command) && !TAKES_FILES.test(readPackage(root)?.scripts?.test ?? '')) return command;
  return `${command}${command.startsWith('npm ') ? ' --' : ''} ${TESTS}`;
}

/** A guess from a tree's files, and the names of the tests that are to run in it. */
export function detectRecipe(root: string, tests: string[]): Recipe {
  return { setup: detectSetup(root), evaluate: detectEvaluate(root, tests) };
}
