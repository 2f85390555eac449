import { StringDecoder } from 'node:string_decoder';
import { PlainTextStream, plainText } from '../../platform/process/plain-text.ts';

/** How much of the end of a job's output is at hand, to show and to match. */
export const RECENT_LENGTH = 64_000;

/** What a full-screen program shows. The cursor's row and column count from 1. */
export interface FullScreen {
  text: string;
  row: number;
  column: number;
}

/** Turns what a job prints into text, and sends on each line that can no longer change. */
export interface JobOutput {
  write(chunk: Buffer): void;
  /** What has not been sent yet, as it stands. */
  pending(): string;
  /** Sends that too. */
  flush(): void;
  /** The end of the output, whether or not it has been sent. */
  recent(): string;
  screen?(): FullScreen | undefined;
  type?(keys: string): void;
  /** Resolves once all that was written has been taken in. */
  end?(): Promise<void>;
}

/** For a job with no terminal. */
export function pipeOutput(send: (text: string) => void): JobOutput {
  const plain = new PlainTextStream(send);
  const decoder = new StringDecoder();
  let tail = '';
  let cut = false;
  return {
    write(chunk) {
      plain.write(chunk);
      const all = tail + decoder.write(chunk);
      cut ||= all.length > RECENT_LENGTH;
      tail = all.slice(-RECENT_LENGTH);
    },
    pending: () => plain.pending,
    flush: () => plain.flush(),
    // Half a line could hold half a key, which no mask would find.
    recent: () => plainText(cut ? tail.slice(tail.search(/[\r\n]/) + 1) : tail),
  };
}
