import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { type CommandLine, readCommandLine } from '../../permissions/shell/command-line.ts';
import type { Touches } from '../../protocol/tool.ts';
import type { Workspace } from '../../protocol/workspace.ts';
import { runsTests } from './detect/test-command.ts';

const TEST_FILE =
  /[._](test|spec)\.([cm]?[jt]sx?|go|py|rb|exs|dart)$|(^|\/)test_[^/]+\.py$|[a-z]Tests?\.(java|kt|cs|php|swift)$|(^|\/)tests\/[^/]+\.rs$|__tests__\/[^/]+\.[jt]sx?$/;

/** The test files that a turn has created and not run. */
export class UnrunTests {
  readonly #workspace: Workspace;
  readonly #files = new Set<string>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Call it before the change, while what is new can still be told. */
  expect({ writes = [], command = '' }: Touches): void {
    const redirected = this.#read(command).redirections.flatMap(({ access, folder, path }) =>
      access === 'edit' && path ? [resolve(folder, path)] : [],
    );
    for (const path of [...writes, ...redirected])
      if (TEST_FILE.test(path) && !this.#exists(path)) this.#files.add(this.#workspace.relative(path));
  }

  /** Any test command counts for them all; another command, for a file that it names. */
  ran(command: string): void {
    if (this.#files.size === 0) return;
    for (const { argv } of this.#read(command).commands) {
      const names = argv.map((word) => basename(word));
      for (const file of this.#files) if (runsTests(argv) || names.includes(basename(file))) this.#files.delete(file);
    }
  }

  list(): string[] {
    return [...this.#files].filter((file) => this.#exists(file));
  }

  #exists(path: string): boolean {
    return existsSync(this.#workspace.resolve(path));
  }

  #read(command: string): CommandLine {
    return readCommandLine(command, this.#workspace.root, this.#workspace.resolve('~/'));
  }
}
