import fs from 'node:fs';
import type { Command } from 'commander';
import { CairnError, MASK } from '../../../src/index.ts';
import { codeOf } from '../failure.ts';
import type { Flags } from '../flags.ts';
import { warn } from '../output.ts';
import { failureReport, hooksIn } from '../quick/failure-report.ts';
import system from '../quick/fix.md';
import { copyCommand, putQuestion } from '../quick/question.ts';
import { installLines } from '../shell/shells.ts';
import { readStdin } from '../stdin.ts';

/** Only ever a new file, so that a link left in the shared temporary folder leads nowhere. */
function handToShell(command: string, file: string): void {
  try {
    fs.writeFileSync(file, command, { flag: 'wx', mode: 0o600 });
  } catch (error) {
    throw new CairnError(
      `The shell cannot be given the command: ${file} cannot be made (${codeOf(error)}). Check TMPDIR.`,
    );
  }
}

async function fix(flags: Flags): Promise<number> {
  const hooks = hooksIn(process.env);
  const text = await failureReport(await readStdin({ optional: true }), hooks, process.env);
  const { status, command } = await putQuestion({ text, system }, flags);
  if (!command) return status;
  if (command.includes(MASK)) warn(`Put your secret back in place of ${MASK}; the model was not shown it.`);
  if (hooks) handToShell(command, hooks.file);
  else await copyCommand(command);
  return status;
}

export function define(command: Command): void {
  command
    .addHelpText(
      'after',
      `\nIt needs piped output, or these hooks, which also bind it to Alt+K:\n${installLines('shell init')}`,
    )
    .action(async () => {
      process.exitCode = await fix(command.optsWithGlobals<Flags>());
    });
}
