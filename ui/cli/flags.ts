import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { EFFORTS, type Effort, MODES, MOST_ATTEMPTS, type Mode } from '../../src/index.ts';

/** The flags that every subcommand shares. */
export interface Flags {
  print?: boolean;
  /** Each `-m` in order. Only a race and a batch run use more than the last. */
  model?: string[];
  fallbackModel?: string;
  mode?: Mode;
  yes?: boolean;
  continue?: boolean;
  resume?: string | true;
  fork?: boolean;
  worktree?: string | true;
  race?: number;
  agent?: string;
  lesson?: string;
  context: boolean;
  history: boolean;
  files: boolean;
  showContext?: boolean;
  showPrefs?: boolean;
  sandbox?: boolean;
  effort?: Effort;
  temperature?: number;
  system?: string;
  appendSystem?: string;
  tools?: string[];
  maxSteps?: number;
  maxCost?: number;
  /** In milliseconds. */
  maxTime?: number;
  until?: string;
  outputSchema?: string;
  cwd?: string;
  addDir?: string[];
  allow?: string[];
  json?: boolean;
  trace?: boolean;
  fromTrace?: boolean;
  save: boolean;
  trust?: boolean;
  verbose?: boolean;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(value: string): number {
  if (/^\d+$/.test(value) && Number(value) > 0) return Number(value);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

function attempts(value: string): number {
  if (/^\d+$/.test(value) && Number(value) > 0 && Number(value) <= MOST_ATTEMPTS) return Number(value);
  throw new InvalidArgumentError(`It must be a whole number from 1 to ${MOST_ATTEMPTS}.`);
}

function temperature(value: string): number {
  if (value.trim() && Number(value) >= 0 && Number(value) <= 2) return Number(value);
  throw new InvalidArgumentError('It must be a number from 0 to 2.');
}

function dollars(value: string): number {
  const amount = Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(value.trim())?.[1]);
  if (amount > 0) return amount;
  throw new InvalidArgumentError('It must be US dollars above 0, such as 2.50.');
}

function duration(value: string): number {
  const [, ...amounts] = /^(?:([\d.]+)h)?(?:([\d.]+)m)?(?:([\d.]+)s?)?$/i.exec(value.replaceAll(' ', '')) ?? [];
  const seconds = amounts.reduce((total, amount = '0') => total * 60 + Number(amount), 0);
  if (seconds > 0) return Math.ceil(seconds * 1000);
  throw new InvalidArgumentError('It must be a time above 0, such as 90s, 10m or 2h.');
}

function shellCommand(value: string): string {
  if (value.trim()) return value;
  throw new InvalidArgumentError('It must be a command, such as "npm test".');
}

function commaList(value: string): string[] {
  return value.split(/[\s,]+/).filter(Boolean);
}

/** The `cairn` command and its flags, with no subcommand and no action. */
export function rootCommand(): Command {
  return new Command('cairn')
    .description('A coding agent that you can let work, because you can see and reverse what it did.')
    .usage('[flags] [prompt]\n       cairn <command> [flags]')
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'cairn:')) })
    .showHelpAfterError('Add --help to see the usage.')
    .optionsGroup('Session:')
    .option('-c, --continue', "resume this project's latest session")
    .option('-r, --resume [id]', 'resume a session by id, or pick one')
    .option('--fork', 'with -c or -r, work on a copy of the session')
    .option('-w, --worktree [name]', 'work in a copy of the project, and /apply when it is right')
    .option('--race <n>', 'make n attempts at the prompt, and rank them by their tests', attempts)
    .option('--no-save', 'store no session')
    .option('--cwd <dir>', 'work in this folder')
    .option('--lesson <id>', 'bind a lesson to the session')
    .optionsGroup('Model:')
    .option('-a, --agent <name>', 'a profile: coder, lean, explore, ask or your own')
    .option('-m, --model <model>', 'provider/model, or an alias', collect)
    .option('--fallback-model <model>', 'takes over for the rest of a turn when retries or quota run out')
    .addOption(new Option('--effort <level>', 'how hard the model thinks').choices(EFFORTS))
    .option('--temperature <number>', 'sampling temperature', temperature)
    .option('--system <text>', 'replace the system prompt')
    .option('--append-system <text>', 'add to the system prompt')
    .option('--tools <a,b>', 'offer only these tools', commaList)
    .optionsGroup('When to stop:')
    .option('--until <command>', 'keep the model working until this exits 0', shellCommand)
    .option('--max-steps <n>', 'stop a turn after this many requests (default: 200)', wholeNumber)
    .option('--max-cost <usd>', 'stop a turn once it has cost this much', dollars)
    .option('--max-time <time>', 'stop a turn after this long: 90s, 10m, 2h', duration)
    .optionsGroup('Context:')
    .option('--no-context', 'send no local context, and start no MCP server')
    .option('--no-history', 'offer no session or shell history')
    .option('--no-files', 'offer no file tools')
    .option('--show-context', 'print what would be sent, and stop')
    .option('--show-prefs', 'print the detected command preferences, and stop')
    .optionsGroup('Permissions:')
    .addOption(new Option('--mode <mode>', 'what runs without asking').choices(MODES))
    .option('-y, --yes', 'the same as --mode auto, and answer confirmations')
    .option('--allow <rule>', 'an allow rule for this run, such as "bash(npm test *)"', collect)
    .option('--add-dir <dir>', 'another folder that counts as inside the workspace', collect)
    .option('--trust', "trust the project's own settings for this run")
    .option('--sandbox', "confine commands' writes and network")
    .optionsGroup('Output:')
    .option('-p, --print', 'run headless, and print the final answer')
    .option('--json', 'print events as JSON Lines, or a listing as one array')
    .option('--output-schema <file>', 'print one JSON value that fits this JSON Schema')
    .option('--trace', 'print the conversation as one OpenAI message array')
    .option('--from-trace', 'continue such an array from stdin')
    .option('-v, --verbose', 'show stack traces')
    .version(manifest.version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help');
}
