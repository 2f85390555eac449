import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import type { Choice, CommandContext, SlashCommand } from '../../protocol/command.ts';
import type { Display } from '../../protocol/display.ts';
import { CairnError } from '../../protocol/errors.ts';
import { shorten } from '../../protocol/wording.ts';
import { promptResult } from '../command-prompt.ts';
import { type CustomCommand, fillArguments, promptOf } from './custom-commands.ts';
import { type Skill, skillText } from './skills.ts';

const MENU_LENGTH = 100;

function page({ description, folder, body }: Skill): Display {
  return { kind: 'markdown', text: `${description}\n\n\`${folder}\`\n\n${body}` };
}

function choiceOf(skill: Skill, previewed: boolean): Choice {
  const hint = previewed ? skill.source : `${skill.source} · ${shorten(skill.description, MENU_LENGTH)}`;
  return { label: skill.name, hint, preview: () => page(skill), command: `/skills ${skill.name}` };
}

/** Both are read afresh at each call, so an edit needs no restart. */
export interface Catalogues {
  skills(): Catalogue<Skill>;
  commands(): Catalogue<CustomCommand>;
}

export const skillCommands: Array<SlashCommand<CommandContext & { catalogues: Catalogues }>> = [
  {
    name: 'skills',
    group: 'Knowledge',
    args: '[name]',
    description: 'List the skills, or read one',
    run(name, { catalogues, interactive }) {
      const { items, problems } = catalogues.skills();
      const skill = items.find((item) => item.name === name);
      if (skill) return { display: page(skill), viewer: `Skill ${name}` };
      if (name) throw new CairnError(`There is no skill named "${name}". /skills lists them.`);
      const broken = [...problems, ...catalogues.commands().problems];
      const text = broken.map(({ path, reason }) => `Cannot load ${path}: ${reason}`).join('\n');
      return {
        display: text ? { kind: 'output', text } : undefined,
        choices: { title: 'Skills', items: items.map((item) => choiceOf(item, interactive)) },
      };
    },
  },
];

function customCommand(command: CustomCommand): SlashCommand {
  return {
    name: command.name,
    args: command.hint && `[${shorten(command.hint, 24)}]`,
    description: shorten(command.description, MENU_LENGTH),
    run: (args, context) => promptResult(context, promptOf(command, args), args),
  };
}

function skillCommand(skill: Skill): SlashCommand {
  return {
    name: skill.name,
    args: '[task]',
    description: shorten(skill.description, MENU_LENGTH),
    run(args, context) {
      const guide = skillText(skill, fillArguments(skill.body, args).text);
      return promptResult(context, `Use the ${skill.name} skill${args ? `: ${args}` : '.'}`, args, guide);
    },
  };
}

/** Custom commands, then skills; the first to have a name keeps it. */
export function commandsInFiles(catalogues: Catalogues, withSkills: boolean): SlashCommand[] {
  const skills = withSkills ? catalogues.skills().items.filter((skill) => skill.forUser) : [];
  return [...catalogues.commands().items.map(customCommand), ...skills.map(skillCommand)];
}
