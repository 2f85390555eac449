import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readCommandLine } from '../../../permissions/shell/command-line.ts';
import type { Workspace } from '../../../protocol/workspace.ts';
import { MAKEFILES, readPackage, textAt } from './manifests.ts';

const MAX_STEPS = 500;

const SHELL = /^((ba|z|da|k)?sh|source|\.)$/;
const INTERPRETER = /^(node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php)$/;
const LAUNCHER = /^(env|cross-env|time|timeout|nice|exec|npx|bunx|uv|poetry)$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|run-s|run-p|npm-run-all|concurrently|turbo)$/;
/** With these an interpreter is given files to examine, rather than its own script. */
const EXAMINES = ['--check', '--test', '-n', '-m'];

const MANIFESTS: Array<[program: RegExp, files: string[]]> = [
  [SCRIPT_RUNNER, ['package.json', '.npmrc', '.yarnrc', '.yarnrc.yml', 'pnpm-workspace.yaml', 'bunfig.toml']],
  [/^cargo$/, ['Cargo.toml', 'build.rs', '.cargo/config.toml', '.cargo/config', 'rust-toolchain.toml']],
  [/^(go|golangci-lint)$/, ['go.mod', 'go.work']],
  [/^(uv|poetry|mypy|pyright|ruff|flake8|pytest|tox)$/, ['pyproject.toml', 'setup.cfg', 'setup.py', 'tox.ini']],
  [/^mypy$/, ['mypy.ini', '.mypy.ini']],
  [/^flake8$/, ['.flake8']],
  [/^pytest$/, ['pytest.ini', 'conftest.py']],
  [/^just$/, ['justfile', 'Justfile']],
];

/** The files that decide what a command does: its manifests, and the scripts that it and they run. */
export function definingFiles(command: string, workspace: Workspace): string[] {
  const tracer = new Tracer(workspace);
  tracer.line(command, workspace.root);
  return [...tracer.files];
}

function argumentOf(args: string[], flags: string[]): string | undefined {
  return args.find((_, index) => flags.includes(args[index - 1] ?? ''));
}

class Tracer {
  readonly files = new Set<string>();
  readonly #workspace: Workspace;
  readonly #seen = new Set<string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  line(source: string, folder: string): void {
    const key = `${folder}\0${source}`;
    if (this.#seen.has(key) || this.#seen.size > MAX_STEPS) return;
    this.#seen.add(key);
    const { commands } = readCommandLine(source, folder, this.#workspace.resolve('~/'));
    for (const command of commands) this.#command(command.argv, command.folder);
  }

  #command([path = '', ...args]: string[], start: string): void {
    const program = basename(path);
    const folder = resolve(start, argumentOf(args, ['-C', '--prefix', '--dir', '--cwd']) ?? '');
    for (const [pattern, names] of MANIFESTS)
      if (pattern.test(program)) for (const name of names) this.#add(join(folder, name));
    if (path.includes('/')) this.#script(resolve(start, path), start);
    if (SCRIPT_RUNNER.test(program)) this.#packageScripts(args, folder);
    if (program === 'make')
      for (const name of [argumentOf(args, ['-f']) ?? MAKEFILES].flat()) this.#makefile(name, folder);
    if (SHELL.test(program) || INTERPRETER.test(program)) this.#interpreter(SHELL.test(program), args, start);
    const inner = LAUNCHER.test(program) ? args.findIndex((arg) => !/^(-|\d|\w+=|run$)/.test(arg)) : -1;
    if (inner >= 0) this.#command(args.slice(inner), start);
  }

  #interpreter(isShell: boolean, args: string[], folder: string): void {
    const isFile = (arg: string): boolean => existsSync(resolve(folder, arg));
    const [script] = args.filter(isFile);
    const flags = script ? args.slice(0, args.indexOf(script)) : args;
    const inline = isShell && argumentOf(args, ['-c', '-ec', '-lc']);
    if (inline) this.line(inline, folder);
    else if (flags.includes('-m')) this.#command(args.slice(args.indexOf('-m') + 1), folder);
    if (script && !flags.some((flag) => EXAMINES.includes(flag)))
      this.#script(resolve(folder, script), folder, isShell);
  }

  #packageScripts(args: string[], folder: string): void {
    const wanted = args.map((arg) => arg.replace(/^npm:/, ''));
    const isWanted = (name: string): boolean =>
      wanted.some((arg) => (arg.endsWith('*') ? name.startsWith(arg.replace(/\*+$/, '')) : name === arg));
    for (const [name, script] of Object.entries(readPackage(folder)?.scripts ?? {}))
      if (isWanted(name) || isWanted(name.replace(/^(pre|post)/, ''))) this.line(script, folder);
  }

  #makefile(name: string, folder: string): void {
    const file = resolve(folder, name);
    if (this.files.has(file) || !this.#add(file)) return;
    for (const line of textAt(file).split('\n')) {
      for (const included of /^[-s]?include\s+(.+)/.exec(line)?.[1]?.split(/\s+/) ?? [])
        this.#makefile(included, folder);
      const recipe = /^(?:\t|[^:=#]+:[^;=]*;)[\s@+-]*(.+)/.exec(line)?.[1];
      if (recipe) this.line(recipe.replaceAll('$(MAKE)', 'make'), folder);
    }
  }

  #script(file: string, folder: string, isShell: boolean = false): void {
    if (!this.#add(file)) return;
    const text = textAt(file);
    if (isShell || file.endsWith('.sh') || /^#!.*sh\b/.test(text)) this.line(text, folder);
  }

  #add(file: string): boolean {
    const counts = existsSync(file) && this.#workspace.contains(file);
    if (counts) this.files.add(file);
    return counts;
  }
}
