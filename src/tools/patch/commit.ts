import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { saveFile } from '../../platform/fs/save.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import type { PatchStep } from './plan.ts';

/** Takes every step, or takes back those that it took. Synchronous, so that an interrupt cannot land halfway. */
export function commitPatch(steps: PatchStep[]): void {
  const takeBack: Array<() => void> = [];
  /** A deleted file waits under another name until the end, so that it can come back as the very same file. */
  const doomed: string[] = [];
  const makeFolderFor = (file: string): void => {
    const made = fs.mkdirSync(path.dirname(file), { recursive: true });
    if (made) takeBack.push(() => fs.rmSync(made, { recursive: true }));
  };
  const rename = (from: string, to: string): void => {
    makeFolderFor(to);
    fs.renameSync(from, to);
    takeBack.push(() => fs.renameSync(to, from));
  };
  try {
    for (const step of steps) {
      const { file } = step;
      if (step.action === 'move') rename(file, step.to);
      else if (step.action === 'delete') {
        const aside = path.join(path.dirname(file), `.deleted-${randomBytes(6).toString('hex')}`);
        rename(file, aside);
        doomed.push(aside);
      } else {
        const { before, after } = step;
        makeFolderFor(file);
        saveFile(file, before, after);
        takeBack.push(() => (before ? saveFile(file, after, before) : fs.rmSync(file)));
      }
    }
  } catch (error) {
    try {
      for (const step of takeBack.reverse()) step();
    } catch (stuck) {
      throw new CairnError(
        `The patch failed (${messageOf(error)}), and part of it could not be taken back (${messageOf(stuck)}). Check the files.`,
      );
    }
    throw new CairnError(`Nothing was changed. ${messageOf(error)}`, { cause: error });
  }
  for (const file of doomed) fs.rmSync(file);
}
