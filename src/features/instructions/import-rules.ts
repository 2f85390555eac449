import fs from 'node:fs';
import path from 'node:path';
import { Bounds } from '../../config/catalogue/bounds.ts';
import { appendText } from '../../platform/fs/encoding.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { saveFile } from '../../platform/fs/save.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { ruleFilesAt, ruleText, squeezed } from './rule-files.ts';

export interface ImportedFile {
  /** Relative to the folder. */
  path: string;
  status: 'added' | 'updated' | 'already there' | 'empty' | 'failed';
  reason?: string;
}

export interface RulesImport {
  /** The `AGENTS.md` that they go to, as an absolute path. */
  target: string;
  files: ImportedFile[];
}

const SOURCES = ['CLAUDE.md', '.claude/CLAUDE.md', '.cursorrules', '.cursor/rules'];

/** What to add: each paragraph that is not there yet, so that a source which has grown adds only its growth. */
function merge(agents: string, name: string, rule: string): { addition?: string; status: ImportedFile['status'] } {
  if (!rule) return { status: 'empty' };
  const marker = `<!-- Imported from ${name} -->`;
  const lines = new Set(agents.split('\n').map(squeezed));
  const known = (text: string): boolean => text.split('\n').every((line) => !line.trim() || lines.has(squeezed(line)));
  if (known(rule)) return { status: 'already there' };
  if (!lines.has(marker)) return { addition: `${marker}\n${rule}`, status: 'added' };
  const paragraphs = rule.match(/^(```|~~~)[\s\S]*?^\1.*|(?:^(?!```|~~~).+\n?)+|^.+/gm) ?? [];
  const fresh = paragraphs.filter((paragraph) => !known(paragraph)).map((paragraph) => paragraph.trimEnd());
  return { addition: `${marker}\n${fresh.join('\n\n')}`, status: 'updated' };
}

/** Keeps the file's encoding and line endings. */
function append(file: string, addition: string): void {
  const before = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const gap = (text: string): string => (!text || text.endsWith('\n\n') ? '' : text.endsWith('\n') ? '\n' : '\n\n');
  try {
    saveFile(
      file,
      before,
      appendText(before, (text) => `${gap(text)}${addition}\n`),
    );
  } catch (error) {
    throw new CairnError(`Cannot write ${file}, so nothing was imported. ${messageOf(error)}`);
  }
}

/** Where the rules are: the nearest folder that has any, from the working folder up to the git root. */
export function folderToImport({ folders }: Bounds): string | undefined {
  return folders.findLast((folder) => SOURCES.some((name) => fs.existsSync(path.join(folder, name))));
}

/** Adds other agents' rules to the end of a folder's `AGENTS.md`. It changes nothing that is there, and no source. */
export function importRules(folder: string, bounds: Bounds): ImportedFile[] {
  const target = path.join(folder, 'AGENTS.md');
  const existing = bounds.read(target, 'project') ?? '';
  const additions: string[] = [];
  const visited = new Set<string>();
  const files = SOURCES.flatMap((name) => ruleFilesAt(path.join(folder, name), visited));
  const results = files.map((file): ImportedFile => {
    const name = path.relative(folder, file);
    try {
      const rule = ruleText(bounds.read(file, 'project') ?? '');
      const { addition, status } = merge([existing, ...additions].join('\n'), name, rule);
      if (addition) additions.push(addition);
      return { path: name, status };
    } catch (error) {
      return { path: name, status: 'failed', reason: messageOf(error) };
    }
  });
  if (additions.length) append(followLinks(target), additions.join('\n\n'));
  return results;
}

/** Imports in the nearest folder that has any rules. */
export function importNearestRules(session: ConstructorParameters<typeof Bounds>[0]): RulesImport {
  const bounds = new Bounds(session);
  const folder = folderToImport(bounds) ?? session.workspace.root;
  return { target: path.join(folder, 'AGENTS.md'), files: importRules(folder, bounds) };
}
