import path from 'node:path';
import { statEntry } from '../../../platform/fs/paths.ts';
import { runGit } from '../../../platform/git/git.ts';
import { findRepository } from '../../../platform/git/repository.ts';

const MAX_LISTING_BYTES = 256 * 1024 * 1024;

interface Listing {
  stamp: string;
  /** Each path that git tracks, between NULs, in git's order: a folder's files are next to each other. */
  paths: string;
  answers: Map<string, string[]>;
}

/** What git tracks although the rules ignore it. Git is asked again only when its index has changed. */
export class Tracked {
  private readonly env: NodeJS.ProcessEnv;
  private readonly listings = new Map<string, Listing>();

  constructor(env: NodeJS.ProcessEnv) {
    this.env = env;
  }

  async has(file: string): Promise<boolean> {
    return (await this.namesIn(path.dirname(file))).includes(path.basename(file));
  }

  /** The names in a folder that are tracked files, or lead to some. */
  async namesIn(folder: string): Promise<string[]> {
    const repository = findRepository(folder);
    if (!repository) return [];
    const { paths, answers } = await this.listing(repository.root, repository.gitDir);
    const known = answers.get(folder);
    if (known) return known;
    const prefix = folder === repository.root ? '\0' : `\0${path.relative(repository.root, folder)}/`;
    const names = new Set<string>();
    for (let at = paths.indexOf(prefix); at >= 0 && paths.startsWith(prefix, at); ) {
      const end = paths.indexOf('\0', at + 1);
      if (end < 0) break;
      names.add(paths.slice(at + prefix.length, end).replace(/\/.*/s, ''));
      at = end;
    }
    answers.set(folder, [...names]);
    return [...names];
  }

  private async listing(root: string, gitDir: string): Promise<Listing> {
    const index = statEntry(path.join(gitDir, 'index'));
    const stamp = `${index?.ino} ${index?.size} ${index?.ctimeMs}`;
    const known = this.listings.get(root);
    if (known?.stamp === stamp) return known;
    const { stdout } = await runGit(root, ['ls-files', '-z'], { env: this.env, maxBytes: MAX_LISTING_BYTES });
    const listing = { stamp, paths: `\0${stdout}`, answers: new Map() };
    this.listings.set(root, listing);
    return listing;
  }
}
