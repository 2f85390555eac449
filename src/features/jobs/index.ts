import { matchesWildcard } from '../../permissions/rules.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { Jobs } from './jobs.ts';
import sandboxPrompt from './sandbox.md';
import { bashWithJobs, jobTool, startsJob } from './tool.ts';

export { startsJob } from './tool.ts';

const CAUTION = 'It runs on in the background. Undo cannot tell what it changes from other changes.';

/** Background jobs, and what the model and the status bar are told of how commands run. */
export function openJobs({ workspace, options, profile, statusChanged }: FeatureContext): Extension {
  const jobs = new Jobs(workspace, statusChanged);
  return {
    tools() {
      // Without the job tool, a job could be neither read nor stopped.
      const offered = (options.tools ?? profile().tools)?.some((name) => matchesWildcard(name, 'job')) ?? true;
      return offered ? [bashWithJobs(jobs), jobTool(jobs)] : [jobTool(jobs)];
    },
    sections: () => (workspace.sandboxed() ? [{ name: 'sandbox', needs: 'bash', render: () => sandboxPrompt }] : []),
    cautions: async (call) => (startsJob(call) ? [CAUTION] : []),
    badges() {
      const count = jobs.running.length;
      return [workspace.sandboxed() ? 'sandbox' : [], count ? `${count} ${count === 1 ? 'job' : 'jobs'}` : []].flat();
    },
    working: () => jobs.running.length > 0,
    close: () => jobs.stopAll(),
  };
}
