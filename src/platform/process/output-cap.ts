const isContinuation = (byte: number | undefined): boolean => byte !== undefined && (byte & 0xc0) === 0x80;

/** Keeps the start and the end of a byte stream, in memory that does not grow. */
export class OutputCap {
  readonly #half: number;
  #head: Buffer = Buffer.alloc(0);
  #tail: Buffer = Buffer.alloc(0);
  #total = 0;

  constructor(maxBytes: number) {
    this.#half = Math.floor(maxBytes / 2);
  }

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    const room = this.#half - this.#head.length;
    if (room > 0) this.#head = Buffer.concat([this.#head, chunk.subarray(0, room)]);
    const rest = chunk.subarray(room);
    this.#tail = (rest.length >= this.#half ? rest : Buffer.concat([this.#tail, rest])).subarray(-this.#half);
  }

  /** Everything, or the head and the tail, cut between characters, around a note of what is missing. */
  text(): string {
    if (this.#total <= this.#half * 2) return Buffer.concat([this.#head, this.#tail]).toString();
    let end = this.#head.length - 1;
    while (end > this.#head.length - 4 && isContinuation(this.#head[end])) end--;
    let start = 0;
    while (start < 3 && isContinuation(this.#tail[start])) start++;
    const omitted = this.#total - end - (this.#tail.length - start);
    return `${this.#head.toString('utf8', 0, end)}\n[… ${omitted} bytes omitted …]\n${this.#tail.toString('utf8', start)}`;
  }
}
