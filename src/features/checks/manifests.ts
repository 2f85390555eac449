import { join } from 'node:path';
import * as z from 'zod';
import { readPlainText } from '../../platform/fs/encoding.ts';

/** In the order that make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const packageSchema = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
});

/** Empty for a file that is missing or cannot be read as text. */
export function textAt(...parts: string[]): string {
  try {
    return readPlainText(join(...parts)) ?? '';
  } catch {
    return '';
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
