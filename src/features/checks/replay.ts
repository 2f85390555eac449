import { CairnError } from '../../protocol/errors.ts';
import type { Turn } from '../../protocol/turn.ts';
import { type Copies, type Copy, type Differences, NOW } from '../copies/index.ts';
import type { PastMoment } from '../undo/index.ts';
import type { CheckSettings } from './check.ts';
import { type Execution, execute } from './execute.ts';

/** With these in place TypeScript would take its output for up to date, even where the copy lacks it. */
const FORGET_BUILDS = "find . -name node_modules -prune -o -name '*.tsbuildinfo' -type f -exec rm -f {} +\n";

/** No verdict can be reached. The message says why, and follows a colon. */
export class UnknownError extends CairnError {}

/** Runs commands on the files as they were, in the session's one copy. */
export class Replay {
  readonly #copies: Copies;
  readonly #settings: () => CheckSettings;
  #copy?: Promise<Copy>;

  constructor(copies: Copies, settings: () => CheckSettings) {
    this.#copies = copies;
    this.#settings = settings;
  }

  /** Begins the copy in the background. If that fails, whoever needs it meets the failure again. */
  prepare(): void {
    if (this.#copy) return;
    this.#open()
      .then((copy) => copy.moveTo(NOW, new AbortController().signal))
      .catch(() => {});
  }

  async moveTo(moment: PastMoment, doing: string, turn: Turn): Promise<Differences> {
    if (moment.lost) throw new UnknownError(moment.lost);
    turn.emit({ type: 'progress', text: doing });
    return (await this.#open()).moveTo(moment, turn.signal);
  }

  /** Its output reads as if from the workspace. */
  async run(command: string, { signal }: Turn): Promise<Execution> {
    const copy = await this.#open();
    const ran = await execute(copy, command, { signal, seconds: this.#settings().timeout });
    if (copy.namesOriginal(ran.output)) throw new UnknownError('the run in the copy used files of the workspace');
    return { ...ran, output: copy.asOriginal(ran.output), shown: copy.asOriginal(ran.shown) };
  }

  build(command: string, turn: Turn): Promise<Execution> {
    return this.run(FORGET_BUILDS + command, turn);
  }

  /** Where the workspace's files are in the copy. */
  async root(): Promise<string> {
    return (await this.#open()).root;
  }

  /** Throws if a script would lead out of the copy. */
  async refuseOriginal(name: string, text: string): Promise<void> {
    if ((await this.#open()).namesOriginal(text))
      throw new UnknownError(`${name} names the workspace by its full path, so a copy would not run its own code`);
  }

  #open(): Promise<Copy> {
    this.#copy ??= this.#copies.create();
    return this.#copy;
  }
}
