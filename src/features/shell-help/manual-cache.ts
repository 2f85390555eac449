import fs from 'node:fs';
import path from 'node:path';

const MAX_BYTES = 5 * 1024 * 1024;
/** An upgraded program's manual is seen within this time. */
const MAX_AGE_MS = 7 * 24 * 60 * 60 * 1000;

/** Formatted manuals, one file each. A cache that cannot be read or written is only a slower one. */
export class ManualCache {
  private readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  get(name: string): string | undefined {
    const file = this.fileOf(name);
    try {
      return Date.now() - fs.statSync(file).mtimeMs < MAX_AGE_MS ? fs.readFileSync(file, 'utf8') : undefined;
    } catch {
      return undefined;
    }
  }

  set(name: string, text: string): void {
    const draft = `${this.fileOf(name)}.${process.pid}`;
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(draft, text);
      fs.renameSync(draft, this.fileOf(name));
      this.dropOldest();
    } catch {
      // The next look-up formats the page again.
    }
  }

  private fileOf(name: string): string {
    return path.join(this.folder, `${name}.txt`);
  }

  private dropOldest(): void {
    const newestFirst = fs
      .readdirSync(this.folder)
      .map((name) => path.join(this.folder, name))
      .map((file) => ({ file, stats: fs.statSync(file) }))
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    let total = 0;
    for (const { file, stats } of newestFirst) {
      total += stats.size;
      if (total > MAX_BYTES) fs.rmSync(file, { force: true });
    }
  }
}
