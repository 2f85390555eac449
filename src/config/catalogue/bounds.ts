import path from 'node:path';
import { readPlainText } from '../../platform/fs/encoding.ts';
import { followLinks, isWithin } from '../../platform/fs/paths.ts';
import { findRepository, superprojectOf } from '../../platform/git/repository.ts';
import { CairnError } from '../../protocol/errors.ts';
import type { Gate } from '../../protocol/gate.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import type { Source } from './catalogue.ts';

const MAX_BYTES = 1024 * 1024;
const PROSE = /\.(md|mdc|markdown)$|\/\.cursorrules$/i;

/** The folders from `top` down to `folder`, which lies under it. */
export function foldersDown(top: string, folder: string): string[] {
  return folder === top ? [top] : [...foldersDown(top, path.dirname(folder)), folder];
}

/**
 * What may be read into a prompt without asking. Whoever wrote a repository also chose where its links
 * lead, so a project's file must really be prose of that project.
 */
export class Bounds {
  /** The git root, or else the working folder. */
  readonly top: string;
  /** From `top` down to the working folder. */
  readonly folders: string[];
  /** In a submodule: from the top of the outermost repository down to the folder that holds `top`. */
  readonly outer: string[];
  private readonly workspace: Workspace;
  private readonly gate: Gate;

  constructor({ workspace, gate }: { workspace: Workspace; gate: Gate }) {
    this.workspace = workspace;
    this.gate = gate;
    this.top = findRepository(workspace.root)?.root ?? workspace.root;
    this.folders = foldersDown(this.top, workspace.root);
    const outermost = superprojectOf(this.top);
    this.outer = outermost ? foldersDown(outermost, path.dirname(this.top)) : [];
  }

  /** The absolute path that a file in `folder` means by `named`. */
  resolve(folder: string, named: string): string {
    return named.startsWith('~/')
      ? path.join(this.workspace.resolve('~/'), named.slice(2))
      : path.resolve(folder, named);
  }

  /** Takes a path with its links resolved. */
  holds(real: string): boolean {
    return isWithin(this.outer[0] ?? this.top, real) || this.workspace.contains(real);
  }

  /** Undefined when the file is missing. Throws a `CairnError` when it must not or cannot be read. */
  read(file: string, source: Source): string | undefined {
    const real = followLinks(file);
    if (source === 'project' && !this.holds(real))
      throw new CairnError(`${file} leads out of the project, to ${real}. Copy it in, or allow that with --add-dir.`);
    if (source === 'project' && real !== file && !PROSE.test(real))
      throw new CairnError(`${file} leads to ${real}, which is not Markdown. Link it to a .md file.`);
    if (source !== 'built-in' && !(this.gate.canRead(file) && this.gate.canRead(real)))
      throw new CairnError(`A deny rule hides ${file}. /permissions lists the rules.`);
    return readPlainText(real, MAX_BYTES);
  }
}
