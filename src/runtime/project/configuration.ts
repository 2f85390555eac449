import path from 'node:path';
import { readDotEnv } from '../../config/dot-env.ts';
import { readKeys } from '../../config/keys.ts';
import { claudeFolder, type UserPaths } from '../../config/paths.ts';
import { trustSubject } from '../../config/trust.ts';
import { extensionFiles } from '../../features/extensions/index.ts';
import { type ClaudeDenial, readClaudeDenials } from '../../permissions/claude-settings.ts';
import { checkRule } from '../../permissions/rules.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf, UsageError } from '../../protocol/errors.ts';
import { someOf } from '../../protocol/wording.ts';
import { type ProviderSources, Providers } from '../../providers/registry.ts';
import type { KeyValueStore } from '../../store/key-value-store.ts';
import type { Settings } from '../settings.ts';
import type { ProjectLocation } from './location.ts';
import { mergeSettings, readSettings } from './settings-file.ts';

export interface Configuration {
  settings: Settings;
  providers: Providers;
  claudeDenials: ClaudeDenial[];
  /** The project's files that are being ignored until the user trusts them. Empty when all is trusted. */
  untrusted: string[];
  /** What trusting them now would record. */
  trustDigest: string;
  /** Listed as trust is judged, so that one written since is not loaded unseen. */
  extensionFiles: string[];
  warnings: string[];
}

export interface ConfigurationSources {
  paths: UserPaths;
  project: ProjectLocation;
  env: Environment;
  keyValues: KeyValueStore;
  /** `--trust`. */
  trustAll: boolean;
  keyCommands: ProviderSources['keyCommands'];
}

export function trustKey(project: ProjectLocation): string {
  return `trust:${project.folders.join(':')}`;
}

function readLayer(file: string, env: Environment, warnings: string[]): Settings {
  const { settings, unknown } = readSettings(file, env);
  if (unknown.length) warnings.push(`${file} has settings that Cairn does not know, and ignores: ${someOf(unknown)}.`);
  try {
    for (const rule of [...(settings.permissions?.allow ?? []), ...(settings.permissions?.deny ?? [])]) checkRule(rule);
  } catch (error) {
    throw new UsageError(`${file}: ${messageOf(error)}`);
  }
  return settings;
}

/** Layers the user's settings and the project's, as far as the project is trusted. */
export function loadConfiguration({
  paths,
  project,
  env,
  keyValues,
  trustAll,
  keyCommands,
}: ConfigurationSources): Configuration {
  const warnings: string[] = [];
  const keys = readKeys(paths.keysFile);
  const user = readLayer(paths.settingsFile, env, warnings);
  const own = project.folders.map((folder) => readLayer(path.join(folder, '.cairn/config.json'), env, warnings));
  const everything = mergeSettings([user, ...own]);

  const names = new Providers({ settings: everything, env, keys, learned: keyValues }).variables();
  const dotEnvs = project.folders
    .map((folder) => path.join(folder, '.env'))
    .map((file): [string, Record<string, string>] => [file, readDotEnv(file, names)])
    .filter(([, variables]) => Object.keys(variables).length > 0);
  const { paths: guarded, digest } = trustSubject(
    project.folders,
    Object.fromEntries(dotEnvs),
    path.join(claudeFolder(env), 'agents'),
  );
  const trusted = trustAll || guarded.length === 0 || keyValues.get(trustKey(project)) === digest;

  const denials = own.flatMap(({ permissions }) =>
    permissions?.deny ? [{ permissions: { deny: permissions.deny } }] : [],
  );
  const settings = trusted ? everything : mergeSettings([user, ...denials]);
  const providerEnv = trusted ? Object.assign({}, ...dotEnvs.map(([, variables]) => variables), env) : env;
  const untrusted = trusted ? [] : guarded.map((file) => path.relative(project.cwd, file));
  const claude = readClaudeDenials(project, env);
  return {
    settings,
    claudeDenials: claude.denials,
    providers: new Providers({ settings, env: providerEnv, keys, learned: keyValues, keyCommands }),
    untrusted,
    extensionFiles: extensionFiles({ paths, folders: project.folders, untrusted }),
    trustDigest: digest,
    warnings: [...warnings, ...claude.warnings],
  };
}
