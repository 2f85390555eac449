import { writeSync } from 'node:fs';
import { isatty } from 'node:tty';

const RETRY_MS = 50;
const MAX_WAITING_BYTES = 64 * 1024;

export interface TerminalInput {
  /** False, with nothing written, when the program has left too much unread. */
  write(keys: string): boolean;
  close(): void;
}

/** node-pty's own `write` blocks the whole process, for good, once a program that reads nothing has its input full. */
export function terminalInput(fd: number): TerminalInput {
  let waiting = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  function drain(): void {
    timer = undefined;
    // The terminal closes a moment before its exit is reported, and another file may have its number by then.
    if (closed || !isatty(fd)) return;
    try {
      waiting = waiting.subarray(writeSync(fd, waiting));
    } catch {
      // It is full, or about to close.
    }
    if (waiting.length > 0) timer = setTimeout(drain, RETRY_MS);
  }

  return {
    write(keys) {
      if (waiting.length > MAX_WAITING_BYTES) return false;
      waiting = Buffer.concat([waiting, Buffer.from(keys)]);
      if (!timer) drain();
      return true;
    },
    close() {
      closed = true;
      clearTimeout(timer);
    },
  };
}
