import { relative } from 'node:path';
import { isWithin } from '../platform/fs/paths.ts';
import type { Workspace } from '../protocol/workspace.ts';
import { escapePattern, namedPath, type PathTest, pathTest, resolvedPath, withExceptions } from './path-pattern.ts';
import { parseRule, type Rule, type Rules } from './rules.ts';

export type Access = 'read' | 'edit';

/** Changing these can make git or Cairn run a command, or widen what is allowed. */
const PROTECTED = ['.git', '.cairn', '.mcp.json'];

/** Their deny rules and profiles apply, so changing them could lift a limit. */
const CLAUDE_SETTINGS = ['.claude/settings.json', '.claude/settings.local.json', '.claude/agents'];

export interface OwnFiles {
  /** Cairn's own folders, which are protected like `.cairn`. */
  folders: readonly string[];
  /** Its files of keys and tokens, which no file tool may show. */
  credentials: readonly string[];
  /** Its folders that are read without asking, such as that of saved output. Their links are resolved. */
  readable?(): readonly string[];
}

/** The rules of one moment, applied to the paths of one workspace. */
export class Policy {
  readonly workspace: Workspace;
  readonly allow: Rule[];
  readonly deny: Rule[];
  /** With links resolved. */
  readonly credentials: string[];
  readonly #ownFolders: readonly string[];
  readonly #readable: OwnFiles['readable'];
  readonly #tests = new Map<Rule, PathTest>();

  constructor(workspace: Workspace, { allow, deny }: Rules, own: OwnFiles) {
    this.#ownFolders = own.folders;
    this.#readable = own.readable;
    this.workspace = workspace;
    this.allow = allow;
    this.credentials = own.credentials.map((file) => resolvedPath(workspace, file));
    // A command that reads them anywhere else asks anyway, and any deny rule makes every search slower to judge.
    const exposed = this.credentials.filter((file) => workspace.contains(file) || this.allows('read', file));
    this.deny = [...deny, ...exposed.map((file) => parseRule(`read(${escapePattern(file)})`))];
  }

  hidesFiles(): boolean {
    return this.deny.some((rule) => rule.kind === 'read');
  }

  /** The deny rule that covers a path, either as it is named or where its links lead. */
  denial(access: Access, path: string): Rule | undefined {
    if (!this.deny.some((rule) => rule.kind === access)) return undefined;
    return this.#forms(path).flatMap((form) => this.denialAsNamed(access, form) ?? [])[0];
  }

  /** For an absolute path whose links do not matter; it never touches the disk. */
  denialAsNamed(access: Access, path: string): Rule | undefined {
    return this.deny.find((rule) => rule.kind === access && this.#test(rule, 'deny')(path));
  }

  allows(access: Access, path: string): boolean {
    const resolved = resolvedPath(this.workspace, path);
    if (access === 'read' && this.#readable?.().some((folder) => isWithin(folder, resolved))) return true;
    return this.allow.some((rule) => rule.kind === access && this.#test(rule, 'allow')(resolved));
  }

  /** The protected name that a path lies under, or the folder of Cairn's own that it holds or lies in. */
  protection(path: string): string | undefined {
    const { workspace } = this;
    const forms = this.#forms(path);
    const names = forms.flatMap((form) => relative(workspace.root, form).toLowerCase().split('/'));
    const named = PROTECTED.find(
      (name) => names.includes(name) || forms.some((form) => isWithin(resolvedPath(workspace, name), form)),
    );
    const overlaps = (folder: string): boolean =>
      forms.some((form) => isWithin(folder, form) || isWithin(form, folder));
    const own = this.#ownFolders.map((folder) => resolvedPath(workspace, folder)).find(overlaps);
    const ofClaude = CLAUDE_SETTINGS.find((file) => overlaps(resolvedPath(workspace, file)));
    return named ?? ofClaude ?? (own && `Cairn's own folder ${own}`);
  }

  #forms(path: string): string[] {
    return [namedPath(this.workspace, path), resolvedPath(this.workspace, path)];
  }

  #test(rule: Rule, list: keyof Rules): PathTest {
    const test =
      this.#tests.get(rule) ??
      withExceptions(pathTest(rule.pattern, list, this.workspace), rule.except ?? [], this.workspace);
    this.#tests.set(rule, test);
    return test;
  }
}

export function isProtectedName(name: string): boolean {
  return PROTECTED.includes(name.toLowerCase());
}
