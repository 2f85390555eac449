import fs from 'node:fs';
import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import {
  type Catalogue,
  GROUP,
  readFolders,
  type Source,
  type SourceFolder,
} from '../../config/catalogue/catalogue.ts';
import { descriptionOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { visibleNamesIn } from '../../platform/fs/entries.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { commandName, shorten } from '../../protocol/wording.ts';
import { ignoredFields, noteOnCommands } from './foreign-parts.ts';
import heading from './skills.md';

export interface Skill {
  name: string;
  description: string;
  source: Source;
  /** With links resolved. */
  folder: string;
  body: string;
  /** A project's link to a skill that lies outside it. Only its name is sent until the user agrees to more. */
  outside: boolean;
  forModel: boolean;
  forUser: boolean;
  /** Fields of its front matter. */
  ignored: string[];
}

const FILE_NAMES = ['SKILL.md', 'skill.md', 'Skill.md', 'SKILL.MD'];
const CATALOGUE_BYTES = 8000;
const DESCRIPTION_LENGTHS = [1024, 300, 150, 70, 0];
const NEAREST_FIRST: Source[] = ['project', 'user', 'built-in'];
const MAX_FILES = 50;
const GROUP_DEPTH = 4;

function holdsSkill(folder: string, depth: number): boolean {
  const names = visibleNamesIn(folder).filter((name) => name !== 'node_modules');
  return names.some(
    (name) => FILE_NAMES.includes(name) || (depth > 0 && holdsSkill(path.join(folder, name), depth - 1)),
  );
}

function loadSkill(entry: string, source: Source, bounds: Bounds, groups: string[]): Skill | typeof GROUP | undefined {
  if (!fs.statSync(entry).isDirectory()) return undefined;
  const file = FILE_NAMES.map((name) => path.join(entry, name)).find((candidate) => fs.existsSync(candidate));
  if (!file) {
    if (holdsSkill(entry, GROUP_DEPTH)) return GROUP;
    // A group may hold shared files beside its skills.
    if (groups.length > 0) return undefined;
    throw new CairnError('It holds no SKILL.md.');
  }
  const folder = followLinks(entry);
  const outside = source === 'project' && !bounds.holds(folder) && fs.lstatSync(file).isFile();
  const parsed = parseFrontMatter(bounds.read(file, outside ? 'user' : source) ?? '');
  const { fields } = parsed;
  const description = descriptionOf(parsed);
  if (!description) throw new CairnError('Its SKILL.md is empty.');
  const name = (typeof fields.name === 'string' && commandName(fields.name)) || commandName(path.basename(entry));
  if (!name) throw new CairnError('Its name has no letter or digit. Give it a "name:".');
  const [forModel, forUser] = [fields['disable-model-invocation'] !== true, fields['user-invocable'] !== false];
  const body = parsed.body.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => folder);
  return { name, description, source, folder, body, outside, forModel, forUser, ignored: ignoredFields(fields) };
}

export function loadSkills(folders: SourceFolder[], bounds: Bounds): Catalogue<Skill> {
  return readFolders(folders, (entry, source, groups) => loadSkill(entry, source, bounds, groups));
}

export function catalogueLine({ name, description, outside }: Skill, length: number): string {
  return length && !outside ? `- ${name}: ${shorten(description, length)}` : `- ${name}`;
}

/** As skills multiply their descriptions shrink, and at last the list is cut. */
export function catalogueText(skills: Skill[]): string {
  const ordered = NEAREST_FIRST.flatMap((source) => skills.filter((skill) => skill.source === source));
  let lines: string[] = [];
  for (const length of DESCRIPTION_LENGTHS) {
    let room = CATALOGUE_BYTES;
    lines = ordered.map((skill) => catalogueLine(skill, length));
    lines = lines.filter((line) => {
      room -= Buffer.byteLength(line) + 1;
      return room >= 0;
    });
    if (lines.length === ordered.length) break;
  }
  const left = ordered.length - lines.length;
  if (left) lines.push(`…and ${left} more. A keyword in place of a name lists those that match.`);
  return lines.length ? `${heading}\n${lines.join('\n')}` : '';
}

/** Breadth first, so that a large folder still shows its top. Links are not followed. */
function filesOf({ folder }: Skill): string[] {
  const files: string[] = [];
  const queue = visibleNamesIn(folder).filter((name) => !FILE_NAMES.includes(name));
  for (const name of queue) {
    if (files.length === MAX_FILES) return [...files, '…'];
    const entry = path.join(folder, name);
    if (!fs.lstatSync(entry, { throwIfNoEntry: false })?.isDirectory()) files.push(name);
    else if (!/node_modules$|__pycache__$/.test(name))
      queue.push(...visibleNamesIn(entry).map((child) => `${name}/${child}`));
  }
  return files;
}

/** What the model is given of a skill. */
export function skillText(skill: Skill, body: string = skill.body): string {
  const files = filesOf(skill);
  const listing = files.length ? `\n\nIts folder is ${skill.folder}, and holds: ${files.join(', ')}` : '';
  return `<skill path=${JSON.stringify(skill.name)}>\n${body || skill.description}${noteOnCommands(skill.body)}${listing}\n</skill>`;
}
