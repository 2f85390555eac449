import { Bounds } from '../../config/catalogue/bounds.ts';
import type { Catalogue } from '../../config/catalogue/catalogue.ts';
import { textFolders } from '../../config/catalogue/sources.ts';
import type { Extension, PromptSection } from '../../protocol/extension.ts';
import type { Scope } from '../context.ts';
import { type CustomCommand, loadCustomCommands } from './custom-commands.ts';
import { catalogueText, loadSkills, type Skill } from './skills.ts';
import { skillTool } from './tool.ts';

/** Both are read afresh at each call, so an edit needs no restart. */
export interface SkillsFeature extends Extension {
  skills(): Catalogue<Skill>;
  commands(): Catalogue<CustomCommand>;
}

export function openSkills(scope: Scope): SkillsFeature {
  function skills(): Catalogue<Skill> {
    const bounds = new Bounds(scope);
    return loadSkills(textFolders('skills', scope.host, bounds), bounds);
  }

  function commands(): Catalogue<CustomCommand> {
    const bounds = new Bounds(scope);
    return loadCustomCommands(textFolders('commands', scope.host, bounds), bounds);
  }

  if (scope.options.context === false) return { skills, commands };
  const offered = (): Skill[] => skills().items.filter((skill) => skill.forModel);
  const tool = skillTool(offered);
  const hooks: Extension = {
    tools: () => [tool],
    sections(): PromptSection[] {
      const text = catalogueText(offered());
      return [{ name: 'skills', needs: tool.name, key: text, render: () => text }];
    },
  };
  return { ...hooks, skills, commands, forSubAgent: () => hooks };
}
