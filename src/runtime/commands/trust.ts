import { CairnError } from '../../protocol/errors.ts';
import type { CoreCommand } from './command.ts';

/** Only a person at the screen may answer: neither `--yes` nor a client of the server can trust a project for good. */
export const trustCommand: CoreCommand = {
  name: 'trust',
  group: 'Other',
  description: "Use this project's own settings, from the next session on",
  idleOnly: true,
  async run(_, { session: { project }, interactive, ask }) {
    if (!interactive)
      throw new CairnError('/trust needs the full-screen app. Add --trust to trust a project for one run.');
    if (project.untrusted.length === 0) return { notice: 'Nothing in this project is waiting for trust.' };
    const files = project.untrusted;
    const answer = await ask({
      kind: 'confirm',
      title: 'Trust this project?',
      reason: 'These files can run commands or send your key elsewhere. Cairn ignores them until you say yes.',
      preview: { kind: 'output', text: files.join('\n') },
    });
    if (answer.choice !== 'yes') return { notice: `Ignoring ${files.join(', ')}.` };
    project.trust();
    return { notice: 'Trusted. /new starts a session with all of its settings.' };
  },
};
