import type { Command } from 'commander';
import { serveEditor } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { cairnOptions } from '../open.ts';
import { warn } from '../output.ts';
import { stopOnSignal } from '../signals.ts';

export function define(command: Command): void {
  command.action(async () => {
    const options = cairnOptions(command.optsWithGlobals<Flags>());
    const stop = stopOnSignal();
    if (process.stdin.isTTY) warn('cairn acp is for an editor to start. It is waiting for one; Ctrl+C ends it.');
    await serveEditor({ input: process.stdin, output: process.stdout, stop }, options);
  });
}
