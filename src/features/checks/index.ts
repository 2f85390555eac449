import { maskDeep } from '../../config/secrets.ts';
import type { CheckResult } from '../../protocol/events.ts';
import type { Extension, Turn } from '../../protocol/extension.ts';
import type { Scope } from '../context.ts';
import { startsJob } from '../jobs/tool.ts';
import type { Checker } from './checker.ts';
import { validateTool } from './tool.ts';

export interface Checks extends Extension {
  /** Runs the named checks, or all of them, between turns. */
  run(names: string[], turn: Turn): Promise<CheckResult[]>;
}

export function openChecks({ host, options, workspace }: Scope): Checks {
  const key = `checks:${workspace.root}`;
  let checker: Checker | undefined;
  /** A background job can change a check's script at any time, until the conversation closes. */
  let hadJobs = false;

  async function load(): Promise<Checker> {
    const { Checker } = await import('./checker.ts');
    checker ??= new Checker({
      workspace,
      // The configured commands are about the app's project, which another root does not hold.
      settings: () => ({ ...host.settings.checks, ...(options.root && { commands: undefined }) }),
      slot: { get: () => host.keyValues.get(key), set: (text) => host.keyValues.set(key, text) },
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
      tools: () => [validate],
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
    beforeTurn: () => checker?.reset(),
    afterBatch: async (turn) => checker?.afterBatch(turn),
    beforeFinish: async (turn) => checker?.beforeFinish(turn) ?? 'finish',
    afterTurn: () => (hadJobs ? undefined : checker?.settle()),
    close: () => (hadJobs ? checker?.settle() : undefined),
    onEvent(event) {
      if (event.type === 'files_changed' && event.paths.length > 0) checker?.filesChanged();
    },
    async run(names, turn) {
      const loaded = await load();
      loaded.reset();
      return maskDeep(await loaded.runNamed(names, turn), host.providers.secrets());
    },
  };
}
