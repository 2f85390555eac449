import path from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readPlainText } from '../../../platform/fs/encoding.ts';
import { findRepository } from '../../../platform/git/repository.ts';

/** Ignored even where no rule says so. A `!` rule, or tracking their files, brings them back. */
const USUAL = 'node_modules/\n.venv/\n__pycache__/\n';

const MOST_MATCHERS = 500;

/** The text of the rules that each folder lays down, and whether it starts a repository. */
export type RuleTexts = Array<[folder: string, text: string, top: boolean]>;

function read(file: string): string {
  try {
    return readPlainText(file) ?? '';
  } catch {
    return '';
  }
}

/** A matcher remembers its answers, so one is kept for as long as its rules stay the same. */
const matchers = new Map<string, Ignore>();

function matcherFor(text: string): Ignore {
  if (matchers.size > MOST_MATCHERS) matchers.clear();
  const matcher = matchers.get(text) ?? ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
  matchers.set(text, matcher);
  return matcher;
}

/** The `.gitignore` rules that one walk met. A second walk reuses them, whatever the files say by then. */
export class IgnoreRules {
  private readonly layers = new Map<string, { text: string; top: boolean; matcher?: Ignore }>();

  constructor(texts: RuleTexts = []) {
    for (const [folder, text, top] of texts) this.layers.set(folder, { text, top });
  }

  /** Starts with the rules of the folders above, up to the top of the repository, unless they ignore `root` itself. */
  static above(root: string): IgnoreRules {
    const rules = new IgnoreRules();
    const top = findRepository(root)?.root ?? root;
    for (let folder = root; folder !== top; folder = path.dirname(folder)) rules.load(folder, false);
    rules.load(top, true);
    if (top !== root && rules.ignores(root, true)) rules.load(root, true);
    return rules;
  }

  get texts(): RuleTexts {
    return [...this.layers].map(([folder, { text, top }]) => [folder, text, top]);
  }

  /** Takes up the rules of a folder that holds these paths. */
  enter(folder: string, paths: readonly string[]): void {
    if (this.layers.has(folder)) return;
    const start = folder === '/' ? 1 : folder.length + 1;
    const holds = (name: string): boolean =>
      paths.some((each) => each.length === start + name.length && each.endsWith(name));
    const top = holds('.git');
    if (top || holds('.gitignore')) this.load(folder, top);
  }

  /** The nearest rule that has anything to say decides. */
  ignores(file: string, isFolder: boolean): boolean {
    for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
      const layer = this.layers.get(folder);
      if (layer) {
        layer.matcher ??= matcherFor(layer.text);
        const name = file.slice(folder === '/' ? 1 : folder.length + 1);
        const { ignored, unignored } = layer.matcher.test(isFolder ? `${name}/` : name);
        if (ignored || unignored) return ignored;
      }
      if (layer?.top || folder === '/') return false;
    }
  }

  private load(folder: string, top: boolean): void {
    const repository = top ? findRepository(folder) : undefined;
    const excluded = repository?.root === folder ? read(path.join(repository.commonDir, 'info/exclude')) : '';
    const text = [top ? USUAL : '', excluded, read(path.join(folder, '.gitignore'))].join('\n');
    this.layers.set(folder, { text, top });
  }
}
