import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Script } from 'node:vm';
import type { Environment } from '../src/index.ts';

const DIGEST_BYTES = 32;
/** By now a run has started up. Much later, V8 would have dropped the code that did it. */
const STARTED_MS = 3000;
/** A run that failed this way may have ended before it did its usual work. */
const FAILURES = [1, 2];

/** The same as `cairn.paths.cache`, which cannot be asked for before the bundle has loaded. */
function userCache({ CAIRN_HOME, XDG_CACHE_HOME = '', HOME }: Environment): string {
  if (CAIRN_HOME) return path.resolve(CAIRN_HOME, 'cache');
  return path.join(
    path.isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : path.join(HOME || os.homedir(), '.cache'),
    'cairn',
  );
}

/** Beside the code when the user owns the installation, so that the two come and go together. */
export function cacheFolder(env: Environment, root: string = fileURLToPath(new URL('..', import.meta.url))): string {
  try {
    fs.accessSync(root, fs.constants.W_OK);
    if (fs.statSync(root).uid === process.geteuid?.()) return path.join(root, 'node_modules/.cache/cairn');
  } catch {
    // It is read-only.
  }
  return userCache(env);
}

/**
 * V8's compiled form of the bundle, kept between runs. It only saves time, so any trouble with it is passed over.
 * The file holds a digest, a line that names the kinds of run whose code it has, and that code.
 */
export class CodeCache {
  private readonly file: string;
  private uses: string[] = [];

  constructor(
    folder: string,
    private readonly bundleId: string,
    name: string = 'code',
  ) {
    this.file = path.join(folder, `${name}-${process.version}-${process.arch}`);
  }

  /** V8 would run damaged code, or that of another bundle of the same length, so the digest covers both. */
  read(): Buffer | undefined {
    try {
      // Under sudo the home may be another user's, whose files must not run as root.
      if (fs.statSync(this.file).uid !== process.geteuid?.()) return undefined;
      const bytes = fs.readFileSync(this.file);
      const body = bytes.subarray(DIGEST_BYTES);
      if (!this.digest(body).equals(bytes.subarray(0, DIGEST_BYTES))) return undefined;
      const lineEnd = body.indexOf('\n');
      this.uses = body.toString('utf8', 0, lineEnd).split(' ');
      return body.subarray(lineEnd + 1);
    } catch {
      return undefined;
    }
  }

  /**
   * V8 compiles a function when it is first called, so the first run of each kind adds what it called.
   * Calls `kept` when nothing is left to save.
   */
  keep(script: Script, use: string, kept: () => void): void {
    const known = script.cachedDataRejected ? [] : this.uses;
    if (known.includes(use)) {
      kept();
      return;
    }
    const save = (status: number = 0): void => {
      process.off('exit', save);
      if (!FAILURES.includes(status)) this.write(script, [...known, use]);
      kept();
    };
    process.on('exit', save);
    setTimeout(save, STARTED_MS).unref();
  }

  private write(script: Script, uses: string[]): void {
    const draft = `${this.file}.${process.pid}`;
    try {
      fs.mkdirSync(path.dirname(draft), { recursive: true, mode: 0o700 });
      const body = Buffer.concat([Buffer.from(`${uses.join(' ')}\n`), script.createCachedData()]);
      fs.writeFileSync(draft, Buffer.concat([this.digest(body), body]), { mode: 0o600 });
      fs.renameSync(draft, this.file);
    } catch {
      if (fs.existsSync(draft)) fs.rmSync(draft, { force: true });
    }
  }

  private digest(body: Buffer): Buffer {
    return createHash('sha256').update(this.bundleId).update(body).digest();
  }
}
