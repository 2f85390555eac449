import path from 'node:path';
import { homeOf } from '../../config/paths.ts';
import { readPlainText } from '../../platform/fs/encoding.ts';
import type { Environment } from '../../protocol/environment.ts';

const INSTALLERS = [
  {
    command: /\b(npm|pnpm|yarn|bun)\b/,
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
    variable: /^(npm_config_(.+:)?registry|yarn_(npm_)?registry(_server)?|corepack_npm_registry)$/i,
    files: ['.npmrc', '.yarnrc.yml'],
  },
  {
    command: /\b(pip3?|uv|poetry)\b/,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    variable: /^(PIP|UV)_(EXTRA_|DEFAULT_)?INDEX(_URL)?$/,
    files: ['.config/pip/pip.conf', '.pip/pip.conf'],
  },
];

/**
 * Shell text that gives package managers a cache for this one command, where the sandbox lets them write none at home.
 * One that lasted could be read, or poisoned, by an attempt.
 */
export const OWN_CACHES = `caches=$(mktemp -d) && trap 'rm -rf "$caches"' EXIT
[ -w "\${npm_config_cache:-$HOME/.npm}" ] || export npm_config_cache="$caches/npm"
[ -w "\${XDG_CACHE_HOME:-$HOME/.cache}" ] || export XDG_CACHE_HOME="$caches" BUN_INSTALL_CACHE_DIR="$caches/bun"
[ -w "\${XDG_DATA_HOME:-$HOME/.local/share}" ] || export PNPM_HOME="$caches/pnpm" YARN_ENABLE_GLOBAL_CACHE=false YARN_ENABLE_MIRROR=false
`;

function hostsOf(addresses: string[]): string[] {
  return addresses.flatMap((address) => (URL.canParse(address) ? new URL(address).host : [])).filter(Boolean);
}

/** The registries that a package manager's settings name. */
export function registriesIn(settings: string): string[] {
  const lines = settings.matchAll(/^[^#;\n]*(?:registry|RegistryServer|index-url)\s*[=:]\s*["']?([^\s"']+)/gm);
  return hostsOf([...lines].map(([, address = '']) => address));
}

/** Where a setup command downloads from: the public registries, and those of the user's own settings. */
export function registriesFor(setup: string, env: Environment): string[] {
  return INSTALLERS.filter(({ command }) => command.test(setup)).flatMap(({ hosts, variable, files }) => [
    ...hosts,
    ...hostsOf(Object.entries(env).flatMap(([name, value = '']) => (variable.test(name) ? value.split(' ') : []))),
    ...files.flatMap((file) => registriesIn(readPlainText(path.join(homeOf(env), file)) ?? '')),
  ]);
}
