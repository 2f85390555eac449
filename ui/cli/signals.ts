import { CairnError } from '../../src/index.ts';
import { EXIT_STATUS } from './headless/turn.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

class InterruptedError extends CairnError {
  override readonly exitCode: number = EXIT_STATUS.interrupted;
}

/** The first signal stops the work, so that it is saved; a second one ends the process. */
function listen(): { signal: AbortSignal; release(): void } {
  const controller = new AbortController();
  const stop = (): void => (controller.signal.aborted ? process.exit(EXIT_STATUS.interrupted) : controller.abort());
  for (const name of SIGNALS) process.on(name, stop);
  return {
    signal: controller.signal,
    release() {
      for (const name of SIGNALS) process.off(name, stop);
    },
  };
}

/** Catches signals for the rest of the process. */
export function stopOnSignal(): AbortSignal {
  return listen().signal;
}

/** Catches signals only while `work` runs, and reports its failure after one as an interruption. */
export async function untilSignal<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const { signal, release } = listen();
  try {
    return await work(signal);
  } catch (error) {
    throw signal.aborted ? new InterruptedError('Interrupted.') : error;
  } finally {
    release();
  }
}
