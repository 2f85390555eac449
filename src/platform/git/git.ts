import { runProgram } from '../process/run-program.ts';

export interface GitOptions {
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
  /** Git is stopped once it has printed this much. 16 MB unless given. */
  maxBytes?: number;
  input?: string;
  /** False keeps a command that changes the repository from running its hooks. */
  hooks?: false;
}

export interface GitOutcome {
  ok: boolean;
  stdout: string;
  /** `stdout`, undecoded. */
  bytes: Buffer;
  stderr: string;
  /** The output reached `maxBytes`, which is no failure. */
  truncated: boolean;
}

/** `git diff` rewrites the index even without optional locks, unless `autoRefreshIndex` is off. */
const SETTINGS = [
  'core.fsmonitor=false',
  // Any folder can be made to look like a bare repository, with settings that run a program.
  'safe.bareRepository=explicit',
  'diff.autoRefreshIndex=false',
  'log.showSignature=false',
  'core.quotePath=false',
  'color.ui=false',
];
const SHOWS_DIFFS = new Set(['diff', 'log', 'show']);

/** Runs git with nothing of the repository's own that could start a program on a read; `args` starts with the subcommand. It never rejects. */
export async function runGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitOutcome> {
  const { signal, input, env = process.env, maxBytes = 16 * 1024 * 1024 } = options;
  const [subcommand = '', ...rest] = args;
  const argv = [
    '--no-pager',
    '--no-optional-locks',
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ...(options.hooks === false ? ['-c', 'core.hooksPath=/dev/null'] : []),
    subcommand,
    ...(SHOWS_DIFFS.has(subcommand) ? ['--no-ext-diff', '--no-textconv', '--no-color'] : []),
    ...rest,
  ];
  const { ok, notFound, truncated, stdout, stderr } = await runProgram('git', argv, {
    cwd,
    env,
    signal,
    input,
    maxBytes,
  });
  const reason = notFound ? 'git is not installed, or not on PATH.' : String(stderr);
  return { ok: ok || truncated, stdout: String(stdout), bytes: stdout, stderr: reason, truncated };
}
