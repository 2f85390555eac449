import { existsSync } from 'node:fs';
import type { ExecaMethod } from 'execa';

const DEFAULTS = { reject: false, extendEnv: false, stripFinalNewline: false } as const;

/** execa refuses to start anything from a folder that has been deleted. */
function usableFolder(): string {
  try {
    return existsSync(process.cwd()) ? process.cwd() : '/';
  } catch {
    return '/';
  }
}

/** execa, reporting failure in its result. It is too slow to load at start. */
export async function loadExeca(): Promise<ExecaMethod<typeof DEFAULTS>> {
  const { execa } = await import('execa');
  return execa({ ...DEFAULTS, cwd: usableFolder() });
}
