import { execFile } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '../../protocol/environment.ts';
import { codeOf } from '../../protocol/errors.ts';
import { ManualCache } from './manual-cache.ts';

const TIMEOUT_MS = 15_000;
const MAX_PAGE_BYTES = 1024 * 1024;
/** What a stripped-down Ubuntu's `man` prints, with success, for every page. */
const NO_MANUALS = 'This system has been minimized';

/** Without colour, overstriking, or the spaces that justify a line. */
function plainPage(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/.\x08/gu, '')
    .replace(/(?<=\S) {2,}/g, ' ')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function pageFrom(viewer: string, name: string, env: Environment, signal: AbortSignal): Promise<string | undefined> {
  const plainly = { ...env, MANPAGER: 'cat', PAGER: 'cat', MANWIDTH: '120', MANOPT: '', NO_COLOR: '1' };
  // Away from the project, so that none of its files can pass for the viewer or the page.
  const options = { cwd: '/', env: plainly, signal, timeout: TIMEOUT_MS, maxBuffer: MAX_PAGE_BYTES };
  return new Promise((resolve) => {
    const child = execFile(viewer, [name], options, (error, stdout) => {
      const failed = error && codeOf(error) !== 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER';
      resolve(failed || stdout.startsWith(NO_MANUALS) ? undefined : plainPage(stdout));
    });
    child.stdin?.end();
  });
}

/** From the cache, then `man`, then `tldr`. The name must be one that cannot be read as a flag or a path. */
export async function findManual(
  name: string,
  cacheFolder: string,
  env: Environment,
  signal: AbortSignal,
): Promise<string | undefined> {
  const cache = new ManualCache(cacheFolder);
  const cached = cache.get(name);
  if (cached) return cached;
  const page = (await pageFrom('man', name, env, signal)) || (await pageFrom('tldr', name, env, signal));
  signal.throwIfAborted();
  if (page) cache.set(name, page);
  return page;
}
