import { offerImport } from '../../features/arrival/index.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { CoreCommand } from './command.ts';

export const importCommand: CoreCommand = {
  name: 'import',
  group: 'Other',
  description: "Bring over other agents' instructions, settings and sessions",
  idleOnly: true,
  run(args, context) {
    if (args && args !== '--new')
      throw new CairnError('/import takes only --new, which leaves out what was offered before.');
    return offerImport(context.session, Boolean(args), context);
  },
};
