import { spawnSync } from 'node:child_process';
import { writeFiles } from '../../support/temp.ts';

const MODULE_FOR = { nodenext: 'nodenext', bundler: 'esnext' };

/** Compiles `program.ts` in `dir` as a strict user would, once for each way of resolving, and gives what went wrong. */
export function compile(dir: string): string[] {
  return Object.entries(MODULE_FOR).flatMap(([moduleResolution, module]) => {
    const compilerOptions = {
      strict: true,
      skipLibCheck: false,
      target: 'es2022',
      lib: ['es2022'],
      module,
      moduleResolution,
    };
    writeFiles(dir, { 'tsconfig.json': { compilerOptions, files: ['program.ts'] } });
    const tsc = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { cwd: dir, encoding: 'utf8' });
    return tsc.status === 0 ? [] : [`${moduleResolution}: ${tsc.stdout}${tsc.stderr}`];
  });
}
