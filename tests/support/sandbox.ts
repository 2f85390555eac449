import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Says why not, if not. `.ci/run` makes the same trial first, so there no sandbox test is skipped. */
export function canSandbox(): boolean {
  const trial = fileURLToPath(new URL('sandbox-trial.sh', import.meta.url));
  const { status, stderr } = spawnSync('bash', [trial], { encoding: 'utf8' });
  if (status !== 0) console.warn(`${stderr.trim()} Skipping them.`);
  return status === 0;
}
