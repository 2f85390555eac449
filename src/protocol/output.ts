/** How the line that names a file of saved output starts. */
export const SAVED_HEADING = '[Too long to show.';

/** Each file has a new name, so two results can be compared only without that line. */
export function withoutSavedPath(text: string): string {
  const lines = text.includes(SAVED_HEADING) ? text.split('\n') : [text];
  return lines.filter((line) => !line.startsWith(SAVED_HEADING)).join('\n');
}

/** Text that arrives in pieces, of which the model is sent no more than a limit at a time. */
export interface OutputCollector {
  add(text: string): void;
  /**
   * What was added since the last call, masked: all of it, or its head and tail under the path of a file that holds it
   * all. While there is `more` to come, an ending that may be the start of a key is held back.
   */
  take(more?: boolean): string;
}

/** Where a session keeps output that is too long to send. */
export interface OutputStore {
  collector(maxBytes: number): OutputCollector;
  /** Text within the limit comes back as it is. Longer text is saved, and shortened as by a collector. */
  fit(text: string, maxBytes: number): string;
}
