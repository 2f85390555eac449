import path from 'node:path';
import * as z from 'zod';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { followLinks, isWithin } from '../../platform/fs/paths.ts';
import { CairnError } from '../../protocol/errors.ts';
import { defineTool, MAX_RESULT_BYTES, type Tool, type ToolContext } from '../../protocol/tool.ts';
import { catalogueLine, type Skill, skillText } from './skills.ts';

const MAX_SUGGESTIONS = 20;

const input = z.object({ name: z.string(), file: z.string().optional() });

function find(skills: Skill[], name: string): Skill {
  const wanted = name.trim().replace(/^\//, '').toLowerCase();
  const found = skills.find((skill) => skill.name.toLowerCase() === wanted);
  if (found) return found;
  const words = wanted.split(/[\s_-]+/);
  const near = skills.filter((skill) => words.every((word) => catalogueLine(skill, 1024).toLowerCase().includes(word)));
  const lines = (near.length ? near : skills).slice(0, MAX_SUGGESTIONS).map((skill) => catalogueLine(skill, 200));
  throw new CairnError(`There is no skill named "${name}". Try one of:\n${lines.join('\n')}`);
}

function readFileOf({ name, folder }: Skill, file: string, { canRead }: ToolContext): string {
  const real = followLinks(path.resolve(folder, file));
  if (!isWithin(folder, real) || /(^|\/)\./.test(path.relative(folder, real)))
    throw new CairnError(`${file} is hidden, or outside the folder of ${name}. Name a file that the skill lists.`);
  if (!canRead(real)) throw new CairnError(`A deny rule hides ${file}.`);
  const text = readPlainText(real);
  if (text === undefined) throw new CairnError(`${name} has no ${file}. Load the skill alone to list its files.`);
  return Buffer.byteLength(text) > MAX_RESULT_BYTES ? `[Cut short. Page through ${real} with read.]\n${text}` : text;
}

export function skillTool(skills: () => Skill[]): Tool<z.infer<typeof input>> {
  return defineTool({
    name: 'skill',
    kind: 'read',
    description: "Load a skill's instructions, or one of its files.",
    input,
    repair: ({ skill, path: file, ...rest }) => ({ name: skill, file, ...rest }),
    subject: ({ name, file }) => (file ? `${name} ${file}` : name),
    touches({ name, file }) {
      const { outside, folder } = find(skills(), name);
      return outside ? { reads: [path.resolve(folder, file || 'SKILL.md')] } : {};
    },
    async run({ name, file }, context) {
      const skill = find(skills(), name);
      if (file) return { text: readFileOf(skill, file, context) };
      return { text: skillText(skill), pinned: true, display: { kind: 'output', text: skill.description } };
    },
  });
}
