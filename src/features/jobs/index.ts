import { maskKeys } from '../../config/secrets.ts';
import { matchesWildcard } from '../../permissions/rules.ts';
import type { Extension } from '../../protocol/extension.ts';
import { plural } from '../../protocol/wording.ts';
import { INLINE_OUTPUT_BYTES } from '../../tools/shell/bash.ts';
import type { FeatureContext } from '../context.ts';
import type { SessionJobs } from './api.ts';
import { bashWithJobs, startsJob } from './bash-tool.ts';
import { jobsCommand } from './command.ts';
import { Foreground } from './foreground.ts';
import type { Job } from './job.ts';
import { jobTool } from './job-tool.ts';
import { briefly, describeJobs, Jobs } from './jobs.ts';
import sandboxPrompt from './sandbox.md';

export type { JobView, SessionJobs } from './api.ts';
export { startsJob } from './bash-tool.ts';
export type { Foreground, MovableOutcome } from './foreground.ts';
export type { KeptJob, KeptJobs } from './kept.ts';

export const loadKeptJobs = (): Promise<typeof import('./kept.ts')> => import('./kept.ts');

const CAUTION = 'It runs on in the background. Undo cannot tell what it changes from other changes.';
/** Of a job that has failed, the model is told this many last lines, and this much of them. */
const LAST_LINES = 5;
const LAST_LENGTH = 1000;

export interface JobsFeature extends Extension {
  api: SessionJobs;
  jobs: Jobs;
  foreground: Foreground;
  /** For a fork, which carries on with the jobs of its parent. */
  takeOver(parent: JobsFeature): void;
}

/** Background jobs, and what the model and the status bar are told of how commands run. */
export function openJobs(context: FeatureContext): JobsFeature {
  const { project, workspace, options, profile, emit, note } = context;
  const mask = (text: string): string => maskKeys(text, project.providers.secrets());

  function announceEnd(job: Job): void {
    const { id, command, state, summary } = job.info;
    const news = `Job ${id} ${summary}${state === 'stopped' ? ' by the user' : ''}: ${briefly(command)}`;
    const last = state === 'failed' ? mask(job.recentOutput()).split('\n').slice(-LAST_LINES) : [];
    const ending = last.join('\n').slice(-LAST_LENGTH);
    note('job', ending ? `${news}\nIts output ends:\n${ending}` : news);
    const text = state === 'failed' ? `${news} · /jobs shows its output` : `Job ${id} ${summary}: ${briefly(command)}`;
    emit({ type: 'notice', level: state === 'failed' ? 'warning' : 'info', text });
  }

  const jobs = new Jobs({
    workspace,
    kept: { folder: project.paths.jobs, env: project.env },
    collector: () => context.parts().savedOutput.collector(INLINE_OUTPUT_BYTES),
    mask,
    onChange(job) {
      emit({ type: 'job', job: job.info });
      if (job.ending && job.watchers === 0) announceEnd(job);
      context.statusChanged();
    },
  });
  const foreground = new Foreground(workspace, jobs);
  const api: SessionJobs = {
    list: () => jobs.all.map((job) => job.info),
    view: (id) => ({ text: mask(jobs.get(id).recentOutput()), cursorRow: jobs.get(id).output.screen?.()?.row }),
    type: (id, keys) => jobs.get(id).typeAsUser(keys),
    stop: async (id) => jobs.get(id).stop(),
    moveToBackground: () => foreground.moveAll().map((job) => job.info),
  };
  const running = (): string | undefined =>
    jobs.running.length > 0 ? `Still running, so not to be started again:\n${describeJobs(jobs.running)}` : undefined;
  const tools = { bash: bashWithJobs(jobs, foreground), job: jobTool(jobs) };

  return {
    ...{ api, jobs, foreground },
    tools() {
      // Without the job tool, a job could be neither read nor stopped.
      const offered = (options.tools ?? profile().tools)?.some((name) => matchesWildcard(name, 'job')) ?? true;
      return offered ? [tools.bash, tools.job] : [tools.job];
    },
    commands: [jobsCommand(api)],
    sections: () => (workspace.sandboxed() ? [{ name: 'sandbox', needs: 'bash', render: () => sandboxPrompt }] : []),
    cautions: async (call) => (startsJob(call) ? [CAUTION] : []),
    carryOver: running,
    takeOver(parent) {
      jobs.takeOver(parent.jobs);
      const text = running();
      if (text) note('job', text);
    },
    badges() {
      const count = jobs.running.length;
      return [workspace.sandboxed() ? 'sandbox' : [], count ? plural(count, 'job') : []].flat();
    },
    close() {
      const ending = jobs.running.filter((job) => !job.kept).map(({ id, command }) => `${id}: ${briefly(command)}`);
      if (ending.length > 0) note('job', `These jobs were stopped when the session closed:\n${ending.join('\n')}`);
      return jobs.close();
    },
    working: () => jobs.running.some((job) => !job.kept),
  };
}
