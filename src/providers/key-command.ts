import type { Environment } from '../protocol/environment.ts';
import { ModelError } from '../protocol/model.ts';

/** Long enough to unlock a password manager. */
const LIMIT_MS = 120_000;
const MAX_OUTPUT_BYTES = 65_536;

/** Runs a provider's `apiKeyCommand` when its key is first needed, and again once that key has been refused. */
export class KeyCommand {
  /** Every key that it has printed, for masking. */
  readonly issued = new Set<string>();
  readonly #provider: string;
  readonly #command: string;
  readonly #env: Environment;
  #key?: string;
  #running?: Promise<string>;

  constructor(provider: string, command: string, env: Environment) {
    this.#provider = provider;
    this.#command = command;
    this.#env = env;
  }

  /** Requests that need a key at the same time share one run, which the first one's signal can end. */
  async key(signal: AbortSignal): Promise<string> {
    if (this.#key) return this.#key;
    this.#running ??= this.#run(signal).finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  discard(key: string): void {
    if (this.#key === key) this.#key = undefined;
  }

  async #run(signal: AbortSignal): Promise<string> {
    const { execa } = await import('execa');
    const result = await execa(this.#command, {
      shell: true,
      env: this.#env,
      extendEnv: false,
      stdin: 'ignore',
      timeout: LIMIT_MS,
      maxBuffer: MAX_OUTPUT_BYTES,
      cancelSignal: signal,
      reject: false,
    });
    signal.throwIfAborted();
    const key = result.stdout.trim();
    if (result.timedOut) throw this.#failure(`gave no key within ${LIMIT_MS / 1000} s`);
    // What it printed is never quoted, since it may hold the key.
    if (result.failed) throw this.#failure(`failed with ${result.signal ?? `status ${result.exitCode}`}`);
    if (!/^[\x21-\x7e]+$/.test(key)) throw this.#failure(key ? 'printed more than the key' : 'printed nothing');
    this.issued.add(key);
    this.#key = key;
    return key;
  }

  #failure(what: string): ModelError {
    const setting = `providers.${this.#provider}.apiKeyCommand`;
    return new ModelError(
      'auth',
      `The command in ${setting} ${what}`,
      'Run it in a shell: it must print the key alone.',
    );
  }
}
