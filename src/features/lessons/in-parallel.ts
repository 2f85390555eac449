import { setMaxListeners } from 'node:events';

/** Works through the items in order, `jobs` at a time. A failure takes one worker away, and is thrown once all have ended. */
export async function inParallel<Item>(
  items: readonly Item[],
  { jobs, signal }: { jobs: number; signal: AbortSignal },
  work: (item: Item) => Promise<void>,
): Promise<void> {
  setMaxListeners(0, signal);
  const queue = items.values();
  const worker = async (): Promise<void> => {
    for (const item of queue) {
      signal.throwIfAborted();
      await work(item);
    }
  };
  const workers = await Promise.allSettled(items.slice(0, jobs).map(worker));
  for (const settled of workers) if (settled.status === 'rejected') throw settled.reason;
}
