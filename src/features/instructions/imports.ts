import { replaceOutsideCode } from '../../config/catalogue/markdown.ts';

const IMPORT = /^[ \t]*(?:[-*] +)?@(\S+\.md)[ \t]*$|(?<![\w@/.\\-])@([^\s@`]{1,1000}?\.md)(?![\w/-]|\.\w)/gim;

export interface Import {
  /** The path, as written. */
  named: string;
  /** It is all of its line, and not part of a sentence. */
  alone: boolean;
  /** The text that is replaced. */
  written: string;
}

/** Replaces each `@path.md` that is outside code. */
export function replaceImports(text: string, replacement: (found: Import) => string): string {
  return replaceOutsideCode(text, IMPORT, ([written, alone, inline = '']) =>
    replacement({ named: alone ?? inline, alone: alone !== undefined, written }),
  );
}
