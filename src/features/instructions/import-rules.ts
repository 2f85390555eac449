import fs from 'node:fs';
import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import type { Source } from '../../config/catalogue/catalogue.ts';
import { appendText } from '../../platform/fs/encoding.ts';
import { followLinks } from '../../platform/fs/paths.ts';
import { saveFile } from '../../platform/fs/save.ts';
import { CairnError, messageOf } from '../../protocol/errors.ts';
import { oneLine } from '../../protocol/wording.ts';
import { replaceImports } from './imports.ts';
import { OVERRIDE } from './instructions.ts';
import { RULE_SOURCES, ruleFilesAt, ruleText } from './rule-files.ts';

const OTHERS_FILE = /\/(CLAUDE\.md|(\.codex|opencode)\/AGENTS\.md)$/;

export interface ImportedFile {
  file: string;
  status: 'added' | 'updated' | 'already there' | 'empty' | 'failed';
  reason?: string;
}

export interface RulesImport {
  /** Its `AGENTS.md` gets them. */
  folder: string;
  /** Files and folders, which need not exist. */
  sources: string[];
  source: Source;
  /** False only works out what would happen. */
  save: boolean;
}

/** What to add: each paragraph that is not there yet, so that a source which has grown adds only its growth. */
function merge(agents: string, name: string, rule: string): { addition?: string; status: ImportedFile['status'] } {
  if (!rule) return { status: 'empty' };
  const marker = `<!-- Imported from ${name} -->`;
  const lines = new Set(agents.split('\n').map(oneLine));
  const known = (text: string): boolean => text.split('\n').every((line) => !line.trim() || lines.has(oneLine(line)));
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
export function folderToImport({ folders }: Bounds, names: readonly string[]): string | undefined {
  return folders.findLast((folder) => names.some((name) => fs.existsSync(path.join(folder, name))));
}

/** A rule's `@` paths start at its own folder, and must lead to the same files from `folder`. */
function withImportsFrom(folder: string, file: string, rule: string): string {
  return replaceImports(rule, ({ named, written }) => {
    const target = path.resolve(path.dirname(file), named);
    const moves = !path.isAbsolute(named) && path.dirname(file) !== folder && fs.existsSync(target);
    return moves ? written.replace(named, () => path.relative(folder, target)) : written;
  });
}

/** Adds other agents' rules to the end of a folder's `AGENTS.md`. It changes nothing that is there, and no source. */
export function importRules({ folder, sources, source, save }: RulesImport, bounds: Bounds): ImportedFile[] {
  const target = path.join(folder, 'AGENTS.md');
  const visited = new Set<string>();
  const files = sources.flatMap((entry) => ruleFilesAt(entry, visited));
  if (files.length === 0) return [];
  const existing = bounds.read(target, source) ?? '';
  const unread = fs.existsSync(path.join(folder, OVERRIDE))
    ? `While there is an ${OVERRIDE}, AGENTS.md is not read.`
    : undefined;
  const additions: string[] = [];
  const results = files.map((file): ImportedFile => {
    try {
      // Where one is a link to the other, they are one file already.
      if (followLinks(file) === followLinks(target)) return { file, status: 'already there' };
      const rule = withImportsFrom(folder, file, ruleText(bounds.read(file, source) ?? ''));
      const name = source === 'project' ? path.relative(folder, file) : file;
      const { addition, status } = merge([existing, ...additions].join('\n'), name, rule);
      if (addition) additions.push(addition);
      return { file, status, reason: addition && unread };
    } catch (error) {
      return { file, status: 'failed', reason: messageOf(error) };
    }
  });
  if (!save || additions.length === 0) return results;
  const real = followLinks(target);
  if (real !== target && (OTHERS_FILE.test(real) || RULE_SOURCES.some((name) => real.endsWith(`/${name}`))))
    throw new CairnError(
      `${target} is a link to another agent's file, which is never changed. Make it a file of its own.`,
    );
  append(real, additions.join('\n\n'));
  return results;
}
