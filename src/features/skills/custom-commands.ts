import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import { type Catalogue, readFolders, type Source, type SourceFolder } from '../../config/catalogue/catalogue.ts';
import { descriptionOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { CairnError } from '../../protocol/errors.ts';
import { commandName } from '../../protocol/wording.ts';

export interface CustomCommand {
  name: string;
  description: string;
  /** What its arguments are, for the menu. */
  hint?: string;
  template: string;
}

const ARGUMENTS = '$ARGUMENTS';

function loadCommand(file: string, source: Source, bounds: Bounds): CustomCommand | undefined {
  if (!file.endsWith('.md')) return undefined;
  const parsed = parseFrontMatter(bounds.read(file, source) ?? '', { asWritten: ['argument-hint'] });
  const name = commandName(path.basename(file, '.md'));
  if (!name) throw new CairnError('Its name has no letter or digit. Rename it.');
  if (!parsed.body) throw new CairnError('It holds no prompt.');
  const stated = [parsed.fields['argument-hint']].flat().filter((part) => typeof part === 'string');
  const hint = stated.join(' ').replace(/[<>[\]]/g, '') || (parsed.body.includes(ARGUMENTS) ? 'text' : undefined);
  return { name, description: descriptionOf(parsed), hint, template: parsed.body };
}

export function loadCustomCommands(folders: SourceFolder[], bounds: Bounds): Catalogue<CustomCommand> {
  return readFolders(folders, (file, source) => loadCommand(file, source, bounds));
}

export function fillArguments(template: string, args: string): string {
  return template.split(ARGUMENTS).join(args);
}

/** Arguments that the template has no place for follow it. */
export function promptOf({ template }: CustomCommand, args: string): string {
  return (template.includes(ARGUMENTS) ? fillArguments(template, args) : `${template}\n\n${args}`).trim();
}
