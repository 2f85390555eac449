import { createHash } from 'node:crypto';
import * as z from 'zod';
import { parseJson } from '../../../protocol/json.ts';
import type { Slot } from '../known-definitions.ts';

const MOST_KEPT = 8;
const MOST_PROBLEMS = 20_000;

const resultSchema = z.object({ of: z.string(), exitCode: z.number(), problems: z.array(z.string()) });

/** How a check ended on some files. Its problems are hashes, so that no output is stored. */
export type KnownResult = Omit<z.infer<typeof resultSchema>, 'of'>;

export function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64').slice(0, 12);
}

/** The latest results in one workspace, by command and by digest of the files. Sessions share them. */
export class RememberedResults {
  readonly #slot: Slot;

  constructor(slot: Slot) {
    this.#slot = slot;
  }

  get(command: string, digest: string): KnownResult | undefined {
    return this.#all().find(({ of }) => of === hashOf(command + digest));
  }

  set(command: string, digest: string, result: KnownResult): void {
    if (result.problems.length > MOST_PROBLEMS) return;
    const of = hashOf(command + digest);
    this.#slot.set(
      JSON.stringify([{ ...result, of }, ...this.#all().filter((each) => each.of !== of)].slice(0, MOST_KEPT)),
    );
  }

  #all(): Array<z.infer<typeof resultSchema>> {
    return z
      .array(resultSchema)
      .catch([])
      .parse(parseJson(this.#slot.get() ?? '[]'));
  }
}
