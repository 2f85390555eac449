import type { Command } from 'commander';
import { shorten } from '../../text/shorten.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const { items, problems } = cairn.start().skills();
      await printListing(
        {
          items,
          row: ({ name, source, description }) => [name, source, shorten(description, 160)],
          empty: 'No skills.',
        },
        flags.json,
      );
      for (const { path, reason } of problems) warn(`Cannot load ${path}: ${reason}`);
    });
  });
}
