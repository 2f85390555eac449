import { stripVTControlCharacters } from 'node:util';
import { runProgram } from '../../platform/process/run-program.ts';
import type { Environment } from '../../protocol/environment.ts';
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

async function readPage(
  viewer: string,
  name: string,
  env: Environment,
  signal: AbortSignal,
): Promise<string | undefined> {
  const plainEnv = { ...env, MANPAGER: 'cat', PAGER: 'cat', MANWIDTH: '120', MANOPT: '', NO_COLOR: '1' };
  // Away from the project, so that none of its files can pass for the viewer or the page.
  const options = { cwd: '/', env: plainEnv, signal, timeoutMs: TIMEOUT_MS, maxBytes: MAX_PAGE_BYTES };
  const { ok, truncated, stdout } = await runProgram(viewer, [name], options);
  const page = String(stdout);
  return (ok || truncated) && !page.startsWith(NO_MANUALS) ? plainPage(page) : undefined;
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
  const page = (await readPage('man', name, env, signal)) || (await readPage('tldr', name, env, signal));
  signal.throwIfAborted();
  if (page) cache.set(name, page);
  return page;
}
