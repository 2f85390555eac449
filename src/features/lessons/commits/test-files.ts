import { isTestFile } from '../../test-results/index.ts';

const RUNNER_SETTINGS = /^(package\.json|(vitest|vite|jest)\.config\.\w+|\.mocharc\.\w+|pytest\.ini|\.rspec)$/;

/** What decides which tests run and what they assert, and so must come from the commit and not from the attempt. */
export function belongsToGrader(file: string): boolean {
  return isTestFile(file) || RUNNER_SETTINGS.test(file);
}
