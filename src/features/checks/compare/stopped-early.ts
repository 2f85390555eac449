import { existsSync } from 'node:fs';
import path from 'node:path';
import { MAKEFILES, readPackage, textAt } from '../detect/manifests.ts';
import { foldersUpFrom, packagesOf } from '../detect/monorepo.ts';
import type { Problem } from './problems.ts';

/** After any of these a tool leaves out its later stages. */
const SIGNS: Array<[sign: RegExp, why: string]> = [
  [
    /error TS(1(00[2-9]|01[0-2]|109|110|12[4-9]|13[0-9]|14[0-6]|16[01]|18[015]|38[12]|43[4-9]|44[0-3]|472)|17002|17008|17014|2657):|syntax error|SyntaxError|\[syntax\]|invalid-syntax|Parsing error|^[^\n]*\.go:\d+:\d+: expected |^error: (expected|unexpected|unknown start|mismatched closing|this file contains)/m,
    'a syntax error can hide other errors',
  ],
  [/error TS(5\d{3}|6053|18003|2688|2318):/, 'an error in its settings can hide other errors'],
  [/^error\[E0(432|433|583)\]|: fatal error: |^vet: /m, 'that error can hide others'],
  [
    /errors prevented further checking|too many errors|Interrupted: \d+ errors? during|stopping after \d+ failures?|RECURSIVE_RUN_FIRST_FAIL|ERROR +run failed|to rerun pass `|^error during build/m,
    'it gave up at that failure',
  ],
];

function crateOf(root: string, file: string): string {
  let folder = path.dirname(file);
  while (folder !== path.dirname(folder) && !existsSync(path.join(root, folder, 'Cargo.toml')))
    folder = path.dirname(folder);
  // A program is compiled only once its library is.
  return /src\/(main\.rs|bin\/)|(^|\/)(tests|examples|benches)\//.test(file) ? file : folder;
}

/** What is compiled in one go. A unit that fails keeps others from being compiled at all. */
function unitOf(root: string, file: string): string | undefined {
  if (file.endsWith('.rs')) return crateOf(root, file);
  if (file.endsWith('.go')) return path.dirname(file);
  return /\.(c|cc|cpp|cxx|m|h|hpp)$/.test(file) ? file : undefined;
}

function projectOf(root: string, file: string): string {
  let folder = path.dirname(file);
  while (folder !== path.dirname(folder) && !existsSync(path.join(root, folder, 'tsconfig.json')))
    folder = path.dirname(folder);
  return folder;
}

/** Before 5.6, `tsc -b` silently skips the projects that depend on one with errors. */
function skipsProjects(script: string, root: string): boolean {
  if (!/\btsc\b[^&|;]* (-b|--build)\b/.test(script)) return false;
  const manifest = foldersUpFrom(root).map((folder) => textAt(folder, 'node_modules/typescript/package.json'));
  const [, major = 0, minor = 0] = /"version":\s*"(\d+)\.(\d+)/.exec(manifest.join('')) ?? [];
  return Number(major) * 100 + Number(minor) < 506 || script.includes('--stopBuildOnErrors');
}

/** Whether a script goes on, after the part that failed, to something that could have failed too. */
function hasLaterPart(script: string, problems: readonly Problem[]): boolean {
  const parts = script.split('&&').filter((part) => !/^\s*(cd|echo|export|rm|rimraf|mkdir) /.test(part));
  const isTsc = (part = ''): boolean => /\btsc\b/.test(part);
  const failedLast =
    parts.filter(isTsc).length === 1 && isTsc(parts.at(-1)) && problems.some(({ text }) => /error TS\d/.test(text));
  return parts.length > 1 && !failedLast;
}

function makeLeftWork(command: string, output: string, root: string): boolean {
  const [, line, target] = /^g?make: \*\*\* \[[^:]+:(\d+): (.+)\]/m.exec(output) ?? [];
  const makefile = MAKEFILES.map((name) => textAt(root, name)).find(Boolean) ?? '';
  return command !== `make ${target}` || Boolean(makefile.split('\n')[Number(line)]?.startsWith('\t'));
}

export interface FailedRun {
  command: string;
  output: string;
  problems: readonly Problem[];
  root: string;
}

/** Why a failed check may not have looked at the `changed` files; undefined when it did. */
export function stoppedEarly(
  { command, output, problems, root }: FailedRun,
  changed: readonly string[],
): string | undefined {
  const sign = SIGNS.find(([pattern]) => pattern.test(output));
  if (sign) return sign[1];
  const reached = new Set(problems.flatMap(({ file }) => (file && unitOf(root, file)) || []));
  if (reached.size > 0) {
    const missed = changed.find((file) => unitOf(root, file) && !reached.has(unitOf(root, file) ?? ''));
    return missed && `it may not have reached ${missed}`;
  }
  if (command.startsWith('make ')) return makeLeftWork(command, output, root) ? 'make left the rest undone' : undefined;
  const [, top = '.', name = ''] = /^(?:cd (\S+) && )?(?:npm|pnpm|yarn|bun)\b.* run (\S+)/.exec(command) ?? [];
  const folder = path.resolve(root, top);
  const own = readPackage(folder)?.scripts[name] ?? '';
  const members = /--workspaces|-ws\b|pnpm (-r|--recursive)/.test(`${command} ${own}`) ? packagesOf(folder) : [];
  const scripts = [own, ...members.map((member) => readPackage(member)?.scripts[name] ?? '')];
  if ([command, ...scripts].some((script) => skipsProjects(script, root))) {
    const failed = new Set(problems.flatMap(({ file }) => (file ? projectOf(root, file) : [])));
    const missed = changed.find((file) => /\.[cm]?tsx?$/.test(file) && !failed.has(projectOf(root, file)));
    if (missed) return `it may not have reached ${missed}`;
  }
  return scripts.some((script) => hasLaterPart(script, problems))
    ? 'the rest of its script may not have run'
    : undefined;
}
