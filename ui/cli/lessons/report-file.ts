import fs from 'node:fs';
import path from 'node:path';
import { CairnError, UsageError } from '../../../src/index.ts';
import { startFolder } from '../npm-start.ts';

export interface ReportFile {
  format: 'md' | 'html';
  write(pieces: Iterable<string>): Promise<void>;
}

function isWritable(file: string): boolean {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const present = fs.statSync(file, { throwIfNoEntry: false });
    fs.accessSync(present ? file : path.dirname(file), fs.constants.W_OK);
    return !present?.isDirectory();
  } catch {
    return false;
  }
}

/** Refuses a bad name now, and not once the attempts have been paid for. */
export function reportFile(given: string): ReportFile {
  const file = path.resolve(startFolder(process.env), given);
  const format = (['md', 'html'] as const).find((ending) => file.toLowerCase().endsWith(`.${ending}`));
  if (!format) throw new UsageError(`A report is Markdown or HTML, so ${given} must end in .md or .html.`);
  if (!isWritable(file)) throw new UsageError(`Cannot write the report to ${given}. Name another file.`);
  const failed = (error: Error): never => {
    throw new CairnError(
      `Cannot write ${given} (${error.message}). Repeat the command with --continue and another --report.`,
    );
  };
  return { format, write: (pieces) => fs.promises.writeFile(file, pieces).catch(failed) };
}
