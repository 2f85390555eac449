import path from 'node:path';
import { plural } from '../../text/format.ts';
import type { Flags } from '../flags.ts';
import { startFolder } from '../npm-start.ts';
import { withCairn } from '../open.ts';
import { print, printJson } from '../output.ts';
import { untilSignal } from '../signals.ts';

/** `cairn lessons export`. */
export function exportLessons(
  ids: string[],
  flags: Flags & { out: string; image?: string; force?: boolean },
): Promise<void> {
  const { out, image, force } = flags;
  const folder = path.resolve(startFolder(process.env), out);
  return withCairn(flags, async (cairn) => {
    const lessons = await cairn.lessons();
    const tasks = await untilSignal((signal) => lessons.exportTasks(ids, { folder, image, force, signal }));
    if (flags.json) printJson(tasks);
    else print(`Wrote ${plural(tasks.length, 'Harbor task')} in ${folder}.`);
  });
}
