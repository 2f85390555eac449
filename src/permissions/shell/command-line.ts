import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type AndOr, type Command, forEachChild, parse, type Redirect, type SyntaxNode, type Word } from 'unbash';
import { expandWord } from './expand-word.ts';

const MAX_FOLDERS = 8;
const HARMLESS_TARGET = /^\/dev\/(null|stdout|stderr)$/;

/** One program with its arguments, in one folder where it may run. */
export interface SimpleCommand {
  folder: string;
  /** Leading `NAME=value` words, as written. */
  assignments: string[];
  /** The program and its arguments, as written. */
  words: string[];
  /** The same as the program gets them. A word that cannot be worked out is only unquoted. */
  argv: string[];
  /** Whether every word could be worked out. */
  certain: boolean;
  input?: 'pipe' | 'redirect';
  /** The simple command whose output is piped to it. */
  feeder?: SimpleCommand;
  /** The text of its here-documents and here-strings. */
  documents: string[];
}

export interface Redirection {
  access: 'read' | 'edit';
  folder: string;
  /** Absent when it cannot be worked out. */
  path?: string;
}

export interface CommandLine {
  commands: SimpleCommand[];
  redirections: Redirection[];
  /** `effects`: some syntax does more than its commands show. `commands`: even those are not all known. */
  unclear?: 'effects' | 'commands';
}

/** Takes a command line apart. Each `cd` moves the commands after it; one that may not happen leaves both folders. */
export function readCommandLine(source: string, folder: string, home: string): CommandLine {
  const reader = new Reader(home);
  reader.visit(parse(source), [folder]);
  return reader.line;
}

const union = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])];

class Reader {
  readonly line: CommandLine = { commands: [], redirections: [] };
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
  }

  /** Takes the folders that the shell may be in before a node, and returns those that it may be in after. */
  visit(node: SyntaxNode, folders: string[], input?: SimpleCommand['input']): string[] {
    if (node.type === 'Script' && node.errors?.length) this.line.unclear = 'commands';
    if (hasHiddenEffects(node)) this.line.unclear ??= 'effects';
    if (node.type === 'Redirect') this.#redirect(node, folders);
    if (node.type === 'AndOr') return this.#chain(node, folders, input);

    const children: SyntaxNode[] = [];
    forEachChild(node, (child) => children.push(child));
    if (node.type === 'Pipeline' && node.commands.length > 1) {
      let feeder: SimpleCommand | undefined;
      for (const child of children) {
        this.visit(child, folders, child === node.commands[0] ? input : 'pipe');
        const command = child.type === 'Command' && folders.length === 1 ? this.line.commands.at(-1) : undefined;
        if (command?.input === 'pipe') command.feeder = feeder;
        feeder = command;
      }
      return folders;
    }

    const inOrder = ['Script', 'CompoundList', 'Statement', 'BraceGroup', 'Subshell'].includes(node.type);
    let after = folders;
    for (const child of children) {
      const next = this.visit(child, after, node.type === 'Redirected' ? 'redirect' : input);
      after = inOrder ? next : union(after, next);
    }
    if (node.type === 'Command') return this.#command(node, folders, input);
    if (['For', 'While'].includes(node.type) && after.length > folders.length) this.line.unclear ??= 'effects';
    return runsApart(node) ? folders : after;
  }

  #chain({ commands, operators }: AndOr, folders: string[], input: SimpleCommand['input']): string[] {
    let current = folders;
    let seen: string[] = [];
    for (const [index, command] of commands.entries()) {
      const isFallback = operators[index - 1] === '||';
      const next = this.visit(command, isFallback ? seen : current, input);
      seen = union(seen, next);
      current = isFallback ? seen : next;
    }
    return seen;
  }

  #command(node: Command, folders: string[], inherited: SimpleCommand['input']): string[] {
    const words = node.name ? [node.name, ...node.args] : [];
    const isFed = node.redirects.some((redirect) => redirect.operator.startsWith('<'));
    const after = folders.flatMap((folder) => {
      const expanded = words.map((word) => (word.type === 'Word' ? this.#expand(word, folder) : undefined));
      if (node.name && !expanded[0]) this.line.unclear = 'commands';
      const command: SimpleCommand = {
        folder,
        assignments: node.prefix.flatMap((item) => (item.type === 'Assignment' ? [item.text] : [])),
        words: words.map((word) => word.text),
        argv: words.flatMap((word, index) => expanded[index] ?? (word.type === 'Word' ? word.value : word.text)),
        certain: expanded.every(Boolean),
        input: isFed ? 'redirect' : inherited,
        documents: node.redirects.flatMap((redirect) => {
          if (redirect.type === 'HereDoc') return [redirect.body.text];
          return redirect.type === 'HereString' && redirect.target ? [redirect.target.value] : [];
        }),
      };
      this.line.commands.push(command);
      return this.#foldersAfter(command, node.redirects.length > 0);
    });
    if (after.length > MAX_FOLDERS) this.line.unclear ??= 'effects';
    return union(after, []).slice(0, MAX_FOLDERS);
  }

  #foldersAfter({ argv, folder, certain }: SimpleCommand, mayFail: boolean): string[] {
    const [program = '', target = this.#home, ...extra] = argv;
    if (!['cd', 'pushd', 'popd'].includes(program)) return [folder];
    if (!certain || program === 'popd' || /^[-+]/.test(target) || extra.length > 0) {
      this.line.unclear ??= 'effects';
      return [folder];
    }
    const moved = resolve(folder, target);
    return existsSync(`${moved}/.`) && !mayFail ? [moved] : [folder, moved];
  }

  #redirect({ operator, target }: Redirect, folders: string[]): void {
    if (!target || (operator.endsWith('&') && /^(\d+|-)$/.test(target.text))) return;
    for (const folder of folders) {
      for (const path of this.#expand(target, folder) ?? [undefined]) {
        if (path !== undefined && HARMLESS_TARGET.test(path)) continue;
        if (operator.includes('<')) this.line.redirections.push({ access: 'read', folder, path });
        if (operator.includes('>')) this.line.redirections.push({ access: 'edit', folder, path });
      }
    }
  }

  #expand(word: Word, folder: string): string[] | undefined {
    return expandWord(word, folder, this.#home);
  }
}

/** In a shell of its own, whose `cd` moves nothing after it. */
function runsApart(node: SyntaxNode): boolean {
  if (node.type === 'Statement') return node.background === true;
  return ['Subshell', 'CommandExpansion', 'ProcessSubstitution'].includes(node.type);
}

/** Syntax that can set a variable such as PATH, redefine a program, or evaluate text as code. */
function hasHiddenEffects(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Function':
    case 'Coproc':
    case 'Select':
    case 'TestCommand':
    case 'ArithmeticFor':
    case 'ArithmeticCommand':
    case 'ArithmeticExpansion':
    case 'FileDescriptorVariable':
    case 'Transform':
    case 'Slice':
    case 'Unknown':
      return true;
    case 'Default':
      return node.operator.endsWith('=');
    case 'ParameterExpansion':
      return node.prefix === '!' || node.index !== undefined;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return node.script === undefined;
    case 'For':
      return !/^[a-z]+$/.test(node.name.text);
    default:
      return false;
  }
}
