import type { Choice, CommandResult, SlashCommand } from '../../protocol/command.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { type UserMessage, userMessage } from '../../protocol/messages.ts';
import { shorten } from '../../protocol/wording.ts';
import type { Conversation } from '../../runtime/session.ts';
import initGuide from '../instructions/init.md';
import { searchCommand } from '../search/command.ts';
import { type CustomCommand, fillArguments, promptOf } from './custom-commands.ts';
import { type Skill, skillText } from './skills.ts';

const MENU_LENGTH = 100;

/** Only what the user typed can attach a file: a repository's template must not be able to name one. */
async function send(conversation: Conversation, text: string, typed: string, guide?: string): Promise<CommandResult> {
  const [, ...attached] = (await conversation.compose(typed)).content;
  const guides: UserMessage['content'] = guide ? [{ type: 'text', text: guide }] : [];
  return { input: { type: 'prompt', message: userMessage(text, [...guides, ...attached]) } };
}

function page({ description, folder, body }: Skill): Display {
  return { kind: 'markdown', text: `${description}\n\n\`${folder}\`\n\n${body}` };
}

function choiceOf(skill: Skill, previewed: boolean): Choice {
  const hint = previewed ? skill.source : `${skill.source} · ${shorten(skill.description, MENU_LENGTH)}`;
  return { label: skill.name, hint, preview: () => page(skill), command: `/skills ${skill.name}` };
}

export const knowledgeCommands: SlashCommand[] = [
  {
    name: 'init',
    group: 'Working',
    args: '[focus]',
    description: 'Have the agent write AGENTS.md',
    idleOnly: true,
    run(focus, { conversation }) {
      const guide = `<guide path="init">\n${initGuide}</guide>`;
      return send(conversation, `Write this project's AGENTS.md. ${focus}`.trim(), focus, guide);
    },
  },
  {
    name: 'skills',
    group: 'Knowledge',
    args: '[name]',
    description: 'List the skills, or read one',
    run(name, { conversation: { features }, interactive }) {
      const { items, problems } = features.skills.skills();
      const skill = items.find((item) => item.name === name);
      if (skill) return { display: page(skill), viewer: `Skill ${name}` };
      if (name) throw new CairnError(`There is no skill named "${name}". /skills lists them.`);
      const broken = [...problems, ...features.skills.commands().problems];
      const text = broken.map(({ path, reason }) => `Cannot load ${path}: ${reason}`).join('\n');
      return {
        display: text ? { kind: 'output', text } : undefined,
        choices: { title: 'Skills', items: items.map((item) => choiceOf(item, interactive)) },
      };
    },
  },
  searchCommand,
];

function customCommand(command: CustomCommand): SlashCommand {
  return {
    name: command.name,
    group: 'Custom',
    args: command.hint && `[${shorten(command.hint, 24)}]`,
    description: shorten(command.description, MENU_LENGTH),
    run: (args, { conversation }) => send(conversation, promptOf(command, args), args),
  };
}

function skillCommand(skill: Skill): SlashCommand {
  return {
    name: skill.name,
    group: 'Custom',
    args: '[task]',
    description: shorten(skill.description, MENU_LENGTH),
    run(args, { conversation }) {
      const guide = skillText(skill, fillArguments(skill.body, args));
      return send(conversation, `Use the ${skill.name} skill${args ? `: ${args}` : '.'}`, args, guide);
    },
  };
}

/** Custom commands, then skills; the first to have a name keeps it. */
export async function knowledgeExtras({ features, options }: Conversation): Promise<SlashCommand[]> {
  const skills = options.context === false ? [] : features.skills.skills().items.filter((skill) => skill.forUser);
  return [...features.skills.commands().items.map(customCommand), ...skills.map(skillCommand)];
}
