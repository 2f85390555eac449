import { bindCommands } from '../../protocol/command.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { Turn } from '../../protocol/turn.ts';
import type { FeatureContext } from '../context.ts';
import type { Copies } from '../copies/index.ts';
import { startsJob } from '../jobs/index.ts';
import { readPast, type UndoParts } from '../undo/index.ts';
import type { Checker } from './checker.ts';
import { checkCommands } from './commands.ts';
import { readDue } from './due.ts';
import type { ChecksSettings } from './settings.ts';
import { validateTool } from './tool.ts';

export { readPackage, textAt } from './detect/manifests.ts';
export { isTestRun } from './detect/test-command.ts';
export { runnerCall, type TestRun, testRuns } from './detect/test-runs.ts';
export { type ChecksSettings, checksSettings } from './settings.ts';

export const loadExecute = (): Promise<typeof import('./execute.ts')> => import('./execute.ts');
export const loadInquiry = (): Promise<typeof import('./inquiry.ts')> => import('./inquiry.ts');
export const loadTestCases = (): Promise<typeof import('./proof/test-cases.ts')> => import('./proof/test-cases.ts');

export function openChecks(context: FeatureContext<ChecksSettings>, undo: UndoParts, copies: Copies): Extension {
  const { project, options, workspace, session } = context;
  let checker: Checker | undefined;
  /** A background job can change a check's script at any time, until the conversation closes. */
  let hadJobs = false;

  async function load(): Promise<Checker> {
    const { Checker } = await import('./checker.ts');
    checker ??= new Checker({
      workspace,
      // The configured commands are about the project's own folder, which a copy does not hold.
      settings: () => ({ ...project.settings.checks, ...(options.root && { commands: undefined }) }),
      session,
      copies,
      past: () => readPast(undo),
      hadJobs: () => hadJobs,
      slot(name) {
        const key = `${name}:${workspace.root}`;
        return { get: () => project.keyValues.get(key), set: (text) => project.keyValues.set(key, text) };
      },
    });
    return checker;
  }

  /** The part that each agent has for itself, because `validate` runs checks in its caller's turn. */
  function forAgent(): Extension {
    let current: Turn | undefined;
    const validate = validateTool(async (names, { output }) =>
      current ? (await load()).runNamed(names, current, output) : [],
    );
    return {
      tools: [validate],
      async aroundCall(call, run, turn) {
        current = turn;
        hadJobs ||= startsJob(call);
        return call.readOnly ? run() : (await load()).watch(call, run);
      },
    };
  }

  return {
    ...forAgent(),
    forSubAgent: forAgent,
    async beforeTurn() {
      if (readDue(session).unseen !== undefined) await load();
      checker?.reset();
    },
    afterBatch: async (turn) => checker?.afterBatch(turn),
    beforeFinish: async (turn) => checker?.beforeFinish(turn) ?? 'finish',
    async afterTurn(_reason, turn) {
      if (!hadJobs) await checker?.settle();
      await checker?.afterTurn(turn);
    },
    close: () => (hadJobs ? checker?.settle() : undefined),
    onEvent(event) {
      hadJobs ||= event.type === 'job';
      if (event.type === 'files_changed' && event.paths.length > 0) checker?.filesChanged(event.paths);
    },
    commands: bindCommands(checkCommands, { feature: context, checker: load }),
  };
}
