import type { Look, ShellCommand } from './blocks.ts';
import { foldOutput, inset } from './fold.ts';
import { BODY_MARGIN, headline, outputRemarks, timeRunning } from './headline.ts';

/** More than for the model's commands, since the user ran this one to read it. */
const FOLDED_OUTPUT = 20;

export function shellLines(shell: ShellCommand, look: Look): string[] {
  const { theme } = look;
  const { command, result } = shell;
  const ended = result?.exitCode === 0 || result?.job ? theme.success('●') : theme.error('✗');
  const ran = result ? outputRemarks(result.exitCode, result.ms, theme) : [timeRunning(shell, look)];
  const remarks = result?.job ? [theme.muted(`runs on as job ${result.job}`)] : ran;
  const [output, lost] = result ? [result.output, 0] : [shell.output, shell.linesLost];
  return [
    ...headline({ glyph: result ? ended : theme.accent('◐'), label: 'shell', subject: command, remarks }, look),
    ...inset(BODY_MARGIN, look, (inner) => foldOutput(output, FOLDED_OUTPUT, inner, lost)),
  ];
}
