import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { followLinks } from '../../platform/fs/paths.ts';
import { CairnError, UsageError } from '../../protocol/errors.ts';
import { processMark } from '../../store/leases.ts';
import type { ProjectContext } from '../context.ts';

const NAME = /^[\p{L}\d][\p{L}\d_-]{0,39}$/u;
const STATE = '.cairn-worktree';

const recordSchema = z.object({
  /** Tells it from an earlier one of the same name. */
  id: z.string(),
  /** The top of what it is a copy of. */
  origin: z.string(),
  /** Where its sessions work, below the top. */
  subfolder: z.string(),
  /** Of one that is `shelved`, only the changed files are left. */
  stage: z.enum(['copying', 'ready', 'shelved']),
  /** When it became ready, in milliseconds. */
  readyAt: z.number().optional(),
  branch: z.string().optional(),
  /** The session that worked in it last. */
  sessionId: z.string().optional(),
  /** A race's attempt or a sub-agent's, which is not meant to outlast its run. */
  temporary: z.boolean().optional(),
  /** The paths that had changed when it was shelved. */
  shelved: z.array(z.string()).optional(),
  /** For each `/apply`, the paths that it brought and that still stand, with a hash of what the origin held before. */
  applied: z.array(z.record(z.string(), z.string())),
});

export type WorktreeRecord = z.infer<typeof recordSchema>;

/** A lasting copy of a workspace. Beside its files lies all that Cairn knows of it, so any process can take it up. */
export class Worktree {
  readonly name: string;
  readonly folder: string;
  record: WorktreeRecord;

  constructor(folder: string, record: WorktreeRecord) {
    this.name = path.basename(folder);
    this.folder = folder;
    this.record = record;
  }

  /** Undefined when the folder holds no worktree. */
  static at(folder: string): Worktree | undefined {
    try {
      const text = fs.readFileSync(path.join(folder, STATE, 'record.json'), 'utf8');
      return new Worktree(folder, recordSchema.parse(JSON.parse(text)));
    } catch {
      return undefined;
    }
  }

  get top(): string {
    return path.join(this.folder, path.basename(this.record.origin) || 'root');
  }

  /** The working folder. */
  get root(): string {
    return path.join(this.top, this.record.subfolder);
  }

  get originRoot(): string {
    return path.join(this.record.origin, this.record.subfolder);
  }

  /** Its files were deleted by hand, or a crash left them half copied. */
  get broken(): boolean {
    const { stage } = this.record;
    return stage === 'copying' ? this.users().length === 0 : stage === 'ready' && !fs.existsSync(this.top);
  }

  /** A place among what Cairn keeps for it. */
  state(...names: string[]): string {
    return path.join(this.folder, STATE, ...names);
  }

  reload(): void {
    this.record = Worktree.at(this.folder)?.record ?? this.record;
  }

  update(change: Partial<WorktreeRecord>): void {
    this.reload();
    this.record = { ...this.record, ...change };
    const draft = this.state(`record.${process.pid}`);
    fs.writeFileSync(draft, JSON.stringify(this.record));
    fs.renameSync(draft, this.state('record.json'));
  }

  /** Marks it as in use, until the returned function is called or the process ends. */
  enter(sessionId: string): () => void {
    const marker = this.state('users', `${process.pid} ${processMark(process.pid)} ${sessionId}`);
    fs.mkdirSync(path.dirname(marker), { recursive: true });
    fs.writeFileSync(marker, '');
    return () => fs.rmSync(marker, { force: true });
  }

  /** The ids of the sessions that have it open, in any process. */
  users(): string[] {
    return namesIn(this.state('users')).flatMap((name) => {
      const [pid, mark, sessionId] = name.split(' ');
      return sessionId && processMark(Number(pid)) === mark ? [sessionId] : [];
    });
  }
}

function namesIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

type Place = Pick<ProjectContext, 'id' | 'paths'>;

function folderOf({ id, paths }: Place): string {
  const hash = createHash('sha1').update(id).digest('hex').slice(0, 8);
  return path.join(followLinks(paths.worktrees), `${path.basename(id).replace(/[^\w-]/g, '')}-${hash}`);
}

export function worktreesOf(project: Place): Worktree[] {
  const folder = folderOf(project);
  return namesIn(folder).flatMap((name) => Worktree.at(path.join(folder, name)) ?? []);
}

export function findWorktree(project: Place, name: string): Worktree | undefined {
  return NAME.test(name) ? Worktree.at(path.join(folderOf(project), name)) : undefined;
}

/** The worktree that holds a folder, of whichever project. */
export function worktreeAround({ worktrees }: Place['paths'], folder: string): Worktree | undefined {
  const shelf = followLinks(worktrees);
  const [project, name] = path.relative(shelf, folder).split('/');
  return project && name && project !== '..' ? Worktree.at(path.join(shelf, project, name)) : undefined;
}

/** Claims a name, and makes an empty working folder for it. */
export function reserveWorktree(
  project: Place,
  name: string,
  record: Pick<WorktreeRecord, 'origin' | 'subfolder' | 'temporary'>,
): Worktree {
  if (!NAME.test(name))
    throw new UsageError(`"${name}" cannot name a worktree. Use up to 40 letters, digits, - and _, such as fix-login.`);
  const folder = path.join(folderOf(project), name);
  fs.mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
  if (fs.existsSync(folder))
    throw new CairnError(
      `${folder} is in the way, and is no worktree that Cairn can read. Move it, or use another name.`,
    );
  fs.mkdirSync(folder);
  const worktree = new Worktree(folder, {
    ...record,
    id: randomBytes(4).toString('hex'),
    stage: 'copying',
    applied: [],
  });
  fs.mkdirSync(worktree.state());
  worktree.update({});
  fs.mkdirSync(worktree.root, { recursive: true });
  return worktree;
}
