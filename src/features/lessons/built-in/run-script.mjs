// Runs a lesson.mjs on the current folder, and prints its feedback and then the sealed verdict.
import { pathToFileURL } from 'node:url';

const [script = '', seal] = process.argv.splice(2);
const write = process.stdout.write.bind(process.stdout);

/** @returns {Promise<[verdict: string, feedback: unknown]>} */
async function judge() {
  const { evaluate } = await import(pathToFileURL(script).href);
  if (typeof evaluate !== 'function') return ['error', 'It must export a function named evaluate.'];
  const { passed, feedback = '' } = (await evaluate({ workspaceRoot: process.cwd() })) ?? {};
  if (typeof passed !== 'boolean') return ['error', 'evaluate must return { passed: true or false, feedback }.'];
  return [passed ? 'green' : 'red', feedback];
}

const [verdict, feedback] = await judge().catch((error) => ['error', error]);
write(`\n${feedback}\n${seal}${verdict}\n`, () => process.exit());
