import { basename } from 'node:path';
import * as z from 'zod';
import { shellQuote } from '../../platform/process/quote.ts';
import { parseJson } from '../../protocol/json.ts';

export const DEFAULT_SECONDS = 120;
export const MAX_SECONDS = 1800;

export const bashInput = z.object({
  command: z.string().min(1),
  timeout: z.number().optional().describe(`Seconds: default ${DEFAULT_SECONDS}, max ${MAX_SECONDS}`),
  workdir: z.string().optional(),
});

export type BashArgs = z.infer<typeof bashInput>;

type Raw = Record<string, unknown>;

const FOLDER_NAMES = ['workdir', 'cwd', 'directory', 'dir_path', 'working_directory', 'working_dir'];

/** Other agents' ways to ask for approval or to size output. Here the gate and the limits decide. */
const IGNORED = [
  ...['justification', 'with_escalated_permissions', 'sandbox_permissions', 'prefix_rule', 'dangerouslyDisableSandbox'],
  ...['requires_approval', 'require_user_approval', 'max_output_tokens', 'yield_time_ms', 'login'],
];

const argv = z.array(z.string()).min(1);

/** The value under the first of several names, and the arguments without any of them. */
export function takeAlias(raw: Raw, names: readonly string[]): [value: unknown, rest: Raw] {
  const rest = Object.entries(raw).filter(([name]) => !names.includes(name));
  return [names.map((name) => raw[name]).find((value) => value !== undefined), Object.fromEntries(rest)];
}

/** A round number past the limit is in milliseconds, as Claude Code's are. 3600 is an hour. */
export function secondsFrom(time: unknown, milliseconds?: unknown): number | undefined {
  const given = Number(time);
  if (!given) return Number(milliseconds) / 1000 || undefined;
  return given > MAX_SECONDS && given % 500 === 0 ? given / 1000 : given;
}

/** A program and its arguments become the line that runs them, and `["bash", "-lc", script]` becomes the script. */
function commandLine(command: unknown): unknown {
  const { data: words } = argv.safeParse(typeof command === 'string' ? parseJson(command) : command);
  if (!words) return command;
  const [program = '', ...args] = words;
  if (args.length === 0) return program;
  const isScript = /^(ba|z)?sh$/.test(basename(program)) && /^(-l )?-l?c$/.test(args.slice(0, -1).join(' '));
  return isScript ? args.at(-1) : words.map(shellQuote).join(' ');
}

export function repairBash(raw: Raw): Raw {
  const [workdir, others] = takeAlias(takeAlias(raw, IGNORED)[1], FOLDER_NAMES);
  const { cmd, command = cmd, timeout, timeoutMs, timeout_ms = timeoutMs, ...rest } = others;
  // Without jobs these are not offered, but saying no to them asks for nothing.
  const wanted = Object.entries(rest).filter(([name, value]) => !(value === false && /background|tty|keep/.test(name)));
  return {
    ...Object.fromEntries(wanted),
    command: commandLine(command),
    timeout: secondsFrom(timeout, timeout_ms),
    workdir: workdir || undefined,
  };
}
