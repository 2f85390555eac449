/** It must not reject. Calling `letPromptsBy` lets the prompts sent after it go ahead before it has ended. */
export type LineTask = (letPromptsBy: () => void) => Promise<void>;

/** Lines take effect in the order they were sent, so a prompt typed right after `/new` goes to the new session. */
export class LineOrder {
  private allEnded: Promise<unknown> = Promise.resolve();
  private promptsMayGo: Promise<void> = Promise.resolve();

  add(task: LineTask): void {
    this.promptsMayGo = new Promise((letPromptsBy) => {
      this.allEnded = this.allEnded.then(() => task(letPromptsBy)).then(letPromptsBy);
    });
  }

  addPrompt(task: LineTask): void {
    this.promptsMayGo = this.promptsMayGo.then(() => task(() => {}));
    this.allEnded = Promise.all([this.allEnded, this.promptsMayGo]);
  }
}
