import fs from 'node:fs';
import { parseEnv } from 'node:util';
import { readPlainText } from '../platform/fs/encoding.ts';

/** The named variables of a `.env` file. One that cannot be read has none: it is often a Python virtualenv. */
export function readDotEnv(file: string, names: readonly string[]): Record<string, string> {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
    const entries = Object.entries(parseEnv(readPlainText(file) ?? ''));
    return Object.fromEntries(
      entries.flatMap(([name, value]) => (value && names.includes(name) ? [[name, value]] : [])),
    );
  } catch {
    return {};
  }
}
