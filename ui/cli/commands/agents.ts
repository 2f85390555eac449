import type { Command } from 'commander';
import type { Flags } from '../flags.ts';
import { withCairn } from '../open.ts';
import { printListing, warn } from '../output.ts';

export function define(command: Command): void {
  command.action(() => {
    const flags = command.optsWithGlobals<Flags>();
    return withCairn(flags, async (cairn) => {
      const { items: profiles, problems } = cairn.project.profiles();
      const items = profiles.map(({ prompt: _prompt, ...listed }) => listed);
      await printListing(
        { items, row: ({ name, source, description }) => [name, source, description], empty: '' },
        flags.json,
      );
      for (const { path, reason } of problems) warn(`Cannot load ${path}: ${reason}`);
    });
  });
}
