import path from 'node:path';
import type { Environment } from '../../protocol/environment.ts';
import { packageRoot } from '../package-root.ts';
import { claudeFolder, homeOf, type UserPaths } from '../paths.ts';
import type { Bounds } from './bounds.ts';
import type { SourceFolder } from './catalogue.ts';

/** Where each kind is kept, by Cairn and by other agents. The last wins. */
const KEPT_IN = {
  skills: ['.opencode', '.github', '.gemini', '.cursor', '.codex', '.shai', '.claude', '.agents'],
  commands: ['.opencode', '.cursor', '.claude'],
};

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

/** The folders of skills or commands. These are only text, so they need no trust. */
export function textFolders(
  kind: 'skills' | 'commands',
  { paths, env }: { paths: UserPaths; env: Environment },
  bounds: Bounds,
): SourceFolder[] {
  const others = (folder: string): string[] => KEPT_IN[kind].map((name) => path.join(folder, name, kind));
  const user = [...others(homeOf(env)), path.join(paths.config, kind)];
  const project = bounds.folders.flatMap((folder) => [...others(folder), path.join(folder, '.cairn', kind)]);
  return [
    ...(kind === 'skills' ? [{ source: 'built-in' as const, folder: path.join(packageRoot(), kind) }] : []),
    ...user.map((folder): SourceFolder => ({ source: 'user', folder })),
    ...project
      .filter((folder) => !user.includes(folder))
      .map((folder): SourceFolder => ({ source: 'project', folder })),
  ];
}
