import fs from 'node:fs';
import path from 'node:path';
import { findRepository } from '../../platform/git/repository.ts';
import type { Environment } from '../../protocol/environment.ts';
import type { CommandOptions, CommandOutcome, Workspace } from '../../protocol/workspace.ts';
import { preambleFor } from './environment.ts';
import { claimFolder, recordSize, removeTree, roomFor, sweep } from './folders.ts';
import { lendRepository } from './git-folder.ts';
import { Mirror } from './mirror.ts';
import type { Moment } from './moment.ts';
import { pathPattern, type Route, repointText } from './repoint.ts';
import { type Differences, rewind } from './rewind.ts';
import { type Folder, scanTree } from './tree.ts';

export interface CopyOptions {
  /** The workspace. */
  root: string;
  /** What is copied: the workspace, or the repository that it is a part of. */
  top: string;
  /** What `top` is a copy of, when it is a worktree. */
  source?: string;
  /** The folder that holds all copies. */
  shelf: string;
  /** Cairn's own folders. */
  excluded: readonly string[];
  env: Environment;
  /** Bytes, for all copies together. */
  budget(): number;
  workspaceAt(root: string): Promise<Workspace>;
}

/** The workspace as it was at some moment, somewhere else, able to run. It lasts no longer than this process. */
export class Copy {
  /** The workspace's place in the copy. */
  readonly root: string;
  readonly #options: CopyOptions;
  readonly #folder: string;
  readonly #route: Route;
  readonly #mirror: Mirror;
  readonly #removal = new AbortController();
  #busy: Promise<unknown> = Promise.resolve();
  #workspace?: Workspace;

  constructor(options: CopyOptions) {
    const { root, top, shelf } = options;
    this.#options = options;
    this.#folder = claimFolder(shelf);
    this.#route = { from: top, source: options.source, to: path.join(this.#folder, 'tree', path.basename(top)) };
    this.#mirror = new Mirror(this.#route, path.join(this.#folder, 'updated'));
    this.root = path.join(this.#route.to, path.relative(top, root));
  }

  /** Makes it hold the files of a moment, and nothing that earlier commands left. Only what differs is written. */
  moveTo(moment: Moment, signal: AbortSignal): Promise<Differences> {
    const either = AbortSignal.any([signal, this.#removal.signal]);
    const moving = this.#busy.then(() => this.#move(moment, either));
    this.#busy = moving.catch(() => {});
    return moving;
  }

  /** Runs a command as the workspace would, in its sandbox if it has one. */
  async run(command: string, options: CommandOptions): Promise<CommandOutcome> {
    const { env, workspaceAt } = this.#options;
    this.#workspace ??= await workspaceAt(this.root);
    const preamble = preambleFor(env, this.#route, this.#folder, this.root);
    return this.#workspace.run(preamble + repointText(command, this.#route), options);
  }

  /** Whether a script or a command's output names the original, and so may reach past the copy. */
  namesOriginal(text: string): boolean {
    return pathPattern(this.#route.from).test(text.replaceAll(this.#route.to, ''));
  }

  /** Output as it would read had the command run in the workspace. */
  asOriginal(text: string): string {
    return text.replaceAll(this.#route.to, () => this.#route.from);
  }

  /** Stops a move that is under way. */
  async remove(): Promise<void> {
    this.#removal.abort();
    await this.#busy;
    await removeTree(this.#folder);
  }

  async #move(moment: Moment, signal: AbortSignal): Promise<Differences> {
    const { root, top, shelf, excluded, budget } = this.#options;
    signal.throwIfAborted();
    await sweep(shelf);
    fs.mkdirSync(path.dirname(this.#route.to), { recursive: true, mode: 0o700 });
    const repository = findRepository(top);
    let differences: Differences = { leftOut: [], newer: [], unrecorded: [] };
    const read = async (): Promise<Folder> => {
      const maxBytes = roomFor(this.#folder, budget());
      const { tree, bytes } = await scanTree(top, { excluded: new Set(excluded), maxBytes, signal });
      recordSize(this.#folder, bytes);
      differences = rewind(tree, top, root, moment);
      if (repository?.root === top) tree.children.set('.git', { kind: 'own' });
      return tree;
    };
    await this.#mirror.update(read(), signal);
    if (repository?.root === top) await lendRepository(repository, this.#route.to);
    return differences;
  }
}
