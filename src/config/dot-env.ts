import fs from 'node:fs';
import { parse } from 'dotenv';
import { readPlainText } from '../platform/fs/encoding.ts';

/** The named variables of a `.env` file. One that cannot be read has none: it is often a Python virtualenv. */
export function readDotEnv(file: string, names: readonly string[]): Record<string, string> {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
    const values = parse(readPlainText(file) ?? '');
    // The order is part of the digest that trust is stored under.
    return Object.fromEntries(names.toSorted().flatMap((name) => (values[name] ? [[name, values[name]]] : [])));
  } catch {
    return {};
  }
}
