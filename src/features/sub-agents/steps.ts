import type { Display } from '../../protocol/display.ts';
import type { ToolResultEvent } from '../../protocol/events.ts';
import type { SubAgentSteps } from '../../protocol/messages.ts';

const MOST_STEPS = 200;
const LONGEST_TEXT = 4000;
/** Characters of text and diffs for all of a sub-agent's steps. Past that, the earliest keep only their line. */
const BUDGET = 200_000;
const CUT = '[cut: too long to keep]';

function ends(text: string): string {
  const half = LONGEST_TEXT / 2;
  return text.length > LONGEST_TEXT ? `${text.slice(0, half)}\n${CUT}\n${text.slice(-half)}`.toWellFormed() : text;
}

function shortened(result: ToolResultEvent): ToolResultEvent {
  const { display } = result;
  const shown: Display | undefined = display?.kind === 'output' ? { ...display, text: ends(display.text) } : display;
  return { ...result, text: ends(result.text), display: shown };
}

/** What is stored of a sub-agent's work, so that a resumed transcript can open it. */
export class StepLog {
  private readonly results: ToolResultEvent[] = [];
  private count = 0;

  add(result: ToolResultEvent): void {
    this.count += 1;
    if (this.results.push(shortened(result)) > MOST_STEPS) this.results.shift();
  }

  toStore(): SubAgentSteps {
    let room = BUDGET;
    const results = this.results.toReversed().map((result): ToolResultEvent => {
      const size = JSON.stringify(result).length;
      if (size > room) return { ...result, text: CUT, display: undefined };
      room -= size;
      return result;
    });
    return { results: results.reverse(), count: this.count };
  }
}
