import type { SlashCommand } from '../../protocol/command.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { SessionJobs } from './api.ts';
import { briefly } from './jobs.ts';

export function jobsCommand(jobs: SessionJobs): SlashCommand {
  return {
    name: 'jobs',
    group: 'Working',
    args: '[id | stop <id>]',
    description: 'Watch, type into or stop background jobs',
    async run(args, { interactive }) {
      const [, stop, id] = /^(stop\s+)?(k?[\da-f]+)$/.exec(args) ?? [];
      if (args && !id) throw new CairnError(`"${args}" names no job. Use /jobs, /jobs <id> or /jobs stop <id>.`);
      if (id && !stop) return { display: { kind: 'output', text: jobs.view(id).text || '(no output)' } };
      if (id) {
        const before = jobs.list().find((job) => job.id === id && job.state !== 'running');
        await jobs.stop(id);
        return before ? { notice: `Job ${id} is not running: it ${before.summary}.` } : {};
      }
      const rows = jobs.list().map((job) => [job.id, job.state, briefly(job.command)]);
      if (rows.length === 0) return { notice: 'This session has no jobs. cairn jobs lists those that were kept.' };
      return interactive ? { view: 'jobs' } : { display: { kind: 'table', rows } };
    },
  };
}
