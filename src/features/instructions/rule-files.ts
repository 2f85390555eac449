import fs from 'node:fs';
import path from 'node:path';
import { listOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { visibleNamesIn } from '../../platform/fs/entries.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { oneLine } from '../../protocol/wording.ts';

/** The sources that are also read where they are. */
export const RULES_IN_PLACE = ['CLAUDE.md', '.claude/CLAUDE.md'];
/** What `cairn import` adds to `AGENTS.md`. */
export const RULE_SOURCES = [
  ...RULES_IN_PLACE,
  '.cursorrules',
  '.cursor/rules',
  'GEMINI.md',
  '.github/copilot-instructions.md',
  '.github/instructions',
  '.windsurfrules',
  '.windsurf/rules',
  '.clinerules',
  '.roo/rules',
  '.kiro/steering',
  '.continue/rules',
  '.amazonq/rules',
  '.junie/guidelines.md',
  '.goosehints',
  'QWEN.md',
  'CRUSH.md',
  'WARP.md',
];

/** A file, or the rule files under a folder. */
export function ruleFilesAt(entry: string, visited: Set<string> = new Set()): string[] {
  if (!fs.existsSync(entry) || visited.has(followLinks(entry))) return [];
  visited.add(followLinks(entry));
  if (!fs.statSync(entry).isDirectory()) return [entry];
  const children = visibleNamesIn(entry).sort();
  return children
    .flatMap((name) => ruleFilesAt(path.join(entry, name), visited))
    .filter((file) => /\.(mdc?|txt)$/i.test(file));
}

/** A rule's text. Its front matter says when it applies, in each agent's own way, which has to be said in words here. */
export function ruleText(text: string): string {
  const { fields, body } = parseFrontMatter(text);
  const rule = body.replace(/^@(\.\/)?AGENTS\.md[ \t]*$/gm, '').trim();
  if (!rule) return '';
  if (fields.alwaysApply === true || fields.trigger === 'always_on') return `Always:\n\n${rule}`;
  const globs = listOf(fields.globs ?? fields.paths ?? fields.applyTo ?? fields.fileMatchPattern)
    ?.join(', ')
    .replaceAll('"', '');
  if (globs) return `For files that match \`${globs}\`:\n\n${rule}`;
  return typeof fields.description === 'string' ? `When relevant (${oneLine(fields.description)}):\n\n${rule}` : rule;
}
