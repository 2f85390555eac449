import type { Command } from 'commander';
import type { OfferedTool } from '../../../src/index.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const items = await cairn.start().tools();
      const row = ({ name, source, description }: OfferedTool): string[] => [name, source, description];
      await printListing({ items, row, empty: 'No tools are offered.' }, flags.json);
    });
  });
}
