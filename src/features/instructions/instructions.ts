import fs from 'node:fs';
import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import type { Source } from '../../config/catalogue/catalogue.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { messageOf } from '../../protocol/errors.ts';
import { replaceImports } from './imports.ts';
import heading from './instructions.md';
import { ruleFilesAt, ruleText } from './rule-files.ts';
import { withoutSharedText } from './shared-text.ts';

export const OVERRIDE = 'AGENTS.override.md';

export interface InstructionFile {
  path: string;
  text: string;
}

/** Reads instruction files, each once however many links and `@` lines lead to it. */
export class InstructionReader {
  /** Why each file that was left out was left out. */
  readonly problems: string[] = [];
  private readonly bounds: Bounds;
  private readonly taken = new Set<string>();

  constructor(bounds: Bounds) {
    this.bounds = bounds;
  }

  /** A folder's files, the one that wins last. Each is followed by those that its sentences import. */
  inFolder(folder: string, source: Source): InstructionFile[] {
    const existing = (...names: string[]): string[] =>
      names.map((name) => path.join(folder, name)).filter((file) => fs.existsSync(file));
    // As in Codex, an override takes the place of AGENTS.md.
    const main = existing(OVERRIDE, 'AGENTS.md').slice(0, 1);
    const rules = ruleFilesAt(path.join(folder, '.claude/rules'));
    const all = [
      ...main,
      ...existing('CLAUDE.md', '.claude/CLAUDE.md'),
      ...rules,
      ...existing('SHAI.md', 'CLAUDE.local.md'),
    ];
    const files: InstructionFile[] = [];
    const general: string[] = [];
    for (const file of all) {
      const imported: InstructionFile[] = [];
      const isRule = rules.includes(file);
      const whole = this.read(file, source, imported, isRule ? ruleText : undefined) ?? '';
      // The same words in two rules can be about different files.
      const text = isRule ? whole : withoutSharedText(whole, general);
      if (text && !isRule) general.push(whole);
      files.push({ path: file, text }, ...imported);
    }
    return files.filter(({ text }) => text);
  }

  private read(
    file: string,
    source: Source,
    imported: InstructionFile[],
    prepare: (text: string) => string = String,
  ): string | undefined {
    try {
      const real = followLinks(file);
      if (this.taken.has(real)) return '';
      this.taken.add(real);
      const text = this.bounds.read(file, source);
      if (text === undefined) return undefined;
      return replaceImports(prepare(text), ({ named, alone, written }) => {
        const target = this.bounds.resolve(path.dirname(real), named);
        if (alone) return this.read(target, source, imported) ?? written;
        if (fs.existsSync(target) && (source === 'user' || this.bounds.holds(followLinks(target))))
          imported.splice(imported.length, 0, { path: target, text: this.read(target, source, imported) ?? '' });
        return written;
      }).trim();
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
