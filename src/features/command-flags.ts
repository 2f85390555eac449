import { CairnError } from '../protocol/errors.ts';

/** Splits off a flag that comes first. Later in the text it is only text, as in "install with --global". */
export function takeFirstFlag<Name extends string>(
  args: string,
  names: readonly Name[],
): { flag?: Name; text: string } {
  const flag = names.find((name) => args.split(/\s/, 1)[0] === `--${name}`);
  return { flag, text: (flag ? args.slice(flag.length + 2) : args).trim() };
}

/** Takes the named flags off the end of a command's arguments. */
export function takeLastFlags(args: string, known: readonly string[]): { rest: string; flags: Set<string> } {
  const words = args.trim().split(/(?<=\s)(?=\S)/);
  const end = words.findLastIndex((word) => !/^--\S/.test(word)) + 1;
  const flags = words.slice(end).map((word) => word.trim());
  const unknown = flags.findLast((flag) => !known.includes(flag));
  if (unknown) throw new CairnError(`${unknown} is not an option here. Use ${known.join(' or ')}.`);
  return { rest: words.slice(0, end).join('').trim(), flags: new Set(flags) };
}
