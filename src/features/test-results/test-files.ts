const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|testdata|__(tests|snapshots|mocks|fixtures)__)\//;
/** Elsewhere than at the top, `test-command.ts` is more likely code about tests. */
const TEST_NAME =
  /^test[_-][^/]*$|(^|\/)(test_[^/]*|tests?|[^/]*[._-](test|spec))\.\w+$|[a-z]Tests?\.(java|kt|cs|swift|php)$/;
const PROSE = /\.(md|mdx|rst|adoc)$|(^|\/)(docs?\/|(LICENSE|CHANGELOG|README)[^/]*$)/;
const SUPPORT = /(^|\/)_*(support|helpers?|utils?|fixtures?|mocks|bench|conftest|setup|init)_*[./]/;
const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|sh)$/;

/** A test, or a file that only tests use. */
export function isTestFile(file: string): boolean {
  return TEST_FOLDER.test(file) || TEST_NAME.test(file) || /(^|\/)conftest\.py$/.test(file);
}

export function isCodeFile(file: string): boolean {
  return !isTestFile(file) && !PROSE.test(file);
}

/** The files to hand a runner: those named as tests or, when none is, every source file that is not there to support them. */
export function runnableTests(files: string[]): string[] {
  const sources = files.filter((file) => SOURCE.test(file));
  const named = sources.filter((file) => TEST_NAME.test(file));
  return named.length ? named : sources.filter((file) => !SUPPORT.test(file));
}
