import type { Command } from 'commander';
import { schemaOf } from '../../../src/agent/calls/tool-schema.ts';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const { tools } = await cairn.start().brief();
      const items = tools.map((tool) => ({
        ...schemaOf(tool),
        source: /^mcp__(.+?)__/.exec(tool.name)?.[1] ?? 'built-in',
      }));
      const row = ({ name, source, description }: (typeof items)[number]): string[] => [name, source, description];
      await printListing({ items, row, empty: 'No tools are offered.' }, flags.json);
    });
  });
}
