import path from 'node:path';
import type { Environment } from '../../protocol/environment.ts';
import { packageRoot } from '../package-root.ts';
import { claudeFolder, codexFolder, homeOf, opencodeFolder, type UserPaths } from '../paths.ts';
import type { Bounds } from './bounds.ts';
import type { SourceFolder } from './catalogue.ts';

/** Where each kind is kept, by Cairn and by other agents. The last wins. */
const KEPT_IN = {
  skills: ['.opencode', '.github', '.gemini', '.cursor', '.codex', '.shai', '.claude', '.agents'],
  commands: ['.opencode', '.cursor', '.claude'],
};

type TextKind = keyof typeof KEPT_IN;

/** The user's folder of one kind, then the project's. These can run commands, so a project's wait for its trust. */
export function trustedFolders(
  kind: 'agents' | 'lessons' | 'extensions',
  project: { paths: UserPaths; folders: readonly string[]; untrusted: readonly string[] },
): SourceFolder[] {
  const folders = project.untrusted.length > 0 ? [] : project.folders;
  return [
    { source: 'user', folder: path.join(project.paths.config, kind) },
    ...folders.map((folder): SourceFolder => ({ source: 'project', folder: path.join(folder, '.cairn', kind) })),
  ];
}

/** The folders of profiles: at each level Claude Code's, and then Cairn's own. */
export function profileFolders(project: Parameters<typeof trustedFolders>[1] & { env: Environment }): SourceFolder[] {
  return trustedFolders('agents', project).flatMap(({ source, folder }) => {
    const claude = source === 'user' ? claudeFolder(project.env) : path.join(folder, '../../.claude');
    return [
      { source, folder: path.join(claude, 'agents') },
      { source, folder },
    ];
  });
}

/** Other agents' folders of skills or commands, in one folder of a project. */
export function othersInProject(kind: TextKind, folder: string): string[] {
  const older = kind === 'commands' ? [path.join(folder, '.opencode/command')] : [];
  return [...older, ...KEPT_IN[kind].map((name) => path.join(folder, name, kind))];
}

/** Those that the user has for every project. */
export function othersOfUser(kind: TextKind, env: Environment): string[] {
  const elsewhere =
    kind === 'skills'
      ? [opencodeFolder(env), codexFolder(env)].map((folder) => path.join(folder, kind))
      : [
          path.join(codexFolder(env), 'prompts'),
          ...['command', kind].map((name) => path.join(opencodeFolder(env), name)),
        ];
  const usual = othersInProject(kind, homeOf(env));
  const moved = [...elsewhere, path.join(claudeFolder(env), kind)].filter((folder) => !usual.includes(folder));
  return [...moved, ...usual];
}

/** The folders of skills or commands. These are only text, so they need no trust. */
export function textFolders(
  kind: TextKind,
  { paths, env }: { paths: UserPaths; env: Environment },
  bounds: Bounds,
): SourceFolder[] {
  const user = [...othersOfUser(kind, env), path.join(paths.config, kind)];
  const project = bounds.folders.flatMap((folder) => [
    ...othersInProject(kind, folder),
    path.join(folder, '.cairn', kind),
  ]);
  return [
    ...(kind === 'skills' ? [{ source: 'built-in' as const, folder: path.join(packageRoot(), kind) }] : []),
    ...user.map((folder): SourceFolder => ({ source: 'user', folder })),
    ...project
      .filter((folder) => !user.includes(folder))
      .map((folder): SourceFolder => ({ source: 'project', folder })),
  ];
}
