import fs from 'node:fs';
import path from 'node:path';
import type { Bounds } from '../../config/catalogue/bounds.ts';
import {
  type Catalogue,
  GROUP,
  readFolders,
  type Source,
  type SourceFolder,
} from '../../config/catalogue/catalogue.ts';
import { descriptionOf, parseFrontMatter } from '../../config/catalogue/front-matter.ts';
import { replaceOutsideCode } from '../../config/catalogue/markdown.ts';
import { CairnError } from '../../protocol/errors.ts';
import { commandName } from '../../protocol/wording.ts';
import { ignoredFields, noteOnCommands } from './foreign-parts.ts';

export interface CustomCommand {
  name: string;
  description: string;
  /** What its arguments are, for the menu. */
  hint?: string;
  template: string;
  /** Fields of its front matter. */
  ignored: string[];
}

const ARGUMENTS = '$ARGUMENTS';
/** `$5.00` and `$1,000` are prices. */
const NUMBERED = /(?<!\\)\$(\d{1,2})(?!\w|[.,]\d)|\$ARGUMENTS\[(\d+)\]/g;
const WORD = /(["“'])(.*?)(?:\1|”)(?!\S)|\S+/gs;

function loadCommand(
  file: string,
  source: Source,
  bounds: Bounds,
  groups: string[],
): CustomCommand | typeof GROUP | undefined {
  if (fs.statSync(file).isDirectory()) return GROUP;
  if (!/\.md$/i.test(file)) return undefined;
  const parsed = parseFrontMatter(bounds.read(file, source) ?? '', { asWritten: ['argument-hint'] });
  const name = commandName([...groups, path.parse(file).name].join(':'));
  if (!name) throw new CairnError('Its name has no letter or digit. Rename it.');
  if (!parsed.body) throw new CairnError('It holds no prompt.');
  const stated = [parsed.fields['argument-hint']].flat().filter((part) => typeof part === 'string');
  const hint = stated.join(' ').replace(/[<>[\]]/g, '') || (parsed.body.includes(ARGUMENTS) ? 'text' : undefined);
  return {
    name,
    description: descriptionOf(parsed),
    hint,
    template: parsed.body,
    ignored: ignoredFields(parsed.fields),
  };
}

export function loadCustomCommands(folders: SourceFolder[], bounds: Bounds): Catalogue<CustomCommand> {
  return readFolders(folders, (file, source, groups) => loadCommand(file, source, bounds, groups));
}

/** A number that no argument answers to stays as it is. `whole` says whether all of the arguments found a place. */
export function fillArguments(template: string, args: string): { text: string; whole: boolean } {
  const words = [...args.matchAll(WORD)].map(([word, , quoted]) => quoted ?? word);
  const unused = new Set(words.keys());
  let first = 1;
  replaceOutsideCode(template, NUMBERED, ([written, number]) => {
    if (number === '0') first = 0;
    return written;
  });
  // What is typed may itself look like a placeholder, so none goes in until all have been found.
  const marked = replaceOutsideCode(template, NUMBERED, ([written, number, index]) => {
    const at = number === undefined ? Number(index) : Number(number) - first;
    return words[at] === undefined ? written : `\0${at}\0`;
  });
  const text = marked.replace(/\0(\d+)\0|\$ARGUMENTS(?!\[\d)/g, (_, at?: string) => {
    if (at === undefined) unused.clear();
    else unused.delete(Number(at));
    return at === undefined ? args : (words[Number(at)] ?? '');
  });
  return { text, whole: unused.size === 0 };
}

/** Arguments that the template has no place for follow it. */
export function promptOf({ template }: CustomCommand, args: string): string {
  const { text, whole } = fillArguments(template, args);
  return (whole ? text : `${text}\n\n${args}`).trim() + noteOnCommands(template);
}
