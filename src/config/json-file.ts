import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { decodeText, encodeText, readPlainText } from '../platform/fs/encoding.ts';
import { CairnError, messageOf, UsageError } from '../protocol/errors.ts';
import { isObject, type JsonObject, MAX_NESTING, nestsTooDeep } from '../protocol/json.ts';

export function valueAt(data: unknown, key: ReadonlyArray<string | number>): unknown {
  const inside = (at: unknown, name: string | number): unknown =>
    typeof at === 'object' && at !== null ? Object.getOwnPropertyDescriptor(at, name)?.value : undefined;
  return key.reduce(inside, data);
}

function parseLoosely(text: string, file: string, errors: ParseError[]): unknown {
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!nestsTooDeep(value)) return value;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new UsageError(`${file} is nested over ${MAX_NESTING} levels deep. Mend the file and try again.`);
}

function parseObject(text: string, file: string): JsonObject {
  const errors: ParseError[] = [];
  const value = parseLoosely(text, file, errors) ?? {};
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    const fault = printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, ' $&');
    throw new UsageError(`${file}, line ${line}: ${fault.toLowerCase()}. Mend the file and try again.`);
  }
  if (!isObject(value))
    throw new UsageError(`${file} must hold a JSON object, in braces. Mend the file and try again.`);
  return value;
}

/** Reads JSON as people write it: with comments, trailing commas or a BOM. A missing file is empty. */
export function readJsonFile(file: string): JsonObject {
  return parseObject(readPlainText(file) ?? '', file);
}

/** Writes through a link and keeps the mode; a reader sees the old file or the new one, never half. */
function replaceFile(file: string, bytes: Buffer, newFileMode: number): void {
  const exists = fs.existsSync(file);
  const target = exists ? fs.realpathSync(file) : file;
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(temporary, bytes, { mode: exists ? fs.statSync(target).mode & 0o777 : newFileMode, flush: true });
    fs.renameSync(temporary, target);
  } catch (error) {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
    throw new CairnError(`Cannot save ${file} (${messageOf(error)}). Check its folder's permissions and free space.`);
  }
}

export interface JsonEdit {
  key: Array<string | number>;
  /** Undefined removes the key. */
  value: unknown;
  /** Throws to stop the save. */
  check?: (result: JsonObject) => void;
  newFileMode?: number;
}

/**
 * Changes one key, keeping comments, layout and encoding. A file that does not parse is left alone.
 * False when there was nothing to remove.
 */
export function editJsonFile(file: string, { key, value, check, newFileMode = 0o644 }: JsonEdit): boolean {
  if (nestsTooDeep(value) || key.length > MAX_NESTING)
    throw new UsageError(`That is nested over ${MAX_NESTING} levels deep, so ${file} was not changed.`);
  const present = valueAt(readJsonFile(file), key);
  if (value === undefined && present === undefined) return false;
  const stored = fs.existsSync(file) ? decodeText(fs.readFileSync(file)) : undefined;
  const text = stored?.text.trim() ? stored.text : '{}\n';
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  let edited: string;
  try {
    edited = applyEdits(text, modify(text, key, value, { formattingOptions }));
  } catch {
    throw new UsageError(
      `Cannot set ${key.join('.')} in ${file}: part of that key holds a plain value. Set that part.`,
    );
  }
  check?.(parseObject(edited, file));
  replaceFile(file, stored ? encodeText(edited, stored.encoding) : Buffer.from(edited), newFileMode);
  return true;
}
