import type { Command } from 'commander';
import type { KeptJob } from '../../../src/index.ts';
import { formatAge } from '../../text/format.ts';
import { sanitizeLine } from '../../text/sanitize.ts';
import type { Flags } from '../flags.ts';
import { withStore } from '../open.ts';
import { print, printJson, printListing } from '../output.ts';

function row({ id, running, started, command, log }: KeptJob): string[] {
  return [id, running ? 'running' : 'ended', formatAge(Date.now() - Date.parse(started)), sanitizeLine(command), log];
}

export function define(command: Command): void {
  const flags = (): Flags => command.optsWithGlobals<Flags>();
  command
    .command('list', { isDefault: true })
    .description('list the jobs that were started with keep')
    .action(() =>
      withStore(flags(), async (cairn) => {
        const items = (await cairn.keptJobs()).list();
        const header = ['id', 'state', 'age', 'command', 'log'];
        await printListing({ items, header, row, empty: 'No job has been kept.' }, flags().json);
      }),
    );
  command
    .command('stop <id>')
    .description('end one, and all that it started')
    .action((id: string) =>
      withStore(flags(), async (cairn) => {
        const job = await (await cairn.keptJobs()).stop(id);
        if (flags().json) printJson({ ...job, running: false });
        else print(job.running ? `Stopped ${id}: ${sanitizeLine(job.command)}` : `${id} had already ended.`);
      }),
    );
}
