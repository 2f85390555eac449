import type { CommandResult } from '../../protocol/command.ts';
import { someOf } from '../../protocol/wording.ts';
import type { Past, PastMoment } from '../undo/index.ts';
import type { Execution } from './execute.ts';
import { ensureMovable, type Inquiry, reasonOf } from './inquiry.ts';
import { UnknownError } from './replay.ts';
import { asCommand } from './run-check.ts';

/** How far back to look, a step at a time, for a command that also fails at the session's start. */
const MAX_STEPS_BACK = 20;

type Step = Past['steps'][number];

/** Runs one command on a session's checkpoints. */
class Bisection {
  readonly #command: string;
  readonly #inquiry: Inquiry;
  readonly #steps: Step[];
  readonly #runs = new Map<string, Execution>();
  readonly #leftOut = new Set<string>();
  readonly #newer = new Set<string>();

  constructor(command: string, inquiry: Inquiry) {
    this.#command = command;
    this.#inquiry = inquiry;
    this.#steps = inquiry.past.steps;
  }

  async find(): Promise<CommandResult> {
    await ensureMovable(this.#command, this.#inquiry);
    let bad = this.#steps.length;
    if (await this.#passesAfter(bad))
      return { notice: `It passes after the last step, so no step broke it.${this.#caveats()}` };
    let good = 0;
    if (!(await this.#passesAfter(0))) {
      // The session may have written the test, and broken it later.
      const limit = Math.max(0, bad - MAX_STEPS_BACK);
      for (good = bad - 1; good > limit && !(await this.#passesAfter(good)); good -= 1) bad = good;
      if (good === limit) return this.#neverPassed();
    }
    while (bad - good > 1) {
      const middle = Math.floor((good + bad) / 2);
      if (await this.#passesAfter(middle)) good = middle;
      else bad = middle;
    }
    return this.#blame(this.#stepAt(bad));
  }

  async #blame(step: Step): Promise<CommandResult> {
    const { number, label } = step;
    if ((await this.#run(step, false)).exitCode !== 0)
      return { notice: `It broke just before #${number}, by a change that was none of this session's steps.` };
    const { incomplete } = await this.#run(step, true);
    const revert = `/checkpoints ${number} revert`;
    return {
      draft: revert,
      display: { kind: 'diff', files: await this.#inquiry.past.diff(number) },
      notice: `#${number} broke it${incomplete ? ` (${incomplete})` : ''}: ${label}. ${revert} takes back that step alone.${this.#caveats()}`,
    };
  }

  #neverPassed(): CommandResult {
    const [last] = this.#runs.values();
    const tried = this.#steps.length > MAX_STEPS_BACK ? `each of the last ${MAX_STEPS_BACK} steps` : 'every step';
    return {
      display: { kind: 'output', text: last?.shown ?? '', exitCode: last?.exitCode },
      notice: `No step can be named: in a copy it fails before the first step, and after ${tried}.${this.#caveats()}`,
      failed: true,
    };
  }

  #caveats(): string {
    const [leftOut, newer] = [[...this.#leftOut], [...this.#newer]];
    return [
      leftOut.length ? ` The copies lack the ignored ${someOf(leftOut)}: if it is needed, make it in the command.` : '',
      newer.length ? ` The copies have ${someOf(newer)} as it is now.` : '',
    ].join('');
  }

  #stepAt(count: number): Step {
    const step = this.#steps[Math.max(0, count - 1)];
    if (!step) throw new UnknownError('this session has changed no file');
    return step;
  }

  /** After this many steps. */
  async #passesAfter(count: number): Promise<boolean> {
    return (await this.#run(this.#stepAt(count), count > 0)).exitCode === 0;
  }

  async #run({ number }: Step, inclusive: boolean): Promise<Execution> {
    const { past, replay, turn } = this.#inquiry;
    // Every copy lacks the same ignored files, so that only the steps differ.
    const { since } = await past.before(this.#stepAt(0).number, turn.signal);
    const moment: PastMoment = { ...(await past.before(number, turn.signal, { inclusive })), since };
    const ignored = [...moment.files].filter(([file]) => moment.unwatched.some(({ path }) => file.startsWith(path)));
    const key = moment.digest() + JSON.stringify(ignored);
    const known = this.#runs.get(key);
    if (known) return known;
    const doing = `Bisecting: run ${this.#runs.size + 1}, ${inclusive ? 'after' : 'before'} #${number}`;
    const { leftOut, newer } = await replay.moveTo(moment, doing, turn);
    for (const file of leftOut) this.#leftOut.add(file);
    for (const file of newer) this.#newer.add(file);
    const ran = await replay.run(this.#command, turn);
    this.#runs.set(key, { ...ran, output: '' });
    return ran;
  }
}

/** Names the step before which a command passes, and after which it fails. */
export async function bisect(command: string, inquiry: Inquiry): Promise<CommandResult> {
  const { past, approvals, turn } = inquiry;
  if (past.steps.length === 0) return { notice: 'There is nothing to bisect: this session has changed no file.' };
  await approvals.permit({ command, purpose: "Cairn runs it on copies of this session's checkpoints." }, turn);
  const find = (): Promise<CommandResult> =>
    new Bisection(command, inquiry)
      .find()
      .catch((error: unknown) => ({ notice: `Unknown: ${reasonOf(error, turn)}.`, failed: true }));
  return (await asCommand(command, turn, find, ({ notice = '' }) => ({ shown: notice }))).outcome;
}
