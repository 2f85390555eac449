import path from 'node:path';
import * as z from 'zod';
import { readJsonFile } from '../config/json-file.ts';
import { homeOf } from '../config/paths.ts';
import type { Environment } from '../protocol/environment.ts';
import { messageOf } from '../protocol/errors.ts';
import { someOf } from '../protocol/wording.ts';
import { type Anchors, takesExceptions, translateClaudeRule } from './claude-rule.ts';
import type { Rule } from './rules.ts';

/** A deny rule as Claude Code's settings have it, with the rules that enforce it here. */
export interface ClaudeDenial {
  written: string;
  file: string;
  rules: Rule[];
}

export interface ClaudeDenials {
  denials: ClaudeDenial[];
  warnings: string[];
}

const PROJECT_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

const settingsSchema = z.object({ permissions: z.object({ deny: z.array(z.unknown()).nullish() }).nullish() });

/** The user's deny rules and the project's. They can only restrict, so they need no trust. It never throws. */
export function readClaudeDenials(project: { root: string; cwd: string }, env: Environment): ClaudeDenials {
  const home = homeOf(env);
  const userFolder = path.resolve(
    project.cwd,
    env.CLAUDE_CONFIG_DIR?.replace(/^~(?=\/|$)/, () => home) || path.join(home, '.claude'),
  );
  const files = new Map<string, Anchors>([[path.join(userFolder, 'settings.json'), { slash: userFolder }]]);
  for (const folder of [project.root, project.cwd])
    for (const name of PROJECT_FILES)
      files.set(path.join(folder, name), { slash: folder, project: folder === project.cwd ? 'here' : 'above' });
  const read = [...files].map(([file, anchors]) => readFile(file, anchors));
  return { denials: read.flatMap(({ denials }) => denials), warnings: read.flatMap(({ warnings }) => warnings) };
}

function readFile(file: string, anchors: Anchors): ClaudeDenials {
  let cause: string;
  try {
    const { data } = settingsSchema.safeParse(readJsonFile(file));
    if (data) return translateAll(data.permissions?.deny ?? [], file, anchors);
    cause = `${file} must hold its rules as a list: "permissions": { "deny": ["Read(.env)"] }.`;
  } catch (error) {
    cause = messageOf(error);
  }
  return { denials: [], warnings: [`${cause} Its deny rules do not apply until you fix that and restart Cairn.`] };
}

function translateAll(entries: unknown[], file: string, anchors: Anchors): ClaudeDenials {
  const denials: ClaudeDenial[] = [];
  const skipped = new Map<string, string[]>();
  for (const entry of entries) {
    const written = typeof entry === 'string' ? entry.trim() : '';
    const translation =
      typeof entry === 'string'
        ? translateClaudeRule(written, anchors)
        : { problem: 'A rule is text. Write it as "Read(.env)".' };
    if ('problem' in translation) {
      skipped.set(translation.problem, [...(skipped.get(translation.problem) ?? []), JSON.stringify(entry)]);
    } else if ('exception' in translation) {
      const { kind, pattern } = translation.exception;
      const earlier = denials.filter((denial) => takesExceptions(denial.written)).flatMap(({ rules }) => rules);
      for (const rule of earlier) if (pattern && rule.kind === kind) rule.except = [...(rule.except ?? []), pattern];
      denials.push({ written, file, rules: [] });
    } else if (translation.meanings.length > 0) {
      const rules = translation.meanings.map((meaning) => ({ ...meaning, text: `${written} in ${file}` }));
      denials.push({ written, file, rules });
    }
  }
  const warnings = [...skipped].map(
    ([why, rules]) => `${file} has deny rules that Cairn cannot apply: ${someOf(rules)}. ${why}`,
  );
  return { denials, warnings };
}
