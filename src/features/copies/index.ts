import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod';
import { homeOf } from '../../config/paths.ts';
import { followLinks, isWithin } from '../../platform/fs/paths.ts';
import { findRepository } from '../../platform/git/repository.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { Extension } from '../../protocol/extension.ts';
import type { FeatureContext } from '../context.ts';
import type { Copy } from './copy.ts';

export { type Moment, NOW, type PastEntry } from './moment.ts';
export type { Differences } from './rewind.ts';
export type { Entry, Folder } from './tree.ts';
export type { Copy };

/** Temporary folders that are named after their process, so that those of a killed one can be swept up. */
export const loadFolders = (): Promise<typeof import('./folders.ts')> => import('./folders.ts');

const DEFAULT_MAX_DISK_MB = 8192;

export const copiesSettings = z.object({
  copies: z.object({ maxDiskMb: z.number().positive().optional() }).optional(),
});

/**
 * The one way to have the workspace somewhere else:
 *
 *     const copy = await copies.create();
 *     await copy.moveTo(NOW, signal); // or a moment from undo's `Past`
 *     await copy.run('npm test', { signal });
 */
export interface Copies extends Extension {
  /** A new, empty copy of the workspace, or of another folder. It is removed when the session closes. */
  create(root?: string): Promise<Copy>;
}

export const loadCopying = (): Promise<typeof import('./copying.ts')> => import('./copying.ts');

/** What is copied for a workspace: the repository that it is a part of, or else the folder itself. */
export function topOf(root: string, env: Environment): string {
  const repository = findRepository(root)?.root ?? root;
  // A repository of dotfiles is no project.
  return isWithin(repository, followLinks(homeOf(env))) ? root : repository;
}

export function openCopies(context: FeatureContext<z.infer<typeof copiesSettings>>): Copies {
  const { project, workspace, workspaceAt } = context;
  const made: Copy[] = [];
  let sweeping: Promise<void> | undefined;

  function placesFor(root: string): { top: string; shelf: string } {
    const top = topOf(root, project.env);
    const usual = followLinks(path.join(project.paths.cache, 'copies'));
    // Inside the original, a copy would find the original's packages in the folders above it.
    const shelf = isWithin(top, usual) ? path.join(os.tmpdir(), `cairn-copies-${process.getuid?.()}`) : usual;
    return { top, shelf };
  }

  async function sweepShelf(): Promise<void> {
    const { shelf } = placesFor(workspace.root);
    if (fs.existsSync(shelf) && fs.readdirSync(shelf).length > 0) await (await import('./folders.ts')).sweep(shelf);
  }

  return {
    async create(root = workspace.root) {
      const { Copy } = await import('./copy.ts');
      const copy = new Copy({
        ...placesFor(root),
        root,
        source: isWithin(followLinks(project.paths.worktrees), root) ? topOf(project.cwd, project.env) : undefined,
        excluded: [project.paths.data, project.paths.cache].map(followLinks),
        env: project.env,
        budget: () => (project.settings.copies?.maxDiskMb ?? DEFAULT_MAX_DISK_MB) * 2 ** 20,
        workspaceAt,
      });
      made.push(copy);
      return copy;
    },
    beforeTurn() {
      // What cannot be removed now is tried again by the next session.
      sweeping ??= sweepShelf().catch(() => {});
    },
    async close() {
      await Promise.allSettled([sweeping, ...made.map((copy) => copy.remove())]);
    },
  };
}
