import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { followLinks } from '../../platform/fs/paths.ts';
import type { OutputCollector, OutputStore } from '../../protocol/output.ts';
import { processMark } from '../leases.ts';
import { createCollector } from './collector.ts';

const MB = 2 ** 20;
const BUDGET = { fileBytes: 64 * MB, totalBytes: 512 * MB };
/** The folder of a session that is not saved names the process that is to remove it. */
const UNSAVED = /^unsaved-(\d+)-/;

export interface SavedOutputOptions {
  /** Holds a folder for each session. */
  root: string;
  /** The session, then those that it was forked from, whose paths its history may hold. */
  lineage: readonly string[];
  /** False when the session leaves nothing behind. */
  lasting: boolean;
  secrets(): readonly string[];
  budget?: typeof BUDGET;
}

function remove(target: string): void {
  try {
    fs.rmSync(target, { recursive: true, force: true });
  } catch {
    // The budget removes it later.
  }
}

function filesIn(folder: string): Array<{ file: string; stats: fs.Stats }> {
  try {
    return fs.readdirSync(folder).map((name) => {
      const file = path.join(folder, name);
      return { file, stats: fs.lstatSync(file) };
    });
  } catch {
    // Another Cairn is removing it.
    return [];
  }
}

/** Removes what a killed Cairn left of its unsaved sessions, then the oldest files, until `bytes` are not exceeded. */
function prune(root: string, bytes: number): void {
  const files = fs.readdirSync(root).flatMap((name) => {
    const owner = UNSAVED.exec(name)?.[1];
    if (owner && processMark(Number(owner)) === undefined) remove(path.join(root, name));
    return filesIn(path.join(root, name));
  });
  let total = 0;
  for (const { file, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    total += stats.size;
    if (total > bytes) remove(file);
  }
}

export function forgetOutput(root: string, sessionId: string): void {
  remove(path.join(root, path.basename(sessionId)));
}

/** One session's files of output that was too long to send. Nothing is on disk until there is some. */
export class SavedOutput implements OutputStore {
  readonly #options: SavedOutputOptions;
  readonly #name: string;

  constructor(options: SavedOutputOptions) {
    this.#options = options;
    const [id = ''] = options.lineage;
    this.#name = options.lasting ? id : `unsaved-${process.pid}-${randomBytes(4).toString('hex')}`;
  }

  /** What the session may read without asking, with links resolved. */
  get folders(): string[] {
    const { root, lineage } = this.#options;
    const resolved = followLinks(root);
    return [...new Set([this.#name, ...lineage])].map((name) => path.join(resolved, name));
  }

  /** A command's end usually says the most. */
  collector(maxBytes: number): OutputCollector {
    return this.#collector(maxBytes, 1 / 3);
  }

  /** A document's start usually does. */
  fit(text: string, maxBytes: number): string {
    if (Buffer.byteLength(text) <= maxBytes) return text;
    const collector = this.#collector(maxBytes, 3 / 4);
    collector.add(text);
    return collector.take();
  }

  close(): void {
    if (!this.#options.lasting) forgetOutput(this.#options.root, this.#name);
  }

  #collector(maxBytes: number, headShare: number): OutputCollector {
    const { root, secrets, budget = BUDGET } = this.#options;
    const createFile = (): { path: string; fd: number } => {
      const folder = path.join(root, this.#name);
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      prune(root, budget.totalBytes - budget.fileBytes);
      // A name is never used again, so an old path cannot lead to other output.
      const file = path.join(folder, `${randomBytes(4).toString('hex')}.txt`);
      return { path: file, fd: fs.openSync(file, 'wx', 0o600) };
    };
    return createCollector({ maxBytes, headShare, maxFileBytes: budget.fileBytes, secrets: secrets(), createFile });
  }
}
