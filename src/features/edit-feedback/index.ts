import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import type { Feedback } from './feedback.ts';
import type { ServerPool } from './servers/pool.ts';
import type { EditFeedbackSettings } from './settings.ts';

export { editFeedbackSettings } from './settings.ts';

/** Adds the errors that a change of files brought in to its result. It loads with the first call that needs it. */
export function openEditFeedback(context: FeatureContext<EditFeedbackSettings>): Extension {
  let pool: Promise<ServerPool> | undefined;
  const servers = (): Promise<ServerPool> | undefined => {
    if (context.project.settings.languageServers)
      pool ??= import('./servers/pool.ts').then(({ ServerPool }) => new ServerPool(context));
    return pool;
  };

  /** Agents share the servers, and each hears of its own changes. */
  const forAgent = (): Extension => {
    let feedback: Promise<Feedback> | undefined;
    return {
      async aroundCall({ touches: { reads = [], writes = [] } }, run, turn) {
        if (writes.length > 0) {
          feedback ??= import('./feedback.ts').then(({ Feedback }) => new Feedback(context, servers));
          return (await feedback).around(writes, run, turn);
        }
        // A server needs seconds to load a project, and a model reads a file before it changes it.
        if (reads.length > 0 && turn.mode() !== 'plan') (await servers())?.warmUp(reads);
        return run();
      },
      afterBatch: async (turn) => void (await feedback)?.tellLate(turn),
      beforeFinish: async (turn) => ((await (await feedback)?.tellLast(turn)) ? 'continue' : 'finish'),
      afterTurn: async (_reason, turn) => (await feedback)?.warnOfBroken(turn),
    };
  };
  return { ...forAgent(), forSubAgent: forAgent, close: async () => (await pool)?.close() };
}
