export { readTestResults, VERBOSE_TESTS } from './read.ts';
export { failure, hasFailedTest, type TestResult, testId } from './result.ts';
export { isCodeFile, isTestFile, runnableTests } from './test-files.ts';
