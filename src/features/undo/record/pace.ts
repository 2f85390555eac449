import { setImmediate as nextTick } from 'node:timers/promises';

const SLICE_MS = 8;

/** Cuts long synchronous work into slices, between which keys are read and frames drawn. */
export class Pace {
  private readonly signal?: AbortSignal;
  private until = performance.now() + SLICE_MS;

  constructor(signal?: AbortSignal) {
    this.signal = signal;
  }

  /** Asked apart from `rest`, since an `await` for each of 50,000 files would cost more than the work. */
  get due(): boolean {
    return performance.now() > this.until;
  }

  async rest(): Promise<void> {
    await nextTick();
    this.signal?.throwIfAborted();
    this.until = performance.now() + SLICE_MS;
  }

  async each<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
    for (const item of items) {
      work(item);
      if (this.due) await this.rest();
    }
  }
}
