const RESTARTED = '\n\n[The model was cut off, and went on differently.]\n\n';

/**
 * Joins the replies of a turn into one text that only ever grows, because what a client has
 * received cannot be taken back. Each method returns the text to add.
 */
export class AnswerText {
  /** The present attempt at the present reply. */
  private attempt = '';
  /** What has gone out of the present reply, which a retry may have to catch up with. */
  private sent = '';
  /** What stands before the next reply. */
  private gap = '';
  private catchingUp = false;

  add(delta: string): string {
    this.attempt += delta;
    if (this.catchingUp) return this.sent.startsWith(this.attempt) ? '' : this.rejoin();
    if (this.sent) {
      this.sent = this.attempt;
      return delta;
    }
    // Models often write a bare newline before a call, which is no reply at all.
    if (!this.attempt.trim()) return '';
    this.sent = this.attempt;
    return this.gap + this.attempt;
  }

  retry(): void {
    this.attempt = '';
    this.catchingUp = this.sent !== '';
  }

  /** The next reply goes straight on from one that was `cut`. */
  endReply(cut: boolean = false): void {
    if (this.sent) this.gap = cut ? '' : '\n\n';
    this.attempt = '';
    this.sent = '';
    this.catchingUp = false;
  }

  /** A retry that says something else is marked, and goes on from the line where the two part. */
  private rejoin(): string {
    const { attempt, sent } = this;
    this.catchingUp = false;
    this.sent = attempt;
    if (attempt.startsWith(sent)) return attempt.slice(sent.length);
    let same = 0;
    while (attempt[same] === sent[same]) same++;
    return RESTARTED + attempt.slice(attempt.slice(0, same).lastIndexOf('\n') + 1);
  }
}
