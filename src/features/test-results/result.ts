export interface TestResult {
  /** With the groups around it, joined by ` > `. Empty for a file that stands for its tests. */
  name: string;
  /** As the runner gives it, where it does. For Go, the package. */
  file?: string;
  /** `unloaded` is a failure to find, parse or compile code, so nothing was tested. */
  outcome: 'passed' | 'failed' | 'skipped' | 'unloaded';
  /** The first line of a failure's message. */
  reason?: string;
}

const DID_NOT_LOAD =
  /Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (load url|resolve import)|does not provide an export|ModuleNotFoundError|ImportError|IndentationError|cannot load such file/;

export function hasFailedTest({ outcome }: TestResult): boolean {
  return outcome === 'failed' || outcome === 'unloaded';
}

/** The same for one test in every run, whether it passes or fails. */
export function testId({ file, name }: TestResult): string {
  return [file, name].filter(Boolean).join(' > ');
}

export function failure(test: Pick<TestResult, 'name' | 'file'>, reason = ''): TestResult {
  return { ...test, outcome: DID_NOT_LOAD.test(reason) ? 'unloaded' : 'failed', reason: reason.trim() };
}

/** The first line with text after this one. */
export function textAfter(lines: readonly string[], index: number): string {
  return lines.slice(index + 1, index + 4).find((line) => line.trim()) ?? '';
}

/** The groups that are open, in output that nests them by indentation. */
export class Groups {
  #open: Array<{ indent: number; name: string }> = [];

  enter(indent: number, name: string): void {
    this.#open = [...this.#open.filter((group) => group.indent < indent), { indent, name }];
  }

  /** Leaves the group that began at this indentation, and says whether it had this name. */
  leave(indent: number, name: string): boolean {
    const found = this.#open.some((group) => group.indent === indent && group.name === name);
    this.#open = this.#open.filter((group) => group.indent < indent);
    return found;
  }

  nameOf(indent: number, name: string): string {
    return [...this.#open.filter((group) => group.indent < indent).map((group) => group.name), name].join(' > ');
  }
}
