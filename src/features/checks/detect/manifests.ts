import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readPlainText } from '../../../platform/fs/encoding.ts';

/** In the order that make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const packageSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
  workspaces: z
    .union([z.array(z.string()), z.object({ packages: z.array(z.string()) }).transform((own) => own.packages)])
    .catch([]),
});

/** Empty for a file that is missing or cannot be read as text. */
export function textAt(...parts: string[]): string {
  try {
    return readPlainText(join(...parts)) ?? '';
  } catch {
    return '';
  }
}

/** Empty for what is not a folder that can be read. */
export function namesIn(...parts: string[]): string[] {
  try {
    return readdirSync(join(...parts));
  } catch {
    return [];
  }
}

/** Undefined for a package.json that is there and is not valid. */
export function readPackage(folder: string): z.infer<typeof packageSchema> | undefined {
  try {
    return packageSchema.parse(JSON.parse(textAt(folder, 'package.json') || '{}'));
  } catch {
    return undefined;
  }
}
