import * as z from 'zod';
import { CairnError, type Environment, maskSecrets, UsageError } from '../../../src/index.ts';
import { sanitize } from '../../text/sanitize.ts';
import { installLines, SHELLS } from '../shell/shells.ts';
import { paneOutput } from './pane-output.ts';

const HEAD_CHARACTERS = 2000;
const TAIL_CHARACTERS = 10_000;

/** What the shell's hooks hand over, for this one run. */
const hooksSchema = z
  .object({
    CAIRN_FIX_SHELL: z.enum(SHELLS),
    CAIRN_FIX_FILE: z.string().min(1),
    CAIRN_FIX_STATUS: z.coerce.number().catch(0),
    CAIRN_FIX_COMMAND: z.string().default(''),
    CAIRN_FIX_PIPELINE: z.string().default(''),
  })
  .transform((env) => ({
    shell: env.CAIRN_FIX_SHELL,
    /** Where the shell looks for a proposal. */
    file: env.CAIRN_FIX_FILE,
    status: env.CAIRN_FIX_STATUS,
    /** Empty when the shell kept it out of its history. */
    command: env.CAIRN_FIX_COMMAND,
    /** The command line that pipes into `cairn fix`. */
    pipeline: env.CAIRN_FIX_PIPELINE,
  }));

export type Hooks = z.infer<typeof hooksSchema>;

export function hooksIn(env: Environment): Hooks | undefined {
  return hooksSchema.safeParse(env).data;
}

/** Masked before it is cut, since half a secret no longer looks like one. */
function tagged(tag: string, text: string): string {
  const masked = maskSecrets(text.trim());
  const fits = masked.length <= HEAD_CHARACTERS + TAIL_CHARACTERS;
  const kept = fits ? masked : `${masked.slice(0, HEAD_CHARACTERS)}\n[…]\n${masked.slice(-TAIL_CHARACTERS)}`;
  return `<${tag}>\n${kept}\n</${tag}>`;
}

function pipedReport(output: string, hooks: Hooks | undefined): string[] {
  const command = /^(.*?)(?:2>&1 *\||[&2]>?\||\|&?)\s*cairn\b[^|]*$/s.exec(hooks?.pipeline ?? '')?.[1];
  return [
    `Fix what went wrong in this output${hooks ? `, in ${hooks.shell}` : ''}.`,
    ...(command ? [tagged('command', command)] : []),
    tagged('output', sanitize(output)),
  ];
}

async function lastCommandReport(hooks: Hooks | undefined, env: Environment): Promise<string[]> {
  if (!hooks)
    throw new UsageError(
      `To see the failed command, cairn fix needs its shell hooks. Add the line for your shell, then open a new one:\n${installLines('shell init')}\nOr pipe the output in: make 2>&1 | cairn fix`,
    );
  const { shell, status, command } = hooks;
  if (status === 0) throw new CairnError('The last command did not fail, so there is nothing to fix.');
  if (!command.trim())
    throw new CairnError('The last command was kept out of the history, so it is not sent. Use cairn ask instead.');
  const output = await paneOutput(command, env);
  return [
    `Fix this ${shell} command, which exited with status ${status}.`,
    tagged('command', command),
    output ? tagged('output', output) : 'Its output is not available.',
  ];
}

/** The failure as the model is told of it, with secrets masked. Throws when there is nothing to fix. */
export async function failureReport(piped: string, hooks: Hooks | undefined, env: Environment): Promise<string> {
  if (piped.trim()) return pipedReport(piped, hooks).join('\n');
  if (hooks?.pipeline) throw new CairnError('Nothing was piped in. To include errors: command 2>&1 | cairn fix');
  return (await lastCommandReport(hooks, env)).join('\n');
}
