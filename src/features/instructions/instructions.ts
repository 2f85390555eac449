import fs from 'node:fs';
import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import type { Source } from '../../config/catalogue/catalogue.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { messageOf } from '../../protocol/errors.ts';
import heading from './instructions.md';

export interface InstructionFile {
  path: string;
  text: string;
}

/** A fenced block, which is left alone, or a line that is only `@path.md`. */
const INCLUDE = /^(```|~~~)[\s\S]*?^\1|^[ \t]*(?:[-*] +)?@(\S+\.md)[ \t]*$/gm;

/** Reads instruction files, each once however many links and `@` lines lead to it. */
export class InstructionReader {
  /** Why each file that was left out was left out. */
  readonly problems: string[] = [];
  private readonly bounds: Bounds;
  private readonly taken = new Set<string>();

  constructor(bounds: Bounds) {
    this.bounds = bounds;
  }

  /** A folder's `AGENTS.md`, or else its `CLAUDE.md`, and then its `SHAI.md`. */
  inFolder(folder: string, source: Source): InstructionFile[] {
    const existing = (...names: string[]): string | undefined =>
      names.map((name) => path.join(folder, name)).find((file) => fs.existsSync(file));
    return [existing('AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'), existing('SHAI.md')].flatMap((file) => {
      const text = file && this.read(file, source);
      return file && text ? [{ path: file, text }] : [];
    });
  }

  private read(file: string, source: Source): string | undefined {
    try {
      const real = followLinks(file);
      if (this.taken.has(real)) return '';
      this.taken.add(real);
      return this.bounds
        .read(file, source)
        ?.replace(INCLUDE, (line: string, _fence: string, named?: string) =>
          named ? (this.read(path.resolve(path.dirname(real), named), source) ?? line) : line,
        )
        .trim();
    } catch (error) {
      this.problems.push(`Instructions left out: ${messageOf(error)}`);
      return undefined;
    }
  }
}

export function quoteInstructions(files: InstructionFile[]): string {
  return files
    .map(({ path, text }) => `<instructions path=${JSON.stringify(path)}>\n${text}\n</instructions>`)
    .join('\n\n');
}

export function instructionsText(files: InstructionFile[]): string {
  return files.length ? `${heading}\n${quoteInstructions(files)}` : '';
}
