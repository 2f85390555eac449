import { basename, extname } from 'node:path';
import type { Change } from '../changes.ts';
import { newProblems, type Problem } from '../problems.ts';

/** A parser's recovery from the first error causes most of the others. */
const MAX_REPORTED = 3;

const GRAMMARS: Record<string, string> = {
  bash: '.sh .bash',
  'c-sharp': '.cs',
  cpp: '.c .h .cc .cpp .cxx .hh .hpp .hxx',
  css: '.css',
  go: '.go',
  java: '.java',
  javascript: '.js .jsx .mjs .cjs',
  php: '.php',
  python: '.py .pyi',
  ruby: '.rb .rake .gemspec Gemfile Rakefile',
  rust: '.rs',
  tsx: '.tsx',
  typescript: '.ts .mts .cts',
};

/** Undefined when it cannot judge the text. */
type Parse = (text: string) => Problem[] | undefined;

interface Checker {
  parse: Parse;
  /** Its errors count only in a file that it found sound before. */
  needsSoundFile?: boolean;
}

async function checkerFor(file: string, text: string): Promise<Checker | undefined> {
  const kind = extname(file) || basename(file);
  if (/^\.(jsonc?|ipynb)$/.test(kind)) return { parse: (await import('./data.ts')).jsonParser(file, text) };
  if (/^\.ya?ml$/.test(kind)) return { parse: (await import('./data.ts')).yamlErrors };
  const grammar = Object.keys(GRAMMARS).find((name) => GRAMMARS[name]?.split(' ').includes(kind));
  if (!grammar || isOtherDialect(grammar, text)) return undefined;
  // Macros put errors in half of all honest headers.
  return { parse: await (await import('./grammar.ts')).grammarParser(grammar), needsSoundFile: grammar === 'cpp' };
}

/** Flow in a .js file, zsh in a .sh file, or Qt's translations in a .ts file. */
function isOtherDialect(grammar: string, text: string): boolean {
  const start = text.slice(0, 2000);
  if (grammar === 'javascript') return /@flow\b/.test(start);
  return grammar === 'bash'
    ? /^#!.*\b(zsh|fish|csh)\b/.test(start)
    : grammar === 'typescript' && start.startsWith('<?xml');
}

/** The lines of `after`, from 1, between its first and last difference from `before`, and one more at each end. */
function changedRegion(before: string, after: string): { from: number; to: number } {
  const [old, now] = [before.split('\n'), after.split('\n')];
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head += 1;
  while (tail < shortest - head && old.at(-1 - tail) === now.at(-1 - tail)) tail += 1;
  return { from: head, to: now.length - tail + 1 };
}

/** The syntax errors that a change brought in. Empty too for a language that has no parser here. */
export async function newSyntaxErrors({ file, before, after, movedFrom }: Change): Promise<Problem[]> {
  if (!after?.trim() || movedFrom) return [];
  const checker = await checkerFor(file, before?.trim() ? before : after);
  const now = checker?.parse(after);
  if (!checker || !now?.length) return [];
  const old = before?.trim() ? checker.parse(before) : [];
  if (!old || (checker.needsSoundFile && (before === null || old.length > 0))) return [];
  const fresh = newProblems(old, now);
  if (old.length === 0) return fresh.slice(0, MAX_REPORTED);
  // Any edit can change how a parser recovers from old errors elsewhere, and mending one can uncover the next.
  const { from, to } = changedRegion(before ?? '', after);
  const grew = now.length > old.length;
  const wasFaulty = new Set(old.map(({ source }) => source));
  return fresh
    .filter(({ source }) => !wasFaulty.has(source))
    .filter(({ line, message }) => (line >= from && line <= to) || (grew && /^missing|never closed/.test(message)))
    .slice(0, MAX_REPORTED);
}
