import type { Command } from 'commander';
import { serveEditor } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { cairnOptions } from '../open.ts';
import { warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

async function serve(flags: Flags): Promise<void> {
  // Harbor picks only a model that is listed, and otherwise scores the default one under the name that it asked for.
  const model = flags.model?.at(-1) ?? (process.env.ACP_RUNNER_REQUESTED_MODEL || undefined);
  const options = cairnOptions(flags, { model });
  const stop = stopOnSignal();
  if (process.stdin.isTTY) warn('cairn acp is for an editor to start. It is waiting for one; Ctrl+C ends it.');
  await serveEditor({ input: process.stdin, output: process.stdout, stop }, options);
}

export function define(command: Command): void {
  command.option('--setup', 'set up a provider in the terminal, in place of serving').action(async () => {
    const flags = command.optsWithGlobals<Flags & { setup?: boolean }>();
    if (flags.setup) process.exitCode = await (await import('../interactive.ts')).runInteractive('/auth', flags);
    else await serve(flags);
  });
}
