import { THEMES } from '../../config/schema.ts';
import { oneOf } from '../../features/command-input.ts';
import { CairnError } from '../../protocol/errors.ts';
import { textOf } from '../../protocol/messages.ts';
import { plural } from '../../protocol/wording.ts';
import type { CoreCommand } from './command.ts';

/** How far back `/copy` looks for an answer among replies that are only calls. */
const RECENT_ENTRIES = 500;

async function codeBlock(answer: string, number: string): Promise<string> {
  const { lexer, walkTokens } = await import('marked');
  const blocks: string[] = [];
  walkTokens(lexer(answer), (token) => {
    if (token.type === 'code') blocks.push(token.text);
  });
  const block = /^\d+$/.test(number) ? blocks[Number(number) - 1] : undefined;
  if (block) return block;
  const choice = blocks.length > 0 ? `a number up to ${blocks.length}, or nothing for` : 'nothing, for';
  throw new CairnError(
    `The last answer has ${plural(blocks.length, 'code block')}. Give /copy ${choice} the whole answer.`,
  );
}

export const otherCommands: CoreCommand[] = [
  {
    name: 'auth',
    aliases: ['login'],
    group: 'Other',
    description: 'Set up a provider',
    run(_, { interactive }) {
      if (interactive) return { view: 'setup' };
      throw new CairnError('/auth needs the full-screen app. Run "cairn auth" instead.');
    },
  },
  {
    name: 'doctor',
    group: 'Other',
    description: 'Check the set-up and the connection to the model',
    async run(_, { cairn, session, signal }) {
      const { examine, FINDING_MARKS } = await import('../services/doctor.ts');
      const model = session.choice.modelIfAny;
      const rows: string[][] = [];
      let failed = false;
      for await (const { name, status, detail } of examine(
        session.project,
        (options) => cairn.start(options),
        model && `${model.provider}/${model.id}`,
        signal,
      )) {
        rows.push([FINDING_MARKS[status], name, detail]);
        failed ||= status === 'failed';
      }
      return { display: { kind: 'table', rows }, failed };
    },
  },
  {
    name: 'theme',
    group: 'Other',
    args: '[name]',
    description: 'Choose the colours',
    run(word, { cairn, session: { project } }) {
      if (word) {
        cairn.saveSetting(['theme'], oneOf('a theme', word, THEMES));
        return { notice: `Theme: ${project.settings.theme}.` };
      }
      const items = THEMES.map((theme) => ({
        label: theme,
        hint: theme === 'auto' ? "Follow the terminal's background" : `For a ${theme} background`,
        current: theme === (project.settings.theme ?? 'auto'),
        command: `/theme ${theme}`,
      }));
      return { choices: { title: 'Theme', items } };
    },
  },
  {
    name: 'copy',
    group: 'Other',
    args: '[n]',
    description: 'Copy the last answer, or its nth code block',
    async run(args, { session }) {
      const recent = session.stored.before(undefined, RECENT_ENTRIES);
      const copy = recent.map(({ entry }) => (entry.role === 'assistant' ? textOf(entry) : '')).findLast(Boolean);
      if (!copy) throw new CairnError('There is no answer to copy yet.');
      return { copy: args ? await codeBlock(copy, args) : copy };
    },
  },
  { name: 'quit', aliases: ['exit'], group: 'Other', description: 'Leave Cairn', run: () => ({ quit: true }) },
];
