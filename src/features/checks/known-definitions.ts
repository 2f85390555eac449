import * as z from 'zod';
import type { Workspace } from '../../protocol/workspace.ts';
import { definingFiles } from './detect/definition.ts';

const fingerprintsSchema = z.record(z.string(), z.string());

/** By path. */
export type Fingerprints = z.infer<typeof fingerprintsSchema>;

/** Text that outlives the session and the process. */
export interface Slot {
  get(): string | undefined;
  set(text: string): void;
}

/**
 * The files that define the checks, as the user last knew them. It is taken before the model's first change, and
 * dropped at a turn's end if nothing differs, so that the user's own edits between turns ask nothing. Being stored,
 * it holds for a change made by any means, and across a crash.
 */
export class KnownDefinitions {
  readonly #workspace: Workspace;
  readonly #slot: Slot;
  readonly #commands: () => string[];

  /** `commands` are those of every check as it stands now. */
  constructor(workspace: Workspace, slot: Slot, commands: () => string[]) {
    this.#workspace = workspace;
    this.#slot = slot;
    this.#commands = commands;
  }

  async take(): Promise<void> {
    if (!this.#read()) this.#slot.set(JSON.stringify(await this.#measure(this.#commands())));
  }

  async dropIfUnchanged(): Promise<void> {
    if (this.#read() && Object.keys(await this.changes(this.#commands())).length === 0) this.#slot.set('');
  }

  /** The files that define these commands and are not as the user knew them. */
  async changes(commands: string[]): Promise<Fingerprints> {
    const known = this.#read();
    if (!known) return {};
    return Object.fromEntries(
      Object.entries(await this.#measure(commands)).filter(([path, now]) => known[path] !== now),
    );
  }

  approve(changes: Fingerprints): void {
    const known = this.#read();
    if (known) this.#slot.set(JSON.stringify({ ...known, ...changes }));
  }

  #read(): Fingerprints | undefined {
    const text = this.#slot.get();
    return text ? fingerprintsSchema.parse(JSON.parse(text)) : undefined;
  }

  async #measure(commands: string[]): Promise<Fingerprints> {
    const fingerprints: Fingerprints = {};
    for (const file of new Set(commands.flatMap((command) => definingFiles(command, this.#workspace))))
      fingerprints[this.#workspace.relative(file)] = await this.#workspace.fingerprint(file).catch(() => 'unreadable');
    return fingerprints;
  }
}
