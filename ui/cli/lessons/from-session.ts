import { sanitizeLine } from '../../text/sanitize.ts';
import { withCairn } from '../open.ts';
import { print, printJson, warn } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { type MakingFlags, makingOptions } from './from-commit.ts';

/** `cairn lessons from-session`. */
export function makeLesson(id: string, flags: MakingFlags): Promise<void> {
  return withCairn(flags, async (cairn) => {
    const lessons = await cairn.lessons();
    const made = await untilSignal((signal) => lessons.fromSession(id, makingOptions(flags, signal)));
    if (flags.json) return printJson(made);
    print(made.lessonId);
    for (const warning of made.warnings) warn(sanitizeLine(warning));
    warn(`The lesson is in ${made.folder}.`);
  });
}
