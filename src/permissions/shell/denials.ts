import { basename } from 'node:path';
import { scanFolder } from '../folder-scan.ts';
import { denied, type Objection } from '../objection.ts';
import type { Access, Policy } from '../policy.ts';
import { matchesCommand } from '../rules.ts';
import { type CommandLine, readCommandLine, type SimpleCommand } from './command-line.ts';
import { exists } from './expand-word.ts';
import { knownRead } from './known-read.ts';
import { locate } from './locate.ts';
import { CHANGERS, SHELLS, WRAPPERS } from './programs.ts';

const MAX_NESTING = 4;
const MAX_WRAPPER_WORDS = 24;
const GIT_VALUED = ['-C', '-c', '--git-dir', '--work-tree', '--namespace'];

/** The line with all that it may run by way of a wrapper or another shell. It errs towards finding too much. */
export function withInnerCommands(line: CommandLine, home: string, depth = 0): CommandLine {
  const inner = line.commands.flatMap(unwrap);
  const scripts = inner.flatMap(scriptsOf);
  if (depth === MAX_NESTING && scripts.length > 0) return { ...line, commands: inner, unclear: 'commands' };
  const nested = scripts.map(({ text, folder }) =>
    withInnerCommands(readCommandLine(text, folder, home), home, depth + 1),
  );
  const runsUnseenCode = inner.some(({ argv, input }) => SHELLS.has(argv[0] ?? '') && input === 'pipe');
  return {
    commands: [...inner, ...nested.flatMap(({ commands }) => commands)],
    redirections: [line, ...nested].flatMap(({ redirections }) => redirections),
    unclear: runsUnseenCode || nested.some(({ unclear }) => unclear === 'commands') ? 'commands' : line.unclear,
  };
}

/** Each wrapper has flags of its own, so any word after one is taken as a possible start of the real command. */
function unwrap(command: SimpleCommand): SimpleCommand[] {
  const { argv } = command;
  const from = (index: number): SimpleCommand => ({
    ...command,
    argv: [basename(argv[index] ?? ''), ...argv.slice(index + 1)],
  });
  const name = basename(argv[0] ?? '');
  if (!WRAPPERS.has(name) || knownRead(argv)) return [from(0)];
  const isStart = (index: number): boolean =>
    /^(-exec(dir)?|-ok(dir)?|-[xX]|--exec)$/.test(argv[index - 1] ?? '') ||
    (index < MAX_WRAPPER_WORDS && (index === 0 || name !== 'find'));
  return [...argv.keys()].filter(isStart).map(from);
}

function scriptsOf({ argv, folder, documents }: SimpleCommand): Array<{ text: string; folder: string }> {
  const [name = '', ...args] = argv;
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const texts = name === 'eval' ? [args.join(' ')] : [...operands, ...documents];
  const takesCode = SHELLS.has(name) || (name === 'env' && args.includes('-S'));
  return takesCode ? texts.map((text) => ({ text, folder })) : [];
}

/** A rule such as `curl * | sh` spans commands, so it is tried on the line as written, and on each pipeline in it. */
export function findLineDenial(source: string, policy: Policy): Objection | undefined {
  const spanning = policy.deny.filter(({ kind, pattern }) => kind === 'bash' && /[|;&<>]/.test(pattern));
  if (spanning.length === 0) return undefined;
  const evenly = (text: string): string =>
    text
      .replace(/[ \t]+/g, ' ')
      .replace(/ ?([|;&<>]) ?/g, '$1')
      .trim();
  const pipelines = [source, ...source.split(/&&|\|\||[;\n]/)].map(evenly);
  const rule = spanning.find((candidate) => {
    const even = { ...candidate, pattern: evenly(candidate.pattern) };
    return pipelines.some((pipeline) => matchesCommand(even, pipeline));
  });
  return rule && denied(rule, 'this command');
}

