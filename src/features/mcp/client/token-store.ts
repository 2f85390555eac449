import fs from 'node:fs';
import * as z from 'zod';
import { editJsonFile, readJsonFile } from '../../../config/json-file.ts';
import { digest } from '../spec.ts';

const savedSchema = z.object({
  client: z.looseObject({ client_id: z.string(), client_secret: z.string().optional() }).optional(),
  tokens: z
    .looseObject({ access_token: z.string(), token_type: z.string(), refresh_token: z.string().optional() })
    .optional(),
  /** What the server last said that it wants, for the next login. */
  challenge: z.object({ scope: z.string().optional(), metadataUrl: z.string().optional() }).optional(),
});

export type Saved = z.infer<typeof savedSchema>;

/** What signing in to one address left. It is read at each use, because another Cairn may have refreshed it. */
export class TokenStore {
  private readonly file: string;
  /** By address and not by name, so that a project cannot borrow a token by reusing a name. */
  private readonly key: string;

  constructor(file: string, url: string) {
    this.file = file;
    this.key = digest(url).slice(0, 32);
  }

  read(): Saved {
    return savedSchema.safeParse(readJsonFile(this.file)[this.key]).data ?? {};
  }

  update(change: Saved): void {
    this.write({ ...this.read(), ...change });
  }

  /** False when there was no login to forget. */
  forget(): boolean {
    const saved = this.read();
    if (Object.keys(saved).length > 0) this.write(undefined);
    return saved.tokens !== undefined;
  }

  private write(value: Saved | undefined): void {
    if (fs.existsSync(this.file)) fs.chmodSync(this.file, 0o600);
    editJsonFile(this.file, { key: [this.key], value, newFileMode: 0o600 });
  }
}
