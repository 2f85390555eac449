import { StringDecoder } from 'node:string_decoder';

const INTERVAL_MS = 50;
const MAX_BYTES_PER_INTERVAL = 8192;

export interface LiveOutput {
  add(chunk: Buffer): void;
  /** Sends what is waiting now. */
  flush(): void;
}

/** Passes a stream on as text in timed batches. Of a flood, only the newest part of each batch gets through. */
export function liveOutput(send: (text: string) => void): LiveOutput {
  let decoder = new StringDecoder();
  let waiting: Buffer = Buffer.alloc(0);
  let skipped = false;
  let timer: NodeJS.Timeout | undefined;

  function add(chunk: Buffer): void {
    skipped ||= waiting.length + chunk.length > MAX_BYTES_PER_INTERVAL;
    waiting = Buffer.concat([waiting, chunk.subarray(-MAX_BYTES_PER_INTERVAL)]).subarray(-MAX_BYTES_PER_INTERVAL);
    timer ??= setTimeout(flush, INTERVAL_MS);
  }

  function flush(): void {
    clearTimeout(timer);
    timer = undefined;
    if (skipped) decoder = new StringDecoder();
    const decoded = decoder.write(waiting);
    const text = skipped ? `\n…\n${decoded.replace(/^\uFFFD{1,3}/, '')}` : decoded;
    waiting = Buffer.alloc(0);
    skipped = false;
    if (text) send(text);
  }

  return { add, flush };
}