/** The refusal for the first part of a line that a deny rule covers. */
export async function findDenial(line: CommandLine, policy: Policy): Promise<Objection | undefined> {
  for (const { access, folder, path } of line.redirections) {
    const objection = path && pathDenial(access, locate(policy.workspace, folder, path), policy);
    if (objection) return objection;
  }
  const looked = new Set<string>();
  for (const command of line.commands) {
    const objection =
      programDenial(command, policy) ?? readDenial(command, policy, looked) ?? (await editDenial(command, policy));
    if (objection) return objection;
  }
  return undefined;
}

function programDenial({ argv, assignments, words }: SimpleCommand, policy: Policy): Objection | undefined {
  const spellings = [argv, withoutGitOptions(argv), words, [...assignments, ...words]].map((parts) => parts.join(' '));
  const rule = policy.deny.find((candidate) => spellings.some((spelling) => matchesCommand(candidate, spelling)));
  return rule && denied(rule, 'this command');
}

function withoutGitOptions(argv: string[]): string[] {
  let index = 1;
  while (argv[0] === 'git' && argv[index]?.startsWith('-')) index += GIT_VALUED.includes(argv[index] ?? '') ? 2 : 1;
  return [...argv.slice(0, 1), ...argv.slice(index)];
}

/**
 * An unknown program is taken to read every existing file that it names, as in `x`, `--file=x` or `@x`.
 * A wrapper's words come up once for each possible start, so those already `looked` up are passed over.
 */
function readDenial({ argv, folder }: SimpleCommand, policy: Policy, looked: Set<string>): Objection | undefined {
  const [name = '', ...args] = argv;
  const read = knownRead(argv);
  if (!policy.hidesFiles() || CHANGERS.has(name) || (read && read.shows !== 'contents')) return undefined;
  const base = locate(policy.workspace, folder, read?.chdir ?? '.');
  const at = (path: string): string => locate(policy.workspace, base, path);
  const isNew = (arg: string): boolean => !looked.has(`${base}\0${arg}`) && Boolean(looked.add(`${base}\0${arg}`));
  const named =
    read?.paths.map(at) ??
    args
      .filter(isNew)
      .flatMap((arg) => [at(arg), at(arg.replace(/^.*[=@]/s, ''))])
      .filter(exists);
  const inHistory = name === 'git' && read ? read.paths.map((path) => at(path.replace(/^.*:/s, ''))) : [];
  return [...named, ...inHistory].map((path) => pathDenial('read', path, policy)).find(Boolean);
}

async function editDenial({ argv, folder }: SimpleCommand, policy: Policy): Promise<Objection | undefined> {
  if (!policy.deny.some((rule) => rule.kind === 'edit')) return undefined;
  const [name = ''] = argv;
  for (const operand of changedOperands(argv)) {
    const path = locate(policy.workspace, folder, operand);
    const objection = pathDenial('edit', path, policy);
    if (objection) return objection;
    if (name !== 'rm' && name !== 'mv') continue;
    const held = (await scanFolder(path)).entries.find((entry) => policy.denialAsNamed('edit', entry.path));
    if (held && !(name === 'mv' && operand === argv.at(-1))) return pathDenial('edit', held.path, policy);
  }
  return undefined;
}

function changedOperands([name = '', ...args]: string[]): string[] {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  if (['cp', 'ln', 'install'].includes(name)) return operands.slice(-1);
  const inPlace = ['sed', 'perl'].includes(name) && args.some((arg) => /^(-[a-zA-Z]*i|--in-place)/.test(arg));
  if (inPlace) return operands.slice(1);
  return name === 'mv' || CHANGERS.has(name) ? operands : [];
}

function pathDenial(access: Access, path: string, policy: Policy): Objection | undefined {
  const rule = policy.denial(access, path);
  return rule && denied(rule, `${access === 'read' ? 'reading' : 'changing'} ${policy.workspace.relative(path)}`);
}
