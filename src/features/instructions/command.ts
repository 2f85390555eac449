import type { SlashCommand } from '../../protocol/command.ts';
import { promptResult } from '../command-prompt.ts';
import initGuide from './init.md';

export const initCommand: SlashCommand = {
  name: 'init',
  group: 'Working',
  args: '[focus]',
  description: 'Have the agent write AGENTS.md',
  idleOnly: true,
  run(focus, context) {
    const guide = `<guide path="init">\n${initGuide}</guide>`;
    return promptResult(context, `Write this project's AGENTS.md. ${focus}`.trim(), focus, guide);
  },
};
