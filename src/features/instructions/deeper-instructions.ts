import { type Bounds, foldersDown } from '../../config/catalogue/bounds.ts';
import { isWithin } from '../../platform/fs/paths.ts';
import introduction from './deeper-instructions.md';
import { type InstructionFile, InstructionReader, quoteInstructions } from './instructions.ts';

/** A dependency's instructions are for those who work on it. */
const FOREIGN = /\/(node_modules|site-packages|\.git)(\/|$)/;

/** The instructions of folders that the prompt does not cover, for the length of one turn. */
export class DeeperInstructions {
  private readonly bounds: Bounds;
  private readonly given: () => string[];
  private readonly warn: (problem: string) => void;
  private readonly visited: Set<string>;
  private readonly met: InstructionFile[] = [];

  /** `given` returns the earlier notes that the model still sees. */
  constructor(bounds: Bounds, given: () => string[], warn: (problem: string) => void) {
    this.bounds = bounds;
    this.given = given;
    this.warn = warn;
    this.visited = new Set(bounds.folders);
  }

  /** The note that working at these resolved paths calls for, if any. */
  enter(places: string[]): string | undefined {
    const { top } = this.bounds;
    const reader = new InstructionReader(this.bounds);
    const files: InstructionFile[] = [];
    for (const folder of places.filter((place) => isWithin(top, place)).flatMap((place) => foldersDown(top, place))) {
      if (this.visited.has(folder) || FOREIGN.test(folder.slice(top.length))) continue;
      this.visited.add(folder);
      files.push(...reader.inFolder(folder, 'project'));
    }
    for (const problem of reader.problems) this.warn(problem);
    this.met.push(...files);
    return this.join(files);
  }

  /** The note that brings back what this turn has met and a compaction has dropped. */
  repeat(): string | undefined {
    return this.join(this.met);
  }

  private join(files: InstructionFile[]): string | undefined {
    const notes = files.length ? this.given() : [];
    const fresh = files.filter((file) => {
      const quoted = quoteInstructions([file]);
      const opening = quoted.slice(0, quoted.indexOf('\n'));
      return !notes.findLast((note) => note.includes(opening))?.includes(quoted);
    });
    return fresh.length ? `${introduction}\n${quoteInstructions(fresh)}` : undefined;
  }
}
