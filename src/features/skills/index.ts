import { Bounds } from '../../config/catalogue/bounds.ts';
import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import { textFolders } from '../../config/catalogue/sources.ts';
import { bindCommands } from '../../protocol/command.ts';
import type { Extension, PromptSection } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import { type Catalogues, commandsInFiles, skillCommands } from './commands.ts';
import { type CustomCommand, loadCustomCommands } from './custom-commands.ts';
import { catalogueText, loadSkills, type Skill } from './skills.ts';
import { skillTool } from './tool.ts';

export { loadCustomCommands, loadSkills };

export type SkillInfo = Pick<Skill, 'name' | 'description' | 'source' | 'folder'>;

export interface SkillsFeature extends Extension {
  catalogues: Catalogues;
  /** Its problems include the command files that cannot be loaded. */
  list(): Catalogue<SkillInfo>;
}

export function openSkills(context: FeatureContext): SkillsFeature {
  function skills(): Catalogue<Skill> {
    const bounds = new Bounds(context);
    return loadSkills(textFolders('skills', context.project, bounds), bounds);
  }

  function commands(): Catalogue<CustomCommand> {
    const bounds = new Bounds(context);
    return loadCustomCommands(textFolders('commands', context.project, bounds), bounds);
  }

  const catalogues = { skills, commands };
  const wanted = context.options.context !== false;
  const forUser: SkillsFeature = {
    catalogues,
    list() {
      const { items, problems } = skills();
      return {
        items: items.map(({ name, description, source, folder }) => ({ name, description, source, folder })),
        problems: [...problems, ...commands().problems],
      };
    },
    commands: bindCommands(skillCommands, { catalogues }),
    discoverCommands: async () => commandsInFiles(catalogues, wanted),
  };
  if (!wanted) return forUser;
  const offered = (): Skill[] => skills().items.filter((skill) => skill.forModel);
  const tool = skillTool(offered);
  const hooks: Extension = {
    tools: [tool],
    sections(): PromptSection[] {
      const text = catalogueText(offered());
      return [{ name: 'skills', needs: tool.name, render: () => text }];
    },
  };
  return { ...hooks, ...forUser, forSubAgent: () => hooks };
}
